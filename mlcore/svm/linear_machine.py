"""The linear support vector classifier, at a cost per step that is linear in N."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, Self

import numpy as np
import scipy

from mlcore.arrays import Array, ArrayLike, Labels, Matrix, Vector
from mlcore.base import Classifier
from mlcore.distances import squared_norms
from mlcore.kernels import row_coordinates
from mlcore.preprocessing import rough_quartiles
from mlcore.svm.dual import check_cost
from mlcore.svm.interior import head_room_for, soft_margin
from mlcore.validation import (
    ConvergenceWarning,
    check_integer,
    check_matrix,
    check_number,
    encode_labels,
    warn,
)


def _hard_margin_cost(A: Matrix) -> float:
    """Return a C so large that the soft margin is the hard one, or raise if there is none.

    The hard margin's multipliers sum to its ‖w‖², which no other separating w can undercut.
    """
    scale = np.abs(A).max(axis=0)
    scale[scale == 0] = 1
    found = scipy.optimize.linprog(
        np.zeros(len(scale)), -A / scale, -np.ones(len(A)), bounds=(None, None)
    )
    if not found.success:
        raise ValueError(
            "The classes are not separable by a hyperplane, so there is no hard margin. "
            "Give C a finite value."
        )
    return float(np.sum((found.x / scale)[:-1] ** 2))


def _independent_rows(X: Matrix) -> Matrix:
    """Return as few rows as span those of X, with each column judged in its own unit."""
    lengths = np.linalg.norm(X, axis=0)
    _, s, Vt = np.linalg.svd(X / np.where(lengths > 0, lengths, 1), full_matrices=False)
    return Vt[s > 1e-13] * lengths


def _in_span(X: Matrix, C: float) -> tuple[Matrix, Callable[[Vector], Vector]]:
    """Return X in a basis of its rows' span, where w lies, and the map that takes w back.

    Outside the span only the penalty curves, which rounding can hide.
    """
    rows = _independent_rows(X) if C * float(squared_norms(X).sum()) > 1e12 else X
    if not 0 < len(rows) < X.shape[1]:
        return X, lambda w: w
    if rows is X and (spanned := row_coordinates(X)):
        return spanned
    basis = np.linalg.qr(rows.T)[0]
    return X @ basis, lambda w: basis @ w


class PrimalSolution(NamedTuple):
    """The weights, the intercept, the signed multipliers yα, and how well the solver did."""

    w: Vector
    intercept: float
    beta: Vector
    n_iter: int
    converged: bool


def solve_primal(
    X: Matrix, labellings: Iterable[Vector], C: float, tol: float, max_iter: int
) -> Iterator[PrimalSolution]:
    """Yield the linear machine for each labelling of X by ±1."""
    origin = rough_quartiles(X)[1]
    A = np.ones((len(X), X.shape[1] + 1), order="F")  # long columns multiply faster
    head_room = head_room_for(np.subtract(X, origin, out=A[:, :-1]))
    Z, restore = _in_span(A[:, :-1], C)
    if Z.shape != X.shape:
        A = np.asfortranarray(np.column_stack([Z, A[:, -1]]))
    for y in labellings:
        A *= (y * A[:, -1])[:, None]  # the last column is the old y
        cost = C if np.isfinite(C) else _hard_margin_cost(A)
        theta, alpha, n_iter, gap = soft_margin(A, cost, tol, max_iter, head_room)
        w = restore(theta[:-1])
        yield PrimalSolution(w, theta[-1] - w @ origin, y * alpha, n_iter, gap <= tol)


class LinearSVC(Classifier):
    """Minimize ½‖w‖² + C·Σ max(0, 1 − y(w·x + b))  (eq. 5.3.5), with b unpenalized.

    For two classes this is `SVC(kernel="linear")`, solved by a method that suits many samples and
    unscaled features. With more, each class gets a machine against the rest. `C=np.inf` asks for a
    hard margin. scikit-learn's class of this name squares the hinge by default, and penalizes b.
    """

    def __init__(self, C: float = 1.0, *, tol: float = 1e-7, max_iter: int = 500) -> None:
        self.C = C
        self.tol = tol
        self.max_iter = max_iter

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn `coef_` and `intercept_`, to within a share `tol` of the least objective."""
        C = check_cost(self.C)
        tol = check_number("tol", self.tol, at_least=1e-12, below=1)
        max_iter = check_integer("max_iter", self.max_iter)
        X = check_matrix(X)
        classes, index = encode_labels(y, len(X))
        positives = [1] if len(classes) == 2 else range(len(classes))
        signs = (np.where(index == k, 1.0, -1.0) for k in positives)
        solutions = list(solve_primal(X, signs, C, tol, max_iter))
        if not all(solution.converged for solution in solutions):
            message = (
                f"The fit stopped short of its optimum after {max_iter} steps. "
                "Standardize the features, lower C, or raise tol or max_iter."
            )
            warn(message, ConvergenceWarning)
        self.n_iter_ = max(solution.n_iter for solution in solutions)
        self.coef_ = np.array([solution.w for solution in solutions])
        self.intercept_ = np.array([solution.intercept for solution in solutions])
        self.classes_, self.n_features_in_ = classes, X.shape[1]
        return self

    def decision_function(self, X: ArrayLike) -> Array:
        """Return w·x + b: N values for two classes, otherwise N×c."""
        X = self._check_query(X)
        f = self.coef_ @ X.T
        f += self.intercept_[:, None]
        return f[0] if len(f) == 1 else f.T

    def predict(self, X: ArrayLike) -> Labels:
        """Return the class on whose side each row falls, or the one that scores highest."""
        f = self.decision_function(X)
        return self.classes_.take(f.argmax(axis=1) if f.ndim == 2 else f > 0)
