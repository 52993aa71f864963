"""Label propagation: labels spread along a graph that links similar rows."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import LinearOperator, cg, splu

from mlcore.arrays import ArrayLike, Labels, Matrix
from mlcore.base import Classifier
from mlcore.distances import DistancesTo, row_blocks
from mlcore.neighbors import KNeighborsRegressor
from mlcore.semi_supervised.labels import encode_partial_labels
from mlcore.validation import (
    ConvergenceWarning,
    check_choice,
    check_integer,
    check_matrix,
    check_number,
    warn,
)

MAX_DENSE_ROWS = 10_000  # the RBF graph is then 800 MB
LEAK = 1e-13  # of each row's weight goes nowhere, so an island without labels solves to 0


def _index(X: Matrix, k: int) -> KNeighborsRegressor:
    """Return a model whose only use is to find the k nearest rows of X, or all if X has fewer."""
    return KNeighborsRegressor(min(k, len(X))).fit(X, np.zeros(len(X)))


def _link(nearest: Labels, dense: bool = False) -> Any:
    """Return W, given each row's nearest rows. A row is among them, but is not linked to itself."""
    N, own = len(nearest), np.arange(len(nearest))[:, None]
    if dense:
        links = np.zeros((N, N))
        links[own, nearest] = links[nearest, own] = nearest != own
        return links
    other = nearest != own
    columns = nearest[other].astype(np.int32)
    starts = np.append(0, other.sum(axis=1).cumsum()).astype(np.int32)
    W = sparse.csr_array((np.ones(len(columns)), columns, starts), shape=(N, N))
    W.sort_indices()
    return W.maximum(W.T)


def neighbor_graph(X: ArrayLike, n_neighbors: int = 7) -> sparse.csr_array:
    """Return sparse W, with W_ij = 1 if either of rows i and j is among the other's nearest."""
    X = check_matrix(X, min_samples=2)
    return _link(_index(X, check_integer("n_neighbors", n_neighbors) + 1).neighbors(X))


def propagate(W: Any, Y: Matrix) -> Iterator[Matrix]:
    """Yield F as each unlabelled row takes the mean of its neighbours, again and again (eq. 1.3.3).

    Y is N×c, with a single 1 in each labelled row and only zeros in the others.
    """
    labelled, degree = Y.any(axis=1, keepdims=True), W.sum(axis=1)[:, None]
    F = Y
    while True:
        yield F
        F = np.where(labelled, Y, W @ F / degree)


def harmonic_solution(W: Any, Y: Matrix, iterative: bool = False) -> Matrix:
    """Return the limit of `propagate`, by solving one linear system  (eq. 1.3.4).

    Rows that no label can reach stay zero. `iterative` uses conjugate gradients on a sparse
    symmetric W: the graph of data in three or more dimensions has no sparse factors.
    """
    F, u = np.array(Y, dtype=float), np.flatnonzero(~Y.any(axis=1))
    if len(u) == 0:
        return F
    degree, pull = (W @ np.ones(len(F)))[u] * (1 + LEAK), (W @ F)[u]
    if sparse.issparse(W):
        laplacian = sparse.diags_array(degree, format="csr") - W[u][:, u]
        del W  # makes room for the factors
        F[u] = (_conjugate_gradients if iterative else _factorize)(laplacian, pull)
    else:
        laplacian = W[np.ix_(u, u)]
        laplacian *= -1
        laplacian.flat[:: len(u) + 1] += degree
        # The transpose needs no pivoting, which keeps even tiny entries of F accurate.
        F[u] = linalg.lu_solve(linalg.lu_factor(laplacian.T, overwrite_a=True), pull, trans=1)
    return np.maximum(F, 0)


def _factorize(A: sparse.csr_array, B: Matrix) -> Matrix:
    """Solve AF = B by sparse elimination. A's diagonal dominates, so it needs no pivoting."""
    factors = splu(
        A.T,
        "MMD_AT_PLUS_A",
        diag_pivot_thresh=0,
        relax=1,
        panel_size=2,
        options={"SymmetricMode": True},
    )
    return factors.solve(B, trans="T")


def _conjugate_gradients(A: sparse.csr_array, B: Matrix) -> Matrix:
    """Solve AF = B for all classes at once, after scaling A, in place, to a unit diagonal."""
    scale = A.diagonal()[:, None] ** -0.5
    A.data *= scale.take(A.indices) * scale.repeat(np.diff(A.indptr))
    stacked = LinearOperator(
        (B.size, B.size), lambda f: (A @ f.reshape(B.shape)).ravel(), dtype=float
    )
    f, unfinished = cg(stacked, (scale * B).ravel(), rtol=1e-9)
    if unfinished:
        warn("Label propagation stopped short of its limit.", ConvergenceWarning)
    return scale * f.reshape(B.shape)


