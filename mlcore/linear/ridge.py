"""Least squares and ridge regression: minimize mean (y − Xw − b)² + λ‖w‖²."""

from typing import Self

import numpy as np

from mlcore.arrays import ArrayLike, Matrix, Vector
from mlcore.distances import row_blocks
from mlcore.kernels import row_coordinates
from mlcore.linear.factorization import (
    Centred,
    NearlySingularError,
    centred_problem,
    cholesky_solver,
    singular_directions,
    thin_svd,
    unfold,
)
from mlcore.linear.model import LinearModel, check_data, check_lams
from mlcore.preprocessing import centre
from mlcore.validation import check_number


def ridge_weights(data: Centred, lam: float) -> Vector:
    """Solve (XᵀX + NλI)w = Xᵀy for centred X and y  (eq. 3.1.3)."""
    X, y, penalty = data.X, data.y, data.N * lam
    n_rows, D = X.shape
    try:
        if n_rows >= D:
            solve = cholesky_solver(X.T @ X + penalty * np.eye(D))
            w = solve(X.T @ y)
            left_over = X.T @ (y - X @ w) - penalty * w  # zero, but for rounding
            return w + solve(left_over)
        # With more features than rows, the same w is Xᵀ(XXᵀ + NλI)⁻¹y, a smaller system.
        solve = cholesky_solver(X @ X.T + penalty * np.eye(n_rows))
        return X.T @ solve(y)
    except NearlySingularError:  # the singular value decomposition is slower, but always works
        U, d, V = singular_directions(data)
        return shrink(U, d, V, y, np.array([penalty]))[0]


def shrink(U: Matrix, d: Vector, V: Matrix, y: Vector, penalties: Vector) -> Matrix:
    """Return w = Σⱼ vⱼ · dⱼ/(dⱼ² + Nλ) · uⱼᵀy, a row for each Nλ in `penalties`  (eq. 3.1.4)."""
    gain = d / (d**2 + penalties[:, None])
    return (gain * (U.T @ y)) @ V.T


def ridge_path(X: ArrayLike, y: ArrayLike, lams: ArrayLike) -> Matrix:
    """Return the ridge weights for each λ, one row each, from a single factorization.

    The intercept that goes with a row w is mean(y) − mean(X)·w.
    """
    data = centred_problem(*check_data(X, y))
    return shrink(*singular_directions(data), data.y, data.N * check_lams(lams))


def degrees_of_freedom(X: ArrayLike, lams: ArrayLike) -> Vector:
    """Return Σⱼ dⱼ²/(dⱼ² + Nλ) for each λ, the intercept not counted  (eq. 3.1.6)."""
    data = centred_problem(*check_data(X, np.zeros(np.shape(X)[:1])))
    _, d, _ = singular_directions(data)
    return (d**2 / (d**2 + data.N * check_lams(lams)[:, None])).sum(axis=1)


def leave_one_out_errors(
    X: Matrix, y: Vector, d: Vector, V: Matrix, z: Vector, lams: Vector
) -> Vector:
    """Return the mean of (rᵢ / (1 − hᵢ))² for each λ, with no refitting  (eq. 3.1.7).

    X = U·diag(d)·Vᵀ and y are centred, and z = Uᵀy. The residual r and 1 − leverage h are each
    their least-squares value plus what the penalty adds, so their ratio is accurate near 0/0.
    """
    N, penalties = len(X), (len(X) - 1) * lams  # each fit sees N − 1 rows
    removed = np.ones((len(lams), len(d) + 1))  # the last column takes the least-squares value
    removed[:, :-1] = penalties[:, None] / (d**2 + penalties[:, None])
    removed_z, total = removed * np.append(z, 1), np.zeros(len(lams))
    for rows in row_blocks(N, 8 * len(lams)):
        terms = np.empty((len(d) + 1, len(y[rows])))
        Ut = np.matmul(V.T, X[rows].T, out=terms[:-1])
        Ut /= d[:, None]
        slack = 1 - 1 / N - np.einsum("jn,jn->n", Ut, Ut)
        free = (slack >= 1e-9) & (len(d) < N - 1)  # least squares goes through the other rows
        terms[-1] = (y[rows] - z @ Ut) * free
        errors = removed_z @ terms
        Ut *= Ut
        terms[-1] = slack * free
        errors /= removed @ terms
        total += np.vecdot(errors, errors)
    return total / N


class LinearRegression(LinearModel):
    """Least squares. Where many w fit equally well, it returns the shortest."""

    def __init__(self, fit_intercept: bool = True) -> None:
        self.fit_intercept = fit_intercept

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        data = self._centre(X, y)
        return self._keep(data, ridge_weights(data, 0.0))


class Ridge(LinearModel):
    """Minimize mean (y − Xw − b)² + λ‖w‖²  (eq. 3.1.2). scikit-learn's `alpha` is Nλ.

    The penalty depends on the features' units, so standardize them first.
    """

    def __init__(self, lam: float = 0.01, fit_intercept: bool = True) -> None:
        self.lam = lam
        self.fit_intercept = fit_intercept

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        lam = check_number("lam", self.lam, at_least=0)
        data = self._centre(X, y)
        return self._keep(data, ridge_weights(data, lam))


class RidgeCV(LinearModel):
    """Ridge with the λ that has the lowest leave-one-out error.

    By default 100 values are tried, from almost no shrinkage in any direction of the data to
    almost total shrinkage in all. After `fit`, `lam_` is the best of `lams_` by `cv_errors_`.
    """

    def __init__(self, lams: ArrayLike | None = None) -> None:
        self.lams = lams

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        X, y = check_data(X, y, min_samples=2)
        data = centred_problem(X, y)
        is_wide = len(X) <= X.shape[1]
        # Wide rows are far shorter in a basis of their span, and rotating changes no error.
        spanned = row_coordinates(data.X) if is_wide else None
        U, d, V = thin_svd(spanned[0]) if spanned else singular_directions(data)
        if self.lams is None:
            variances = d**2 / data.N if len(d) else np.ones(1)
            self.lams_ = np.geomspace(variances.min() / 1e6, variances.max() * 1e3, 100)
        else:
            self.lams_ = check_lams(self.lams, allow_zero=False)
        if is_wide:
            X, y, axes = unfold(U * d), centre(y[:, None])[0][:, 0], np.eye(len(d))
        elif len(data.X) < len(X):  # compressed
            X, y, axes = centre(X)[0], centre(y[:, None])[0][:, 0], V
        else:
            X, y, axes = data.X, data.y, V
        self.cv_errors_ = leave_one_out_errors(X, y, d, axes, U.T @ data.y, self.lams_)
        self.lam_ = float(self.lams_[self.cv_errors_.argmin()])
        w = shrink(U, d, V, data.y, np.array([data.N * self.lam_]))[0]
        return self._keep(data, spanned[1](w) if spanned else w)
