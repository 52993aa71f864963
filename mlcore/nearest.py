"""Finding each query's k nearest rows by comparing all pairs, quickly and exactly.

Matrix products in single precision settle nearly every query. One whose k-th and next nearest rows
are within rounding error of each other is tried again in double precision, and then by subtraction.
Squared distances that agree to nine digits count as tied.
"""

import numpy as np
from scipy.spatial.distance import cdist

from mlcore.arrays import Labels, Matrix, Vector
from mlcore.distances import padded, partners, rough_middle, row_blocks

STRIP = 4096  # training rows compared at a time, so that their distances stay in the cache
BATCH = 8192  # (query, neighbour) pairs sought at a time, which bounds the lists of candidates


def _bound(squared: Matrix, k: int) -> Matrix:
    """Return, for each row, a number that at least k of its entries do not exceed.

    It is the k-th smallest among the minima of some groups, so few other entries are below it.
    """
    n, width = squared.shape
    groups = min(width, max(128, 8 * k))
    minima = squared[:, : width - width % groups].reshape(n, -1, groups).min(axis=1)
    return np.sort(minima)[:, k - 1, None]


def _candidates(squared: Matrix, limits: Matrix, k: int) -> Labels:
    """Return the flat indices of entries below their row's limit: the k least, and few more."""
    most = 4 * k * len(squared)
    if limits[0] < np.inf and len(flat := np.flatnonzero(squared < limits)) <= most:
        return flat  # as is usual after the first strip, unless the data is sorted
    if len(flat := np.flatnonzero(squared <= _bound(squared, k))) <= most:
        return flat
    least = np.argpartition(squared, k - 1)[:, :k]  # many rows tie
    return (least + squared.shape[1] * np.arange(len(squared))[:, None]).ravel()


def _merge(index: Labels, least: Matrix, query: Labels, new: Labels, squared: Vector) -> None:
    """Update each query's nearest, in place: query[i] is squared[i] away from row new[i]."""
    (n, k), known = index.shape, np.flatnonzero(least < np.inf)
    owner = np.append(known // k, query).astype(np.uint16)  # which sorts in linear time
    squared = np.append(least.take(known), squared)
    order = squared.argsort(kind="stable")  # so that ties fall alike on every processor
    order = order[owner[order].argsort(kind="stable")]
    kept = order[owner[order].searchsorted(np.arange(n))[:, None] + np.arange(k)]
    index[:], least[:] = np.append(index.take(known), new)[kept], squared[kept]


def _by_products(queries: Matrix, X: Matrix, k: int, dtype: type) -> tuple[Labels, Labels]:
    """Return the k nearest rows to each query, and which queries rounding may have misled."""
    centre, n = rough_middle(X), len(queries)
    index = np.empty((n, k + 1), int)
    least: Matrix = np.full((n, k + 1), np.inf, dtype)
    columns, width = padded(queries, centre, dtype), max(STRIP, 16 * k)
    start = 0
    for strip in np.array_split(X, -(-len(X) // width)):
        right, found = partners(strip, centre, dtype), []
        if not max(right[-1].max(), columns[-2].max()) < np.finfo(dtype).max / 8:
            return index[:, :k], np.arange(n)
        for block in row_blocks(n, 2 * len(strip)):
            squared = columns.T[block] @ right
            flat = _candidates(squared, least[block, -1:], k + 1)
            query, row = np.divmod(flat, squared.shape[1])
            found.append((block.start + query, start + row, squared.take(flat)))
        _merge(index, least, *map(np.concatenate, zip(*found)))
        start += len(strip)
    # A row at distance d from a query a has ‖b‖ ≤ ‖a‖ + d, which bounds the terms that were added.
    terms, number = 8 * columns[-2] + 2 * least[:, k], np.finfo(dtype)
    error = (X.shape[1] + 4) * (number.eps * terms + number.tiny)
    too_close = least[:, k] - least[:, k - 1] <= 2 * error
    return index[:, :k], np.flatnonzero(too_close & (error > 1e-9 * least[:, k]))


def _precisions(queries: Matrix, X: Matrix, k: int) -> list[type]:
    """Return those worth trying. Single precision is not, if a trial leaves many in doubt."""
    if len(queries) * X.size < 1e7 or 16 * k > STRIP or X.shape[1] > 300:
        return [np.float64]
    _, doubtful = _by_products(queries[:: 1 + len(queries) // 32], X[:STRIP], k, np.float32)
    return [np.float64] if len(doubtful) > 8 else [np.float32, np.float64]


@np.errstate(over="ignore")  # huge values overflow single precision, which leaves them in doubt
def nearest_rows(queries: Matrix, X: Matrix, k: int) -> Labels:
    """Return the indices of the k rows of X nearest to each query, in no set order."""
    index, left = np.empty((len(queries), k), int), np.arange(len(queries))
    for dtype in _precisions(queries, X, k) if k < len(X) else []:
        if len(left) * X.size > 100_000:
            doubts = []
            for batch in np.array_split(left, -(-len(left) // max(BATCH // k, 64))):
                index[batch], doubtful = _by_products(queries[batch], X, k, dtype)
                doubts.append(batch[doubtful])
            left = np.concatenate(doubts)
    for rows in row_blocks(len(left), 8 * len(X)):
        squared = cdist(queries[left[rows]], X, "sqeuclidean")
        index[left[rows]] = np.argpartition(squared, k - 1)[:, :k]
    return index
