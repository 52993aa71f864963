"""Squared Euclidean distances by matrix products, in blocks that bound memory."""

from collections.abc import Iterator

import numpy as np
from scipy.spatial.distance import cdist

from mlcore.arrays import Matrix, Vector

BLOCK_ENTRIES = 2**18  # 2 MB of float64, so a block stays in the processor's cache
LONG_ROW = 128  # features; copying such rows costs more than adding up their norms afterwards


def row_blocks(n_rows: int, row_length: int) -> Iterator[slice]:
    """Yield slices of rows such that a block holds about `BLOCK_ENTRIES` numbers."""
    size = max(16, BLOCK_ENTRIES // max(row_length, 1))
    for start in range(0, n_rows, size):
        yield slice(start, start + size)


def rough_middle(X: Matrix) -> Vector:
    """Return each column's median over a few rows. No outlier can drag it."""
    some = np.sort(X[:: 1 + len(X) // 16], axis=0)
    return some[len(some) // 2]


def squared_norms(A: Matrix) -> Vector:
    """Return ‖a‖² for each row."""
    return np.einsum("nd,nd->n", A, A)


def padded(A: Matrix, centre: Vector, dtype: type = float) -> Matrix:
    """Return the columns [a − centre, ‖a − centre‖², 1], one for each row a."""
    columns: Matrix = np.empty((A.shape[1] + 2, len(A)), dtype, "C" if A.shape[1] < 8 else "F")
    near = np.subtract(A.T, centre[:, None], out=columns[:-2])
    columns[-2], columns[-1] = squared_norms(near.T), 1
    return columns


def partners(B: Matrix, centre: Vector, dtype: type = float) -> Matrix:
    """Return the columns [−2b, 1, ‖b‖²], whose products with those of `padded` are ‖a − b‖²."""
    columns = padded(B, centre, dtype)
    columns[:-2] *= -2
    columns[-1], columns[-2] = columns[-2], 1
    return columns


class DistancesTo:
    """The function A ↦ factor·‖a − b‖², for each row a of A and b of a fixed B.

    Uses ‖a − b‖² = ‖a‖² − 2a·b + ‖b‖², whose error, of either sign, is about 1e-16 of the larger
    squared norm. Moving the origin to the middle of B first keeps an offset from cancelling digits.
    If B is so spread out that the error would pass 1e-9 of `scale`, the squared distance that
    matters to the caller, coordinates are subtracted instead.
    """

    def __init__(self, B: Matrix, scale: float = np.inf, factor: float = 1.0) -> None:
        self.B, self.factor = B, factor
        self.norms: Vector | None = None
        self.partners: Matrix | None = None
        if B.shape[1] > LONG_ROW and (norms := squared_norms(B)).max() < 1e4 * scale < np.inf:
            self.norms = norms  # the origin is near enough as it is
            return
        self.centre = rough_middle(B)
        columns = partners(B, self.centre)
        if columns[-1].max() <= 1e7 * scale:
            self.partners = np.multiply(columns, factor, out=columns)

    def __call__(self, A: Matrix) -> Matrix:
        if self.partners is not None:
            return padded(A, self.centre).T @ self.partners
        if self.norms is None:
            squared = cdist(A, self.B, "sqeuclidean")
        else:
            squared = A @ self.B.T
            squared *= -2
            squared += self.norms
            squared += squared_norms(A)[:, None]
        return np.multiply(squared, self.factor, out=squared)


def squared_distances(A: Matrix, B: Matrix, scale: float = np.inf) -> Matrix:
    """Return the whole len(A)×len(B) matrix of ‖a − b‖², none of them below zero."""
    squared = DistancesTo(B, scale)(A)
    return squared.clip(0, np.inf, out=squared)
