"""k-means clustering (section 6.1)."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csc_array
from scipy.spatial.distance import cdist

from mlcore.arrays import ArrayLike, Labels, Matrix, Seed, Vector
from mlcore.base import Clusterer, Transformer
from mlcore.distances import row_blocks, squared_norms
from mlcore.preprocessing import centre
from mlcore.validation import (
    ConvergenceWarning,
    check_choice,
    check_integer,
    check_matrix,
    check_number,
    warn,
)

MAX_GROUPS = 10_000  # the distances between the centres are then 800 MB
FEW_NUMBERS = 20_000  # below this much arithmetic, the plainest method is also the fastest


class Clustering(NamedTuple):
    """The k×D centres, and the index of each row's centre."""

    centres: Matrix
    labels: Labels


def _squared_residuals(X: Matrix, centres: Matrix, labels: Labels) -> Vector:
    squared = np.empty(len(X))
    for rows in row_blocks(len(X), 4 * X.shape[1]):
        residuals = X[rows] - centres.take(labels[rows], axis=0)
        squared[rows] = squared_norms(residuals)
    return squared


def wcss(X: Matrix, centres: Matrix, labels: Labels) -> float:
    """Return the within-cluster sum of squares J (eq. 6.1.1)."""
    return float(_squared_residuals(X, centres, labels).sum())


def assign(X: Matrix, centres: Matrix) -> Labels:
    """Return the index of each row's nearest centre (eq. 6.1.2)."""
    if X.size * len(centres) > FEW_NUMBERS and _evenly_spread(centres):
        return _assign_by_products(X, centres)
    blocks = row_blocks(len(X), len(centres))
    return np.concatenate([cdist(X[rows], centres, "sqeuclidean").argmin(1) for rows in blocks])


def _evenly_spread(centres: Matrix) -> bool:
    """Say whether rounding at the scale of the widest gap leaves the narrowest one intact."""
    gaps = cdist(centres, centres)
    return np.count_nonzero(gaps <= 1e-4 * gaps.max()) == len(centres)


def _assign_by_products(X: Matrix, centres: Matrix) -> Labels:
    """The nearest centre has the largest x·μ − ½‖μ‖² (eq. 6.1.7), which is a matrix product."""
    k = len(centres)
    shifted = centres - centres[0]  # so that a large offset is never squared
    thresholds = np.vecdot(shifted, centres[0] + shifted / 2)[:, None]
    countdown = np.arange(k, 0, -1, dtype=np.min_scalar_type(k))[:, None]
    labels = np.empty(len(X), np.intp)
    for rows in row_blocks(len(X), 4 * k):
        scores = shifted @ X[rows].T
        scores -= thresholds
        labels[rows] = k - ((scores == scores.max(axis=0)) * countdown).max(axis=0)  # fast argmax
    return labels


def _cluster_sums(X: Matrix, labels: Labels, k: int) -> Matrix:
    """Add up the rows of each cluster, by a product with the k×N table of memberships."""
    N = len(X)
    if X.size * k <= 5 * FEW_NUMBERS:
        return (labels == np.arange(k)[:, None]).astype(float) @ X
    return csc_array((np.ones(N), labels, np.arange(N + 1)), shape=(k, N)) @ X


def update(X: Matrix, labels: Labels, k: int) -> Matrix:
    """Return the mean of each of the k clusters (eq. 6.1.4)."""
    sizes = np.bincount(labels, minlength=k)
    centres = _cluster_sums(X, labels, k) / np.maximum(sizes, 1)[:, None]
    if not sizes.all():  # an empty cluster has no mean: restart it at the worst-served row
        worst = np.argsort(-_squared_residuals(X, centres, labels))
        centres[sizes == 0] = X[worst[: np.sum(sizes == 0)]]
    return centres


def lloyd(X: Matrix, centres: Matrix) -> Iterator[Clustering]:
    """Yield the clustering after every half-step: assign, update, assign, … to a fixed point."""
    labels = assign(X, centres)
    while True:
        yield Clustering(centres, labels)
        centres = update(X, labels, len(centres))
        yield Clustering(centres, labels)
        previous, labels = labels, assign(X, centres)
        if (labels == previous).all():
            return


