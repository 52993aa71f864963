"""The linear equations of one interior-point step, solved over features or over rows.

The changes Δθ and Δα must satisfy A·Δθ + give·Δα = h and (Δw, 0) − AᵀΔα = residual.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.linalg import lapack, qr

from mlcore.arrays import Matrix, Vector
from mlcore.distances import row_blocks
from mlcore.kernels import safe_cholesky

Solver = Callable[[Vector, Vector], tuple[Vector, Vector]]  # (h, residual) ↦ (Δθ, Δα)


def _over_features(A: Matrix, blocks: list[slice], penalty: Matrix, give: Vector) -> Solver:
    """Eliminate Δα, which leaves the matrix Aᵀ·diag(1/give)·A + penalty."""
    H, root = penalty, np.sqrt(d := np.reciprocal(give))
    for rows in blocks:
        block = A.T[:, rows] * root[rows]
        H = H + block.dot(block.T)
    R, singular = lapack.dpotrf(H)
    if singular or min((R.diagonal() ** 2 / H.diagonal()).tolist()) < 1e-12:  # the penalty is lost
        R = qr(np.vstack([A * root[:, None], penalty]), mode="raw")[1]

    def solve(h: Vector, residual: Vector) -> tuple[Vector, Vector]:
        step = lapack.dpotrs(R, residual + (d * h).dot(A))[0]
        return step, d * (h - A.dot(step))

    return solve


def _over_rows(A: Matrix, gram: Matrix, give: Vector) -> Solver:
    """Eliminate Δw, which leaves the rows' inner products + diag(give), and one equation for Δb."""
    Z, y, H = A[:, :-1], A[:, -1], gram.copy(order="F")
    H[np.diag_indices(len(H))] += give
    R = lapack.dpotrf(H, lower=True, clean=False, overwrite_a=True)[0]
    per_intercept = lapack.dpotrs(R, y, lower=True)[0]

    def solve(h: Vector, residual: Vector) -> tuple[Vector, Vector]:
        change = lapack.dpotrs(R, h - Z @ residual[:-1], lower=True)[0]
        intercept = (y @ change + residual[-1]) / (y @ per_intercept)
        change -= intercept * per_intercept
        return np.append(residual[:-1] + change @ Z, intercept), change

    return solve


def newton_system(A: Matrix) -> Callable[[Vector], Solver]:
    """Return the function that factorizes the equations for a step's `give`."""
    N, P = A.shape
    if P > N > 50 and safe_cholesky(gram := A[:, :-1] @ A[:, :-1].T, 1e8) is not None:
        return partial(_over_rows, A, gram.T)
    penalty = np.eye(P)
    penalty[-1, -1] = 0
    return partial(_over_features, A, list(row_blocks(N, min(8 * P, 512))), penalty)