def _rbf_weights(exponents: Matrix) -> Matrix:
    """Turn each −γd², in place, into exp(−γd²) or, in a remote point's row, a multiple of it.

    Scaling a row changes no mean, and it keeps a remote point's weights from all being 0.
    """
    for rows in row_blocks(len(exponents), 4 * exponents.shape[1]):
        block = exponents[rows]
        if (largest := block.max(axis=1, keepdims=True)).min() < -100:
            block -= largest
        counts = block > -300  # products of smaller weights would be slow subnormal numbers
        np.exp(block.clip(-300, 0, out=block), out=block)
        block *= counts
    return exponents


class LabelPropagation(Classifier):
    """Give each unlabelled row (y = −1) the mean class distribution of its neighbours (eq. 1.3.3).

    `kernel="knn"` links each row to its `n_neighbors` nearest, in a sparse graph. `kernel="rbf"`
    links all pairs with weight exp(−γ‖x − x′‖²), and is limited to 10,000 rows; by default 1/γ is
    the mean squared distance from a row to the nearest different one. Distances are Euclidean, so
    features should share a unit.

    After `fit`, `label_distributions_` (N×c) and `transduction_` describe the training rows. A new
    row takes the mean over its neighbours, and so does a training row that no label could reach,
    counting as neighbours only the rows that were reached.
    """

    def __init__(
        self, kernel: str = "knn", *, gamma: float | None = None, n_neighbors: int = 7
    ) -> None:
        self.kernel = kernel
        self.gamma = gamma
        self.n_neighbors = n_neighbors

    def _graph(self, X: Matrix, k: int) -> Any:
        self.index_ = _index(X, k + 1) if self.kernel == "knn" else None
        if self.index_ is None:
            return self._rbf_graph(X)
        return _link(self.index_.neighbors(X), dense=len(X) <= 200)  # sparse bookkeeping is slower

    def _rbf_graph(self, X: Matrix) -> Matrix:
        if len(X) > MAX_DENSE_ROWS:
            raise ValueError(f'X has {len(X):,} rows, but kernel="rbf" allows 10,000. Use "knn".')
        if self.gamma is not None:
            self.gamma_ = float(self.gamma)
        else:
            distinct = np.unique(X, axis=0)
            gaps = distinct[_index(distinct, 2).neighbors(distinct)] - distinct[:, None]
            self.gamma_ = len(distinct) / (float(np.vdot(gaps, gaps)) or 1.0)
        exponents = DistancesTo(X, scale=1 / self.gamma_, factor=-self.gamma_)(X)
        np.fill_diagonal(exponents, -np.inf)
        return _rbf_weights(exponents)

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Build the graph, and solve for the distribution at every row."""
        check_choice("kernel", self.kernel, ["knn", "rbf"])
        k = check_integer("n_neighbors", self.n_neighbors)
        if self.gamma is not None:
            check_number("gamma", self.gamma, above=0)
        X = check_matrix(X, min_samples=2)
        self.classes_, index = encode_partial_labels(y, len(X))
        Y = index[:, None] == np.arange(len(self.classes_))
        F = harmonic_solution(self._graph(X, k), Y, iterative=X.shape[1] > 2 and len(X) > 500)
        reached = F.any(axis=1)
        self.F_ = F[reached] / F[reached].sum(axis=1, keepdims=True)
        if self.index_ is None:
            self.X_ = X[reached]
        elif reached.all():
            self.index_.n_neighbors = min(k, len(X))
        else:
            self.index_ = _index(X[reached], k)
        self.n_features_in_ = X.shape[1]
        F[reached] = self.F_
        if not reached.all():
            F[~reached] = self.predict_proba(X[~reached])
        self.label_distributions_, self.transduction_ = F, self.classes_[F.argmax(axis=1)]
        return self

    def predict_proba(self, X: ArrayLike) -> Matrix:
        """Return the N×c mean distributions over each row's neighbours in the training set."""
        X = self._check_query(X)
        if self.index_ is not None:
            p = self.F_[self.index_.neighbors(X).T].sum(axis=0)
        else:
            exponents = DistancesTo(self.X_, scale=1 / self.gamma_, factor=-self.gamma_)
            blocks = row_blocks(len(X), 4 * len(self.X_))
            p = np.vstack([_rbf_weights(exponents(X[rows])) @ self.F_ for rows in blocks])
        return p / p.sum(axis=1, keepdims=True)
