"""Nearest neighbours: predict from the k training rows closest to the query."""

from typing import Self

import numpy as np
from scipy.spatial import KDTree

from mlcore.arrays import ArrayLike, Labels, Matrix, Vector
from mlcore.base import Classifier, Estimator, Regressor
from mlcore.nearest import nearest_rows
from mlcore.validation import check_integer, check_matrix, check_size, check_targets, encode_labels


def _tree_is_quicker(N: int, D: int) -> bool:
    """A k-d tree visits more of the rows with each added feature, and soon visits them all."""
    return D <= 5 or N > 100 * 2**D


class _Neighbors(Estimator):
    def __init__(self, n_neighbors: int = 5) -> None:
        self.n_neighbors = n_neighbors

    def _remember(self, X: Matrix) -> Self:
        if check_integer("n_neighbors", self.n_neighbors) > len(X):
            raise ValueError(f"n_neighbors={self.n_neighbors}, but X has only {len(X)} sample(s).")
        self.X_ = X.copy()
        use_tree = _tree_is_quicker(*X.shape)
        self.tree_ = KDTree(self.X_, 24, False, balanced_tree=False) if use_tree else None
        self.n_features_in_ = X.shape[1]
        return self

    def neighbors(self, X: ArrayLike) -> Labels:
        """Return, for each row, the indices of its nearest training rows, in no set order."""
        X = self._check_query(X)
        k = check_integer("n_neighbors", self.n_neighbors, at_most=len(self.X_))
        check_size(f"Finding n_neighbors={k} for this many rows at once", len(X), k)
        if self.tree_ is None:
            return nearest_rows(X, self.X_, k)
        return self.tree_.query(X, k)[1].reshape(len(X), k)


class KNeighborsRegressor(_Neighbors, Regressor):
    """Predict the mean target of the `n_neighbors` nearest rows, by Euclidean distance."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        X = check_matrix(X)
        self.y_ = check_targets(y, len(X)).copy()
        return self._remember(X)

    def predict(self, X: ArrayLike) -> Vector:
        """Return the mean of y over each row's neighbours  (eq. 2.2.6)."""
        index = self.neighbors(X)
        return self.y_[index].mean(axis=1)


class KNeighborsClassifier(_Neighbors, Classifier):
    """Predict by a vote of the `n_neighbors` nearest rows. A tie goes to the first class."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        X = check_matrix(X)
        self.classes_, self.y_ = encode_labels(y, len(X))
        return self._remember(X)

    def predict_proba(self, X: ArrayLike) -> Matrix:
        """Return each class's share of each row's neighbours."""
        index = self.neighbors(X)
        (N, k), c = index.shape, len(self.classes_)
        cells = self.y_[index] + c * np.arange(N)[:, None]
        return np.bincount(cells.ravel(), minlength=N * c).reshape(N, c) / k
