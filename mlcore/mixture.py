"""Mixtures of Gaussians, fitted by expectation–maximization (section 6.2).

Tables over components and samples are k×N here, so that NumPy's inner loops run along N.
"""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple, Self, TypeAlias

import numpy as np
from scipy.linalg import lapack

from mlcore.arrays import Array, ArrayLike, Labels, Matrix, Seed, Vector
from mlcore.base import Estimator
from mlcore.cluster import check_group_count, kmeans_plus_plus, lloyd
from mlcore.gaussians import Rows, prepare_centred
from mlcore.preprocessing import StandardScaler
from mlcore.validation import (
    ConvergenceWarning,
    check_choice,
    check_integer,
    check_matrix,
    check_number,
    warn,
)

MIN_VARIANCE = 1e-8
MAX_COVARIANCE_ENTRIES = 50_000_000  # k·D²; 400 MB, and EM holds a few such arrays

Data: TypeAlias = Matrix | Rows  # an N×D array, or one prepared for many passes


class CollapseWarning(UserWarning):
    """A component has no spread in some direction, so the likelihood has no maximum."""


class Mixture(NamedTuple):
    """Weights π (k), means μ (k×D) and covariances Σ (k×D×D) of eq. 6.2.1."""

    weights: Vector
    means: Matrix
    covariances: Array


class Step(NamedTuple):
    """A mixture, its k×N responsibilities for the data, and its mean log-likelihood."""

    mixture: Mixture
    responsibilities: Matrix
    log_likelihood: float


def log_joint(X: Data, mixture: Mixture) -> Matrix:
    """Return log π_j + log N(x_n | μ_j, Σ_j) for every component j and row n, k×N."""
    rows = X if isinstance(X, Rows) else Rows(X, mixture.weights @ mixture.means)
    return rows.log_densities(*mixture)


def expectation(X: Data, mixture: Mixture) -> tuple[Matrix, Vector]:
    """The E-step: return the k×N responsibilities (eq. 6.2.3) and each row's log p(x)."""
    r = log_joint(X, mixture)
    largest = r.max(axis=0)
    r -= largest  # now the largest term is exp(0), however far away the row is
    np.exp(r.clip(-200, 0, out=r), out=r)  # and no component's share is exactly zero
    total = r.sum(axis=0)
    r /= total
    return r, largest + np.log(total)


def _weighted_moments(X: Data, r: Matrix) -> tuple[Vector, Matrix, Array]:
    return (X if isinstance(X, Rows) else Rows(X, X.sum(axis=0) / len(X))).moments(r)


def maximization(X: Data, r: Matrix, tied: bool = False, floor: float = MIN_VARIANCE) -> Mixture:
    """The M-step: return the weights, means and covariances, weighted by r (eq. 6.2.6)."""
    N_j, mu, Sigma = _weighted_moments(X, r)  # Σᵢ r, Σᵢ r x / N_j, Σᵢ r (x − μ)(x − μ)ᵀ / N_j
    pi = N_j / len(X)
    if tied:  # one covariance, shared by all components
        Sigma[:] = np.average(Sigma, axis=0, weights=N_j)
    return Mixture(pi, mu, _raise_to_floor(Sigma, floor))


def _above_floor(covariances: Array, floor: float) -> list[bool]:
    """Cholesky's method succeeds on Σ − floor·I just when every eigenvalue is above the floor."""
    lowered = covariances - floor * np.eye(covariances.shape[1])
    return [not lapack.dpotrf(A)[1] for A in lowered]


def _raise_to_floor(covariances: Array, floor: float) -> Array:
    """Clip the eigenvalues. This is the exact M-step under the floor, so EM still only climbs."""
    if all(_above_floor(covariances, floor)):
        return covariances
    variances, axes = np.linalg.eigh(covariances)
    return axes * np.maximum(variances, floor)[:, None, :] @ axes.mT


def em(
    X: Data, mixture: Mixture, tied: bool = False, floor: float = MIN_VARIANCE
) -> Iterator[Step]:
    """Yield the iterates of EM for ever. The log-likelihood (eq. 6.2.2) never falls."""
    while True:
        r, log_density = expectation(X, mixture)
        yield Step(mixture, r, float(log_density.sum()) / len(X))
        mixture = maximization(X, r, tied, floor)


class _Run(NamedTuple):
    mixture: Mixture
    log_likelihood: float
    n_iter: int
    converged: bool
    collapsed: list[int]


