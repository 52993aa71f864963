"""The linear algebra under least squares: quick where that is safe, careful where it is not."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from mlcore.arrays import Matrix, Vector
from mlcore.distances import row_blocks
from mlcore.kernels import safe_cholesky
from mlcore.preprocessing import centre

EPSILON = np.finfo(float).eps


class Centred(NamedTuple):
    """A regression problem with the intercept taken out, perhaps in fewer rows than its N.

    For every w, ‖y − Xw‖² here is the sum of squared residuals of the N original rows.
    """

    X: Matrix
    y: Vector
    N: int
    x_mean: Vector
    y_mean: float


def rough_means(X: Matrix, y: Vector) -> Vector:
    """Return a point amid the rows of [X, y], exact in every constant column."""
    some = slice(None, None, 1 + len(X) // 256)
    return centre(np.column_stack([X[some], y[some]]))[1]


def compress(X: Matrix, y: Vector, origin: Vector) -> Matrix:
    """Return a few rows whose columns have the same inner products as [1, [X, y] − origin]."""
    width = X.shape[1] + 2

    def blocks() -> Iterator[Matrix]:
        for rows in row_blocks(len(X), min(4 * width, 256)):
            block = np.empty((len(y[rows]), width))
            block[:, 0], block[:, -1] = 1, y[rows] - origin[-1]
            np.subtract(X[rows], origin[:-1], out=block[:, 1:-1])
            yield block

    if len(X) <= max(2 * width, 256):
        return np.vstack(list(blocks()))
    gram = np.zeros((width, width))
    for block in blocks():
        gram += block.T @ block
    varies = np.flatnonzero(gram.diagonal())
    if (factor := safe_cholesky(gram[varies][:, varies])) is not None:
        R = np.zeros((len(varies), width))
        R[:, varies] = factor
        return R
    R = np.zeros((width, width), order="F")
    for block in blocks():  # Householder QR, which squares nothing
        R = lapack.dtpqrt(0, min(width, 8 + width // 16), R, block, overwrite_a=True)[0]
    return R


def remove_intercept(rows: Matrix, N: int, origin: Vector) -> Centred:
    """Centre the output of `compress` in place. The means are the regression on the ones."""
    ones, data = rows[:, 0], rows[:, 1:]
    shift = ones @ data / (ones @ ones)
    for block in row_blocks(len(rows), 8 * len(shift)):
        data[block] -= ones[block, None] * shift
    means = origin + shift
    return Centred(data[:, :-1], data[:, -1], N, means[:-1], means[-1])


def centred_problem(X: Matrix, y: Vector, fit_intercept: bool = True) -> Centred:
    """Return the problem that a linear model solves for its weights."""
    N, D = X.shape
    is_tall = max(16 * D, 1024) < N  # otherwise compressing costs more than it saves
    if not fit_intercept:
        if is_tall:
            rows = compress(X, y, np.zeros(D + 1))
            X, y = rows[:, 1:-1], rows[:, -1]
        return Centred(X, y, N, np.zeros(D), 0.0)
    if is_tall:
        origin = rough_means(X, y)
        return remove_intercept(compress(X, y, origin), N, origin)
    (X, x_mean), (y, y_mean) = centre(X), centre(y[:, None])
    if 1 < N <= D:  # centred rows sum to zero, so XXᵀ is singular until one is folded into the rest
        for A in (X, y):
            A[1:] -= A[0] / (np.sqrt(N) + 1)
        X, y = X[1:], y[1:]
    return Centred(X, y[:, 0], N, x_mean, y_mean[0])


class NearlySingularError(ArithmeticError):
    """Solving with this matrix directly would lose too many digits."""


def cholesky_solver(A: Matrix) -> Callable[[Vector], Vector]:
    """Factorize a symmetric positive definite A once, and return the function b ↦ A⁻¹b."""
    R = safe_cholesky(A, max_condition=1e7)
    if R is None:
        raise NearlySingularError
    return lambda b: lapack.dpotrs(R, b)[0]


def unfold(A: Matrix) -> Matrix:
    """Return the N centred rows that `centred_problem` folded into the N − 1 rows of a wide A."""
    root = np.sqrt(len(A) + 1)
    first = -A.sum(axis=0) / root
    return np.vstack([first, A + first / (root + 1)])


def thin_svd(A: Matrix) -> tuple[Matrix, Vector, Matrix]:
    """Return U, d, V of a tall A: from the eigenvectors of AᵀA, if that keeps eleven digits."""
    squares, V, failed = lapack.dsyevd(A.T @ A)
    if not failed and squares[0] > max(1e-5 * squares[-1], 1e-200):
        d, V = np.sqrt(squares[::-1]), V[:, ::-1].copy()
        return A @ (V / d), d, V
    U, d, Vt = np.linalg.svd(A, full_matrices=False)
    return U, d, Vt.T


def singular_directions(data: Centred) -> tuple[Matrix, Vector, Matrix]:
    """Return U, d, V with X = U·diag(d)·Vᵀ, less the directions that hold only rounding error.

    Each direction is judged against the size of the columns that it involves, so a feature is
    never dropped for being in small units.
    """
    X = data.X
    lengths = np.sqrt(np.einsum("nd,nd->d", X, X))
    longest, is_constant, is_wide = lengths.max(), lengths == 0, len(X) < X.shape[1]
    tall = X.T if is_wide else X
    if longest <= 100 * lengths.min(where=lengths > 0, initial=longest):
        (U, d, V), lengths = thin_svd(tall), np.full_like(lengths, longest)
    else:  # Jacobi's method is slower, but keeps its accuracy across columns of any size
        d, U, V, work, _, failed = lapack.dgejsv(tall, joba=2, jobr=0, jobt=0, jobp=0)
        if failed:
            raise np.linalg.LinAlgError("The singular value decomposition did not converge.")
        d = d * (work[0] / work[1])
    if is_wide:
        U, V = V, U
    stored = np.sqrt(data.N) * np.abs(data.x_mean)  # an offset coarsens the stored values
    rounding = 4 * EPSILON * (np.sqrt(max(data.N, X.shape[1])) * lengths + stored)
    if d.min() <= max(rounding.max(), 1e-150):
        real = d > np.maximum(np.sqrt(rounding**2 @ V**2), 1e-150)
        U, d, V = U[:, real], d[real], V[:, real]
    V[is_constant] = 0  # a constant feature gets no weight at all
    return U, d, V
