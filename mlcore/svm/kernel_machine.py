"""The support vector classifier with kernels."""

from functools import lru_cache, partial
from itertools import combinations
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

from mlcore.arrays import Array, ArrayLike, Labels, Matrix
from mlcore.base import Classifier
from mlcore.distances import DistancesTo, row_blocks, squared_norms
from mlcore.kernels import linear_kernel, polynomial_kernel, rbf_kernel
from mlcore.preprocessing import centre
from mlcore.svm.dual import Kernel, check_cost, solve_dual
from mlcore.svm.linear_machine import solve_primal
from mlcore.validation import (
    ConvergenceWarning,
    check_choice,
    check_integer,
    check_matrix,
    check_number,
    encode_labels,
    warn,
)

MAX_PAIRED_CLASSES = 200  # about 20,000 machines


@lru_cache(maxsize=4)
def _sides(c: int) -> Matrix:
    """Return a row for each machine, which holds −1 and +1 at its classes a < b."""
    a, b = np.triu_indices(c, 1)
    return np.eye(c)[b] - np.eye(c)[a]


def _by_machine(dual_coef: Matrix, own: Labels) -> Any:
    """Spread each support vector's yα over a column for each machine. Sparse for many classes."""
    if len(dual_coef) == 1:
        return dual_coef.T
    c, place = len(dual_coef) + 1, np.arange(len(dual_coef))[:, None]
    other = place + (place >= own)
    a, b = np.minimum(own, other), np.maximum(own, other)
    cells = np.tile(np.arange(len(own)), c - 1), (a * (2 * c - a - 3) // 2 + b - 1).ravel()
    spread = csr_array((dual_coef.ravel(), cells), shape=(len(own), c * (c - 1) // 2))
    return spread if c > 16 else spread.toarray()


def _dual_is_stiff(X: Matrix, C: float) -> bool:
    """Would the products a·b round away what a linear machine needs, or leave SMO crawling?"""
    if np.isfinite(C):
        return C * squared_norms(X).max() > 1e8
    sizes = np.ptp(X, axis=0)
    return sizes.max() > 1e3 * sizes.min(where=sizes > 0, initial=np.inf)


class SVC(Classifier):
    """Minimize ½‖w‖² + C·Σ hinge loss in a kernel's feature space, through the dual (eq. 5.4.3).

    `C=np.inf` asks for a hard margin; classes that cannot be separated are then an error.
    `kernel` is "rbf", "poly", "linear", or a function like those of `mlcore.kernels`.
    `gamma="scale"` is one over the sum of the features' variances (for "poly", of their mean
    squares), which is 1/D on standardized data. Memory grows with N, not N². A linear kernel on
    features in huge units, or with a huge C, is solved as `LinearSVC` solves it.

    With two classes, `dual_coef_[0]` holds yα for the rows `support_`, where y = +1 for the second
    class. With more, one machine is trained for each pair of classes and they vote; a support
    vector's column then holds its yα against each other class, with y = +1 for the later one.
    """

    def __init__(
        self,
        C: float = 1.0,
        *,
        kernel: str | Kernel = "rbf",
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        tol: float = 1e-3,
        max_iter: int = 2_000_000,
    ) -> None:
        self.C = C
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0
        self.tol = tol
        self.max_iter = max_iter

    def _choose_kernel(self, X: Matrix) -> Kernel:
        if callable(self.kernel):
            return self.kernel
        check_choice("kernel", self.kernel, ["rbf", "poly", "linear"])
        check_integer("degree", self.degree, at_most=100)
        check_number("coef0", self.coef0, at_least=0)
        if self.gamma == "scale":
            X = centre(X)[0] if self.kernel == "rbf" else X
            gamma = len(X) / (float(np.vdot(X, X)) or len(X))
        else:
            gamma = check_number('gamma, unless it is "scale",', self.gamma, above=0)
        if self.kernel == "poly":
            return partial(polynomial_kernel, degree=self.degree, gamma=gamma, coef0=self.coef0)
        return partial(rbf_kernel, gamma=gamma) if self.kernel == "rbf" else linear_kernel

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Find the support vectors, their multipliers and the intercepts."""
        C = check_cost(self.C)
        tol = check_number("tol", self.tol, above=0, below=1)
        max_iter = check_integer("max_iter", self.max_iter)
        X = check_matrix(X)
        classes, index = encode_labels(y, len(X))
        check_integer("The number of classes", len(classes), at_most=MAX_PAIRED_CLASSES)
        # A linear machine does not depend on the origin, and a distant one would cancel digits.
        Z, origin = centre(X) if self.kernel == "linear" else (X, np.zeros(X.shape[1]))
        kernel = self._choose_kernel(Z)
        by_primal = kernel is linear_kernel and _dual_is_stiff(Z, C)

        def solve(Z: Matrix, y: Array) -> Any:
            if by_primal:
                return next(solve_primal(Z, [y], C, 1e-8, min(max_iter, 500)))
            return solve_dual(kernel, Z, y, C, tol, max_iter)

        beta, solutions = np.zeros((len(classes) - 1, len(X))), []
        for a, b in combinations(range(len(classes)), 2):
            rows = np.flatnonzero((index == a) | (index == b))
            later = index[rows] == b
            solutions.append(solve(Z[rows] if len(classes) > 2 else Z, 2.0 * later - 1))
            beta[np.where(later, a, b - 1), rows] = solutions[-1].beta
        if not all(solution.converged for solution in solutions):
            message = (
                "The fit stopped short of its optimum, at max_iter or for rounding error. "
                "Standardize the features, lower C, or raise tol or max_iter."
            )
            warn(message, ConvergenceWarning)

        support = np.flatnonzero(beta.any(axis=0))
        self.support_ = support[np.argsort(index[support], kind="stable")]
        self.support_vectors_, self.dual_coef_ = X[self.support_], beta[:, self.support_]
        self.n_support_ = np.bincount(index[support], minlength=len(classes))
        self._multipliers = _by_machine(self.dual_coef_, index[self.support_])
        self.n_iter_ = np.array([solution.n_iter for solution in solutions])
        self._kernel, self._origin = kernel, origin
        self.intercept_ = self._offset = np.array([solution.intercept for solution in solutions])
        self._weights = self._exponent = None
        if isinstance(kernel, partial) and self.kernel == "rbf":  # prepare one side of every pair
            gamma = kernel.keywords["gamma"]
            self._exponent = DistancesTo(self.support_vectors_, scale=1 / gamma, factor=-gamma)
        elif kernel is linear_kernel:
            if by_primal:  # the sum Σ yαx would cancel all its digits
                self._weights = np.array([solution.w for solution in solutions])
            else:
                self._weights = self._multipliers.T @ Z[self.support_]
            self.intercept_ = self._offset - self._weights @ origin
        self.classes_, self.n_features_in_ = classes, X.shape[1]
        return self

    @property
    def coef_(self) -> Matrix:
        """The weights w = Σ yαx of each machine (eq. 5.4.2); only for the linear kernel."""
        self._check_fitted()
        if self._weights is None:
            raise AttributeError('coef_ exists only for kernel="linear".')
        return self._weights

    def _machines(self, X: Matrix) -> Matrix:
        """Return f(x), a column for each machine."""
        if self._weights is not None:
            return (X - self._origin) @ self._weights.T + self._offset
        if self._exponent is not None:
            K = self._exponent(X)
            np.exp(K, out=K)
        else:
            K = self._kernel(X, self.support_vectors_)
        return K @ self._multipliers + self._offset

    def decision_function(self, X: ArrayLike) -> Array:
        """Return f(x) = Σ yα k(xₙ, x) + b (eq. 5.4.4) or, for over two classes, N×c votes.

        A fraction below ⅓, which grows with the machines' summed f, breaks tied votes.
        """
        X, c = self._check_query(X), len(self.classes_)
        sides, scores = _sides(c), []
        for rows in row_blocks(len(X), 4 * max(len(self.support_), len(sides))):
            f = self._machines(X[rows])
            if c == 2:
                scores.append(f[:, 0])
            else:
                # Class j starts with the votes of the c − 1 − j machines in which it comes first.
                votes, lead = (f > 0) @ sides + np.arange(c - 1, -1, -1), f @ sides
                scores.append(votes + lead / (3 + 3 * np.abs(lead)))
        return np.concatenate(scores)

    def predict(self, X: ArrayLike) -> Labels:
        """Return the class on whose side each row falls, or the one with most votes."""
        f = self.decision_function(X)
        return self.classes_[f.argmax(axis=1) if f.ndim == 2 else (f > 0).astype(int)]
