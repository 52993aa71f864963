"""Bayesian linear regression: a Gaussian posterior over weights, and predictions that use it."""

from typing import Any, Self

import numpy as np
from scipy.linalg import qr

from mlcore.arrays import ArrayLike, Matrix, Seed, Vector
from mlcore.base import Regressor
from mlcore.bayes.distributions import Gaussian
from mlcore.distances import row_blocks, squared_norms
from mlcore.preprocessing import centre
from mlcore.validation import check_choice, check_matrix, check_number, check_targets

MAX_FEATURES = 10_000  # the D×D covariance is then 800 MB


def _spectrum(X: Matrix, y: Vector, complete: bool = True) -> tuple[Vector, Vector, Matrix]:
    """Return s, Uᵀy and V of X = U·diag(s)·Vᵀ, with zeros where the data says nothing."""
    N, D = X.shape
    U, singular, Vt = np.linalg.svd(X, full_matrices=complete and N < D)
    rank = np.count_nonzero(singular > 1e-14 * singular.max(initial=0))
    s, z = np.zeros((2, len(Vt)))
    s[:rank], z[:rank] = singular[:rank], y @ U[:, :rank]
    return s, z, Vt.T


def weight_posterior(
    X: Matrix, y: Vector, prior_variance: float, noise_variance: float
) -> Gaussian:
    """Return p(w | data) for y = Xw + N(0, σ²) noise and the prior w ~ N(0, τ²I)  (eq. 4.3.4).

    Along the columns of V, in X = U·diag(s)·Vᵀ, the precision XᵀX/σ² + I/τ² is diagonal.
    """
    s, z, V = _spectrum(X, y)  # z = Uᵀy
    precision = s**2 / noise_variance + 1 / prior_variance
    mean = V @ (s * z / noise_variance / precision)
    return Gaussian(mean, root=V / np.sqrt(precision))


def _most_likely_variances(
    X: Matrix, y: Vector, N: int, prior_variance: float | None, noise_variance: float | None
) -> tuple[float, float]:
    """Return the τ² and σ² that maximize log N(y | 0, τ²XXᵀ + σ²I), keeping any that is given.

    For each ratio τ²/σ², the best σ² has a closed form, so this is a search along one line.
    """
    if prior_variance is not None and noise_variance is not None:
        return prior_variance, noise_variance
    s, z, V = _spectrum(X, y, complete=False)
    s, z, V = s[s > 0], z[s > 0], V[:, s > 0]
    unexplained = np.sum((y - X @ (V @ (z / s))) ** 2) + 1e-30 * (y @ y or 1.0)
    low, high = np.log([1e-6 / s[0] ** 2, 1e30 / s[0] ** 2] if len(s) else [1, 1])
    if prior_variance is not None:  # σ² may then lie far on either side of τ²
        at_least = np.log(prior_variance * N / (y @ y + unexplained)) - 1
        low, high = at_least, at_least + 72
    for _ in range(4):  # each grid zooms in on the best point of the last
        logs = np.linspace(low, high, 100)
        inflation = 1 + np.outer(np.exp(logs), s**2)
        misfit = (1 / inflation) @ z**2 + unexplained
        noise = misfit / N if prior_variance is None else prior_variance / np.exp(logs)
        noise = noise if noise_variance is None else np.full(100, noise_variance)
        best = int(np.argmin(N * np.log(noise) + np.log(inflation).sum(axis=1) + misfit / noise))
        low, high = logs[max(best - 1, 0)], logs[min(best + 1, 99)]
    return float(np.exp(logs[best]) * noise[best]), float(noise[best])


class BayesianLinearRegression(Regressor):
    """Fit y = Xw + b + N(0, σ²) noise, and keep the whole posterior of w  (eq. 4.3.4).

    Each weight has the prior N(0, `prior_variance`), and the intercept a flat one. A variance left
    as None is chosen to maximize the marginal likelihood, and is then treated as known. The prior
    chosen that way is shared by the weights of the *standardized* features, so that their units
    do not matter. At most 10,000 features.

    After `fit`: `posterior_` (a `Gaussian` over w), its mean `coef_`, `intercept_`,
    `noise_variance_`, and `prior_variance_` (one per feature).
    """

    def __init__(
        self,
        prior_variance: float | None = None,
        noise_variance: float | None = None,
        fit_intercept: bool = True,
    ) -> None:
        self.prior_variance = prior_variance
        self.noise_variance = noise_variance
        self.fit_intercept = fit_intercept

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Choose the variances left open, and compute the posterior."""
        check_choice("fit_intercept", self.fit_intercept, (True, False))
        given = {"prior_variance": self.prior_variance, "noise_variance": self.noise_variance}
        for name, value in given.items():
            if value is not None:
                check_number(name, value, above=0)
        X = check_matrix(X, min_samples=2 if self.fit_intercept and None in given.values() else 1)
        N, D = X.shape
        if D > MAX_FEATURES:
            raise ValueError(
                f"The posterior needs D×D memory, so at most {MAX_FEATURES:,} features are "
                f"allowed, but X has {D:,}. GaussianProcessRegressor works with N×N instead."
            )
        data, means = np.empty((N, D + 1), order="F"), np.zeros(D + 1)
        data[:, :D], data[:, D] = X, check_targets(y, N)
        if self.fit_intercept:  # integrating b out centres the data, at the cost of one sample
            data, means = centre(data)
        R = qr(data, mode="raw", overwrite_a=True, check_finite=False)[1]  # the same likelihood
        spread = np.linalg.norm(R[:, :D], axis=0) / np.sqrt(N)
        unit = np.where(spread > 0, spread, 1.0) if self.prior_variance is None else np.ones(D)
        Z, t = R[:, :D] / unit, R[:, D]
        prior, noise = _most_likely_variances(Z, t, N - self.fit_intercept, **given)
        mean, root = weight_posterior(Z, t, prior, noise)

        self.posterior_ = Gaussian(mean / unit, root / unit[:, None])
        self.prior_variance_, self.noise_variance_ = prior / unit**2, noise
        self.coef_ = self.posterior_.mean
        self.intercept_ = float(means[D] - means[:D] @ self.coef_)
        # At the mean of X, the height of the fit is independent of w.
        self._pivot, self._height = means[:D], means[D]
        self._height_variance = noise / N if self.fit_intercept else 0.0
        self.n_features_in_ = D
        return self

    def predict(self, X: ArrayLike, return_std: bool = False) -> Any:
        """Return the predictive mean and, if asked, a new y's standard deviation  (eq. 4.3.5)."""
        X = self._check_query(X)
        mean = X @ self.coef_ + self.intercept_
        if not return_std:
            return mean
        doubt = np.empty(len(X))
        for rows in row_blocks(len(X), 8 * X.shape[1]):
            spread = (X[rows] - self._pivot) @ self.posterior_.root
            doubt[rows] = squared_norms(spread) + self._height_variance
        return mean, np.sqrt(self.noise_variance_ + doubt)

    def sample_functions(self, X: ArrayLike, n_draws: int = 1, random_state: Seed = None) -> Matrix:
        """Return noise-free functions drawn from the posterior, at X: one row per draw."""
        X = self._check_query(X)
        rng = np.random.default_rng(random_state)
        w = self.posterior_.sample(n_draws, rng)
        height = rng.normal(self._height, np.sqrt(self._height_variance), (n_draws, 1))
        return w @ (X - self._pivot).T + height
