"""The data sets of the estimator benchmark. A name such as "tall 300×10" is also the recipe."""

import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from mlcore import datasets
from mlcore.arrays import Array, Matrix

REAL = {
    "iris": datasets.load_iris,
    "diabetes": datasets.load_diabetes,
    "cancer": datasets.load_breast_cancer,
    "digits": datasets.load_digits,
}


class Data(NamedTuple):
    """Rows to fit, and as many to ask about: fresh draws or, for real data, the same rows."""

    X: Matrix
    y: Array
    X_new: Matrix
    y_new: Array


def _target(X: Matrix, rng: np.random.Generator) -> Array:
    """A noisy sum of the first ten columns."""
    signal = X[:, :10] @ rng.normal(size=min(X.shape[1], 10))
    return signal / signal.std() + 0.5 * rng.normal(size=len(X))


def _correlated(N: int, D: int, rng: np.random.Generator) -> tuple[Matrix, Array]:
    """Five factors explain half of each column's variance."""
    X = rng.normal(size=(N, D)) + rng.normal(size=(N, 5)) @ rng.normal(size=(5, D)) / 5**0.5
    return X / 2**0.5, _target(X, rng)


def _binary(N: int, D: int, rng: np.random.Generator) -> tuple[Matrix, Array]:
    """Columns of zeros and ones, so that many distances tie."""
    X, y = _correlated(N, D, rng)
    return (X > 0.5).astype(float), y


def _decaying(N: int, D: int, rng: np.random.Generator) -> tuple[Matrix, Array]:
    """Variances that fall off as a power, as those of images do."""
    rotation = np.linalg.qr(rng.normal(size=(D, D)))[0]
    X = rng.normal(size=(N, D)) / np.arange(1, D + 1) ** 0.8 @ rotation
    X /= X.std(axis=0)
    return X, _target(X, rng)


def _blobs(N: int, D: int, rng: np.random.Generator) -> tuple[Matrix, Array]:
    """Five round clouds that overlap about equally in any dimension."""
    y = rng.integers(5, size=N)
    return rng.normal(size=(N, D)) + (rng.normal(size=(5, D)) * 3 / D**0.5)[y], y


def _mixed(N: int, D: int, rng: np.random.Generator) -> tuple[Matrix, Array]:
    """Mixtures of D heavy-tailed sources."""
    return rng.laplace(size=(N, D)) @ rng.normal(size=(D, D)), np.zeros(N)


def _moons(N: int, D: int, rng: np.random.Generator) -> tuple[Matrix, Array]:
    return datasets.make_moons(N, 0.2, rng)


RECIPES = {
    "tall": _correlated,
    "wide": _correlated,
    "broad": _correlated,
    "binary": _binary,
    "decaying": _decaying,
    "blobs": _blobs,
    "mixed": _mixed,
    "moons": _moons,
}


def parse(name: str) -> tuple[str, int, int]:
    """Return the recipe, rows and columns of a name such as "tall 300×10" or "tall 300x10"."""
    if not (found := re.fullmatch(rf"({'|'.join(RECIPES)}) (\d+)[×x](\d+)", name)):
        raise ValueError(f'{name!r} is not like "tall 300x10". The recipes are {list(RECIPES)}.')
    return found[1], int(found[2]), int(found[3])


@lru_cache(maxsize=4)
def load(name: str, seed: int) -> Data:
    """Return the named data. Real features are standardized, as the book advises."""
    if name == "speech":
        X = datasets.load_speech()[0] @ np.array([[1, 0.7], [0.6, 1]])
        return Data(X, np.zeros(len(X)), X, np.zeros(len(X)))
    if name in REAL:
        X, y, _ = REAL[name]()
        X = X / 16 if name == "digits" else (X - X.mean(axis=0)) / X.std(axis=0)
        y = (y - y.mean()) / y.std() if name == "diabetes" else np.unique_inverse(y)[1]
        return Data(np.ascontiguousarray(X), y, np.ascontiguousarray(X), y)
    recipe, N, D = parse(name)
    # A stream of its own: a random projection seeded alike would draw the data's very rows.
    X, y = RECIPES[recipe](2 * N, D, np.random.default_rng([seed, 1]))
    return Data(X[:N], y[:N], X[N:], y[N:])


def as_classes(data: Data) -> Data:
    """Turn a numeric target into two classes, by its sign."""
    if data.y.dtype.kind != "f":
        return data
    return data._replace(y=(data.y > 0).astype(int), y_new=(data.y_new > 0).astype(int))


def partly_labelled(data: Data) -> Data:
    """Hide the labels of nine training rows in ten."""
    data = as_classes(data)
    return data._replace(y=np.where(np.arange(len(data.y)) % 20 < 2, data.y, -1))
