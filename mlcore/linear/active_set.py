"""The linear algebra under the lasso path: a factorization that follows the active features."""

import math

import numpy as np
from scipy.linalg import blas, lapack, qr_delete

from mlcore.arrays import Matrix, Vector
from mlcore.linear.factorization import compress

LONG_PATH = 32  # active features


class ActiveSet:
    """The features with nonzero weight, their signs, and a QR factorization of their columns.

    `table` stacks Q, XᵀQ and yᵀQ, so only a feature that enters needs a pass over X.
    `u` solves Rᵀu = signs.
    """

    def __init__(self, X: Matrix, y: Vector) -> None:
        (n, D), most = X.shape, min(X.shape)
        self.X, self.y, self.signs, self.k = X, y, np.zeros(D), 0
        self.correlations, self.order = y @ X, np.zeros(most, int)
        self.p, self.q, self.u = self.correlations.copy(), np.zeros(D), np.zeros(most)
        self.table = np.empty((n + D + 1, most), order="F")
        self.R = np.zeros((most, most), order="F")
        lengths, rounding = np.sqrt(np.einsum("nd,nd->d", X, X)), 1e-13 * np.sqrt(y @ y)
        self.least_pull = rounding * lengths
        self.pull_to_enter = self.least_pull.copy()  # infinite for the active features
        self.least_weight = rounding / np.where(lengths > 0, lengths, 1)

    def toggle(self, j: int, sign: float) -> None:
        """Add feature j with this sign, or drop it if it is active."""
        if self.signs[j]:
            self._drop(j)
            return
        if self.k == LONG_PATH and len(self.X) > 2 * (self.X.shape[1] + 2):
            self._shorten_columns()
        self._add(j, sign)

    def _add(self, j: int, sign: float) -> None:
        n, k = len(self.X), self.k
        Q, along = self.table[:n, :k], self.table[n + j, :k]
        rest = self.X[:, j] - Q @ along
        again = rest @ Q  # a second pass of Gram–Schmidt removes what rounding left
        rest -= Q @ again
        self.R[k, k] = length = math.sqrt(rest.dot(rest))
        above = np.add(along, again, out=self.R[:k, k])
        e = np.divide(rest, length, out=self.table[:n, k])
        Xte = np.matmul(e, self.X, out=self.table[n:-1, k])
        self.table[-1, k] = z = e.dot(self.y)
        self.u[k] = u = (sign - above.dot(self.u[:k])) / length
        self.p, self.q = blas.daxpy(Xte, self.p, a=-z), blas.daxpy(Xte, self.q, a=u)
        self.pull_to_enter[j] = np.inf
        self.order[k], self.signs[j], self.k = j, sign, k + 1

    def _drop(self, j: int) -> None:
        k, at = self.k - 1, self.order.tolist().index(j)
        self.pull_to_enter[j] = self.least_pull[j]
        # The rotations that repair R act on each row of Q alone, so they suit the whole table.
        before = self.table[:, : k + 1], self.R[: k + 1, : k + 1]
        table, self.R[:k, :k] = qr_delete(*before, at, 1, "col", True, False)
        self.table[:, at:k] = table[:, at:]
        self.order[at:k], self.signs[j], self.k = self.order[at + 1 : k + 1], 0, k
        self.u[:k] = lapack.dtrtrs(self.R[:, :k], self.signs[self.order[:k]], trans=1)[0]
        XtQ = table[len(self.X) : -1]
        self.p, self.q = self.correlations - XtQ @ table[-1], XtQ @ self.u[:k]

    def _shorten_columns(self) -> None:
        """Start again on fewer rows with the same inner products, which a long path repays."""
        rows = compress(self.X, self.y, np.zeros(self.X.shape[1] + 1))
        shorter = ActiveSet(rows[:, 1:-1], rows[:, -1])
        for j in self.order[: self.k]:
            shorter._add(j, self.signs[j])
        vars(self).update(vars(shorter))

    def segment(self) -> tuple[Vector, Vector, Vector, Vector]:
        """Return a, b, p, q with w = a − fee·b and Xᵀ(y − Xw) = p + fee·q  (eq. 3.2.7).

        p is exactly zero for the active features, and wherever it is only rounding error.
        """
        k, a, b = self.k, np.zeros(len(self.signs)), np.zeros(len(self.signs))
        if k > 0:
            R, active = self.R[:, :k], self.order[:k]
            a[active] = lapack.dtrtrs(R, self.table[-1, :k])[0]
            b[active] = lapack.dtrtrs(R, self.u[:k])[0]
        return a, b, self.p * (np.abs(self.p) > self.pull_to_enter), self.q

    def without_rounding(self, w: Vector) -> Vector:
        """Set to zero, in place, the weights that change the fit by less than rounding does."""
        np.putmask(w, np.abs(w) < self.least_weight, 0.0)
        return w
