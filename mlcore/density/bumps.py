"""The smoothing kernels: round bumps K(u) that integrate to 1 in any dimension D."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from mlcore.arrays import Labels, Matrix, Vector
from mlcore.distances import DistancesTo, row_blocks

STRIP = 4096  # training rows taken at a time, so that a block of distances stays in the cache


class Bump(NamedTuple):
    """What an estimate needs to know of a kernel."""

    log_sum: Callable[[Matrix], Vector]  # log Σ K(u)/K(0) along rows of ‖u‖², which it overwrites
    log_volume: Callable[[int], float]  # log ∫ K(u)/K(0) du, given D
    variance: Callable[[int], float]  # along one axis, given D
    radius: Callable[[np.random.Generator, int, int], Vector]  # n draws of ‖u‖, given D and n
    reach: float  # K is zero beyond this ‖u‖


def _gaussian_log_sum(squared: Matrix) -> Vector:
    squared *= -0.5
    largest = np.zeros(len(squared))
    if squared.min() < -700:
        if (tops := squared.max(axis=1)).min() < -500:  # a remote query's whole sum would underflow
            largest = tops
            squared -= largest[:, None]
        squared.clip(-700, 0, out=squared)  # exp is many times slower where it underflows
    return np.log(np.exp(squared, out=squared) @ np.ones(squared.shape[1])) + largest


def _log(sums: Vector) -> Vector:
    with np.errstate(divide="ignore"):  # where no bump reaches, ln 0 = −∞ is the answer
        return np.log(sums)


def _box_log_sum(squared: Matrix) -> Vector:
    return _log(np.bitwise_count(np.packbits(squared < 1, axis=1)).sum(axis=1))


def _triangular_log_sum(squared: Matrix) -> Vector:
    u = np.sqrt(squared.clip(0, 1, out=squared), out=squared)
    return _log(np.subtract(1, u, out=u).sum(axis=1))


def _log_ball_volume(D: int) -> float:
    return D / 2 * math.log(math.pi) - math.lgamma(D / 2 + 1)


BUMPS = {
    "gaussian": Bump(
        log_sum=_gaussian_log_sum,
        log_volume=lambda D: D / 2 * math.log(2 * math.pi),
        variance=lambda D: 1.0,
        radius=lambda rng, D, n: np.sqrt(rng.chisquare(D, n)),
        reach=math.inf,
    ),
    "box": Bump(
        log_sum=_box_log_sum,
        log_volume=_log_ball_volume,
        variance=lambda D: 1 / (D + 2),
        radius=lambda rng, D, n: rng.beta(D, 1, n),
        reach=1.0,
    ),
    "triangular": Bump(
        log_sum=_triangular_log_sum,
        log_volume=lambda D: _log_ball_volume(D) - math.log(D + 1),
        variance=lambda D: (D + 1) / ((D + 2) * (D + 3)),
        radius=lambda rng, D, n: rng.beta(D, 2, n),
        reach=1.0,
    ),
}


def distances_within(A: Matrix, B: Matrix, reach: float) -> Iterator[tuple[slice | Labels, Matrix]]:
    """Yield (rows, ‖a − b‖² for a in A[rows] and some b), until every pair within reach is met."""
    if reach == math.inf:
        for start in range(0, len(B), STRIP):
            distances = DistancesTo(strip := B[start : start + STRIP], scale=1.0)
            for block in row_blocks(len(A), 4 * len(strip)):
                yield block, distances(A[block])
        return
    order, B = np.argsort(A[:, 0]), B.take(np.argsort(B[:, 0]), axis=0)
    first_column = B[:, 0].copy()
    for block in row_blocks(len(A), 4 * len(B)):
        near = A[rows := order[block]]
        start, stop = first_column.searchsorted([near[0, 0] - reach, near[-1, 0] + reach])
        yield rows, cdist(near, B[start:stop], "sqeuclidean")