class GaussianMixture(Estimator):
    """A density that is a weighted sum of Gaussians (eq. 6.2.1), fitted by EM from k-means.

    `covariance_type` is "full", or "tied" for one shared covariance. EM stops when the mean
    log-likelihood gains less than `tol`. It runs on standardized features, so their units do not
    matter, and there no variance may fall below `min_variance`. A component on that floor has
    collapsed: the best of the `n_init` runs without one is kept, or else `fit` warns.

    After `fit`: `weights_`, `means_`, `covariances_` (k×D×D, even if tied), `n_iter_`,
    `converged_`.
    """

    _kind = "density_estimator"

    def __init__(
        self,
        n_components: int = 1,
        *,
        covariance_type: str = "full",
        tol: float = 1e-6,
        min_variance: float = MIN_VARIANCE,
        max_iter: int = 2000,
        n_init: int = 1,
        random_state: Seed = None,
    ) -> None:
        self.n_components = n_components
        self.covariance_type = covariance_type
        self.tol = tol
        self.min_variance = min_variance
        self.max_iter = max_iter
        self.n_init = n_init
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        X = check_matrix(X, min_samples=2)
        check_choice("covariance_type", self.covariance_type, ["full", "tied"])
        check_number("tol", self.tol, at_least=0)
        check_number("min_variance", self.min_variance, at_least=1e-10)
        check_integer("max_iter", self.max_iter)
        check_integer("n_init", self.n_init)
        scaler = StandardScaler().fit(X)
        Z = np.ascontiguousarray(scaler.transform(X))
        k = check_group_count("n_components", self.n_components, Z)
        if k * X.shape[1] ** 2 > MAX_COVARIANCE_ENTRIES:
            raise ValueError(
                f"{k} covariance(s) of {X.shape[1]} features exceed the limit of "
                f"{MAX_COVARIANCE_ENTRIES:,} entries. Reduce the features first, with PCA."
            )
        rng = np.random.default_rng(self.random_state)
        rows = prepare_centred(Z)
        runs = (self._run(rows, self._start(Z, rows, rng)) for _ in range(self.n_init))
        best = max(runs, key=lambda run: (not run.collapsed, run.log_likelihood))
        self._warn_about(best)
        self.weights_ = best.mixture.weights
        self.means_ = best.mixture.means * scaler.scale_ + scaler.mean_
        self.covariances_ = best.mixture.covariances * np.outer(scaler.scale_, scaler.scale_)
        self.n_iter_, self.converged_ = best.n_iter, best.converged
        self.n_features_in_ = X.shape[1]
        return self

    def _start(self, Z: Matrix, rows: Rows, rng: np.random.Generator) -> Mixture:
        """Fit a Gaussian to each cluster of a short run of k-means."""
        k = self.n_components
        for step in islice(lloyd(Z, kmeans_plus_plus(Z, k, rng, 2 + int(np.log(k)))), 19):
            labels = step.labels
        r = np.where(labels == np.arange(k)[:, None], 1.0, 1e-100)
        return maximization(rows, r, self.covariance_type == "tied", self.min_variance)

    def _run(self, rows: Rows, start: Mixture) -> _Run:
        previous = -np.inf
        for n_iter, step in enumerate(
            em(rows, start, self.covariance_type == "tied", self.min_variance)
        ):
            converged = step.log_likelihood - previous <= self.tol
            if converged or n_iter == self.max_iter:
                break
            previous = step.log_likelihood
        spread = _above_floor(step.mixture.covariances, 1.1 * self.min_variance)
        collapsed = [j for j, has_spread in enumerate(spread) if not has_spread]
        return _Run(step.mixture, step.log_likelihood, n_iter, converged, collapsed)

    def _warn_about(self, run: _Run) -> None:
        if not run.converged:
            message = f"EM was still climbing after max_iter={self.max_iter} iterations."
            warn(message, ConvergenceWarning)
        if run.collapsed:
            message = (
                f"Component(s) {run.collapsed} collapsed: in some direction the variance fell to "
                f"min_variance={self.min_variance} times the data's, so that floor sets the "
                "likelihood. Look for repeated rows, a far outlier, constant or dependent "
                "columns, or too few rows per component."
            )
            warn(message, CollapseWarning)

    def _expectation(self, X: ArrayLike) -> tuple[Matrix, Vector]:
        X = self._check_query(X)
        return expectation(X, Mixture(self.weights_, self.means_, self.covariances_))

    def predict_proba(self, X: ArrayLike) -> Matrix:
        """Return each row's responsibilities, N×k (eq. 6.2.3)."""
        return self._expectation(X)[0].T

    def predict(self, X: ArrayLike) -> Labels:
        """Return each row's most responsible component."""
        X = self._check_query(X)
        return log_joint(X, Mixture(self.weights_, self.means_, self.covariances_)).argmax(axis=0)

    def fit_predict(self, X: ArrayLike, y: None = None) -> Labels:
        """Fit to X and return each row's most responsible component."""
        return self.fit(X).predict(X)

    def score_samples(self, X: ArrayLike) -> Vector:
        """Return log p(x) for each row. Its negative is an anomaly score."""
        return self._expectation(X)[1]

    def score(self, X: ArrayLike, y: None = None) -> float:
        """Return the mean log-likelihood."""
        return float(self.score_samples(X).mean())

    def bic(self, X: ArrayLike) -> float:
        """Return the Bayesian information criterion (eq. 6.2.8). Lower is better."""
        log_density = self.score_samples(X)
        k, D = self.means_.shape
        n_covariances = 1 if self.covariance_type == "tied" else k
        n_parameters = k - 1 + k * D + n_covariances * D * (D + 1) // 2
        return float(n_parameters * np.log(len(log_density)) - 2 * log_density.sum())

    def sample(self, n_samples: int = 1, random_state: Seed = None) -> tuple[Matrix, Labels]:
        """Return new rows and the component of each. The seed defaults to the estimator's."""
        self._check_fitted()
        check_integer("n_samples", n_samples)
        rng = np.random.default_rng(self.random_state if random_state is None else random_state)
        components = rng.choice(len(self.weights_), n_samples, p=self.weights_)
        X = rng.standard_normal((n_samples, self.n_features_in_))
        for j, L in enumerate(np.linalg.cholesky(self.covariances_)):
            X[components == j] = self.means_[j] + X[components == j] @ L.T
        return X, components
