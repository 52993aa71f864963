"""The two sums over rows that a mixture needs: Gaussian log-densities, and weighted moments.

Both are quadratic in the padded row x̃ = [x − origin, 1]. Tables are k×N, components by rows.
"""

from collections.abc import Iterator

import numpy as np

from mlcore.arrays import Array, Matrix, Vector
from mlcore.distances import row_blocks

LOG_ROOT_TWO_PI = np.log(2 * np.pi) / 2


class Rows:
    """The rows of X, measured from an origin among them so that no offset is ever squared."""

    def __init__(self, X: Matrix, origin: Vector) -> None:
        self.X, self.origin = X, origin

    def __len__(self) -> int:
        return len(self.X)

    def log_densities(self, weights: Vector, means: Matrix, covariances: Array) -> Matrix:
        """Return log π_j + log N(x_n | μ_j, Σ_j) for every component j and row n."""
        (k, D), L = means.shape, np.linalg.cholesky(covariances)
        whiten = np.empty((k, D, D + 1))  # takes x̃ to L⁻¹(x − μ)
        whiten[:, :, :D] = inverse = np.linalg.inv(L)
        whiten[:, :, D:] = inverse @ (self.origin - means)[:, :, None]
        log_volume = np.log(L.diagonal(0, 1, 2)).sum(axis=1) + D * LOG_ROOT_TWO_PI
        return self._fall_from(np.log(weights) - log_volume, whiten)

    def moments(self, r: Matrix) -> tuple[Vector, Matrix, Array]:
        """Return each component's N_j = Σ r, and the r-weighted mean and covariance of the rows."""
        sums = self._weighted_products(r)  # x̃ ends in 1, so these hold Σ r and Σ r x too
        sizes = sums[:, -1, -1]
        mean_of = sums / sizes[:, None, None]
        covariances = mean_of[:, :-1, :-1] - mean_of[:, :-1, -1:] * mean_of[:, -1:, :-1]
        return sizes, self.origin + mean_of[:, -1, :-1], covariances

    def _blocks(self, k: int) -> Iterator[tuple[slice, Matrix]]:
        """Yield (rows, their x̃ as columns), in blocks that fit in the cache."""
        N, D = self.X.shape
        for rows in row_blocks(N, 4 * min(k * D, 128)):
            columns = np.empty((D + 1, len(self.X[rows])))
            np.subtract(self.X[rows].T, self.origin[:, None], out=columns[:-1])
            columns[-1] = 1
            yield rows, columns

    def _fall_from(self, peaks: Vector, whiten: Array) -> Matrix:
        """Return peaks_j − ½‖whiten_j x̃‖²."""
        k, D, _ = whiten.shape
        table = np.empty((k, len(self)))
        for rows, columns in self._blocks(k):
            z = (whiten.reshape(k * D, D + 1) @ columns).reshape(k, D, -1)
            np.einsum("kdn,kdn->kn", z, z, out=table[:, rows])
        table *= -0.5
        table += peaks[:, None]
        return table

    def _weighted_products(self, r: Matrix) -> Array:
        """Return Σ r x̃x̃ᵀ for each component."""
        sums = np.zeros((len(r), len(self.origin) + 1, len(self.origin) + 1))
        for rows, columns in self._blocks(len(r)):
            weighted = (r[:, None, rows] * columns).reshape(-1, columns.shape[1])
            sums += (weighted @ columns.T).reshape(sums.shape)
        return sums


class StoredProducts(Rows):
    """Rows that keep the entries of x̃x̃ᵀ, the Gaussian's sufficient statistics.

    Each sum is then one small matrix product. It pays for a few features and many passes.
    """

    def __init__(self, X: Matrix, origin: Vector) -> None:
        super().__init__(X, origin)
        size = X.shape[1] + 1
        pairs = [(a, b) for a in range(size) for b in range(a, size)]
        self.a, self.b = np.transpose(pairs)
        self.place = np.empty((size, size), int)
        self.place[self.a, self.b] = self.place[self.b, self.a] = range(len(pairs))
        self.halves = np.where(self.a == self.b, -0.5, -1)  # a pair off the diagonal counts twice
        self.products = np.empty((len(pairs), len(X)))
        for rows, columns in self._blocks(1):
            for a, first in enumerate(self.place.diagonal()):
                np.multiply(columns[a], columns[a:], self.products[first : first + size - a, rows])

    def _fall_from(self, peaks: Vector, whiten: Array) -> Matrix:
        coefficients = (whiten.mT @ whiten)[:, self.a, self.b] * self.halves
        coefficients[:, -1] += peaks
        return coefficients @ self.products

    def _weighted_products(self, r: Matrix) -> Array:
        return (r @ self.products.T).take(self.place, axis=1)


def prepare_centred(X: Matrix) -> Rows:
    """Return centred rows ready for many passes. Products that outgrow the cache gain nothing."""
    N, D = X.shape
    if D <= 5 or (D <= 16 and N * D**2 < 4e6):
        return StoredProducts(X, np.zeros(D))
    return Rows(np.asfortranarray(X), np.zeros(D))