def kmeans_plus_plus(X: Matrix, k: int, rng: np.random.Generator, n_trials: int = 1) -> Matrix:
    """Draw k rows, each with probability ∝ its squared distance to those so far (eq. 6.1.5).

    With several trials, each round draws that many rows and keeps the one that lowers J most.
    """
    chosen = [rng.integers(len(X))]
    nearest = cdist(X[chosen], X, "sqeuclidean")[0]
    for _ in range(k - 1):
        cumulative = nearest.cumsum()
        trials = cumulative.searchsorted((1 - rng.random(n_trials)) * cumulative[-1])
        outcomes = cdist(X[trials], X, "sqeuclidean")
        best = np.minimum(outcomes, nearest, out=outcomes).sum(axis=1).argmin()
        chosen.append(trials[best])
        nearest = outcomes[best]
    return X[chosen]


def check_group_count(name: str, value: int, X: Matrix) -> int:
    """Return a number of clusters or components, which X's distinct rows must be able to fill."""
    k = check_integer(name, value, at_most=MAX_GROUPS)
    first_rows = {row.tobytes() for row in X[: 20 * k] + 0.0}  # adding 0 turns −0 into 0
    if len(first_rows) < k and (distinct := len(np.unique(X, axis=0))) < k:
        raise ValueError(
            f"{name}={k} is too many: X has only {distinct} distinct point(s) "
            f"among its {len(X)} sample(s)."
        )
    return k


class KMeans(Clusterer, Transformer):
    """Minimize the within-cluster sum of squares (eq. 6.1.1), keeping the best of `n_init` runs.

    `init` is "k-means++", "random" (k rows), or a k×D array of centres, which is run once.
    To compare them cheaply, runs pause once no centre moves more than `tol` times its starting
    distance from the nearest other. The best then goes on to a fixed point, or warns at
    `max_iter`. After `fit`: `cluster_centers_`, `labels_`, `inertia_` (J) and `n_iter_`.
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        init: str | ArrayLike = "k-means++",
        n_init: int = 10,
        max_iter: int = 1000,
        tol: float = 3e-3,
        random_state: Seed = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        X = check_matrix(X)
        check_integer("n_init", self.n_init)
        check_integer("max_iter", self.max_iter)
        check_number("tol", self.tol, at_least=0)
        centred, mean = centre(np.ascontiguousarray(X))
        runs = (self._run(centred, start) for start in self._starts(centred, mean))
        best, self.n_iter_, steps = min(runs, key=lambda run: wcss(centred, *run[0]))
        for _, updated in islice(zip(steps, steps), self.max_iter - self.n_iter_):
            best, self.n_iter_ = updated, self.n_iter_ + 1
        if next(steps, None) is not None:
            message = f"k-means was still moving after max_iter={self.max_iter} iterations."
            warn(message, ConvergenceWarning)
        self.cluster_centers_ = best.centres + mean
        self.labels_ = assign(X, self.cluster_centers_)
        self.inertia_ = wcss(X, self.cluster_centers_, self.labels_)
        self.n_features_in_ = X.shape[1]
        return self

    def _starts(self, X: Matrix, mean: Vector) -> list[Matrix]:
        k = check_group_count("n_clusters", self.n_clusters, X)
        if not isinstance(self.init, str):
            start = check_matrix(self.init, name="init")
            if start.shape != (k, X.shape[1]):
                raise ValueError(f"init must have shape {(k, X.shape[1])}, not {start.shape}.")
            return [start - mean]
        check_choice("init", self.init, ["k-means++", "random"])
        rng = np.random.default_rng(self.random_state)
        if self.init == "random":
            return [X[rng.choice(len(X), k, replace=False)] for _ in range(self.n_init)]
        return [kmeans_plus_plus(X, k, rng, 2 + int(np.log(k))) for _ in range(self.n_init)]

    def _run(self, X: Matrix, start: Matrix) -> tuple[Clustering, int, Iterator[Clustering]]:
        """Return the clustering at the pause, the number of iterations, and the steps to come."""
        gaps = np.sort(cdist(start, start, "sqeuclidean"))[:, min(1, len(start) - 1)]
        negligible, steps = self.tol**2 * gaps, lloyd(X, start)
        for n_iter, (before, after) in enumerate(zip(steps, steps), start=1):
            moves = after.centres - before.centres
            if n_iter == self.max_iter or (np.vecdot(moves, moves) <= negligible).all():
                break
        return after, n_iter, steps

    def predict(self, X: ArrayLike) -> Labels:
        """Return the index of each row's nearest centre."""
        return assign(self._check_query(X), self.cluster_centers_)

    def transform(self, X: ArrayLike) -> Matrix:
        """Return each row's distance to every centre, N×k."""
        return cdist(self._check_query(X), self.cluster_centers_)

    def score(self, X: ArrayLike, y: None = None) -> float:
        """Return −J on X, so that higher is better."""
        X = self._check_query(X)
        return -wcss(X, self.cluster_centers_, assign(X, self.cluster_centers_))
