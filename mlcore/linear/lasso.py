"""The lasso: minimize mean (y − Xw − b)² + λ‖w‖₁, exactly, by following its path."""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np

from mlcore.arrays import Array, ArrayLike, Labels, Matrix, Vector
from mlcore.distances import squared_norms
from mlcore.linear.active_set import ActiveSet
from mlcore.linear.factorization import (
    Centred,
    centred_problem,
    compress,
    remove_intercept,
    rough_means,
)
from mlcore.linear.model import LinearModel, check_data, check_lams
from mlcore.splits import make_folds
from mlcore.validation import ConvergenceWarning, check_number, warn

_ZERO, _TINY = np.array(0.0), np.array(1e-150)  # NumPy would convert plain numbers at every knot


class Knot(NamedTuple):
    """A bend in the lasso path: at `lam` a feature enters or leaves, and the weights are `w`."""

    lam: float
    w: Vector
    feature: int | None  # None at the path's end, where λ = 0
    enters: bool


def soft_threshold(z: ArrayLike, threshold: float) -> Array:
    """Move z towards zero by `threshold`, and stop at zero  (eq. 3.2.4)."""
    z = np.asarray(z)
    return z - np.clip(z, -threshold, threshold)


def _root(c: Vector, slope: Vector) -> Vector:
    """Return the fee at which c − fee·slope turns positive as the fee falls; 0 if it never does.

    If rounding has made it positive already, the answer is huge, which means "at once".
    """
    return np.maximum(c, _ZERO) / np.maximum(slope, _TINY)


def follow_path(X: Matrix, y: Vector, N: int) -> Iterator[Knot]:
    """Yield the lasso's knots for centred X and y, as fee = Nλ/2 falls to 0  (eq. 3.2.7)."""
    active, fee = ActiveSet(X, y), np.inf
    while True:
        a, b, p, q = active.segment()  # the weights are a − fee·b, the pulls p + fee·q
        s, side = active.signs, np.sign(p)
        leaves_at = _root(-s * a, -s * b)  # fee = a/b: a weight reaches zero
        enters_at = _root(side * p, 1 - side * q)  # fee = |p + fee·q|: a pull reaches the fee
        when = np.minimum(leaves_at + enters_at, fee)  # each feature has at most one event ahead
        j = int(when.argmax())  # the fee falls, so the largest comes first
        fee = when[j]
        w = active.without_rounding(a - fee * b)
        if fee == 0:
            yield Knot(0.0, w, feature=None, enters=False)
            return
        w[j] = 0  # it is just entering or just leaving
        yield Knot(float(2 * fee / N), w, feature=j, enters=bool(s[j] == 0))
        active.toggle(j, side[j])


def _knots(data: Centred) -> Iterator[Knot]:
    limit = 100 + 50 * min(data.X.shape)
    for count, knot in enumerate(follow_path(data.X, data.y, data.N)):
        yield knot
        if count == limit:
            message = f"The lasso path stopped at lam={knot.lam:.3g}, after {limit} knots."
            warn(message, ConvergenceWarning)
            return


def _weights_at(data: Centred, lams: Vector) -> Matrix:
    """Return the solution at each λ: the path is straight between its knots."""
    order, above, sides = np.argsort(-lams), None, []
    pending = lams[order].tolist()[::-1]
    for knot in _knots(data):
        while pending and pending[-1] >= knot.lam:
            lam = pending.pop()
            share = (lam - knot.lam) / (above.lam - knot.lam) if above else 0.0
            sides.append((share, knot.w, (above or knot).w))
        if not pending:
            break
        above = knot
    sides += [(0.0, knot.w, knot.w)] * len(pending)  # the path stopped short of these
    shares, lower, upper = map(np.array, zip(*sides))
    upper -= lower
    upper *= shares[:, None]
    lower[order] = np.add(lower, upper, out=upper)
    return lower


def lasso_knots(X: ArrayLike, y: ArrayLike) -> list[Knot]:
    """Return every bend of the lasso path, from the λ at which the first feature enters to 0."""
    return list(_knots(centred_problem(*check_data(X, y))))


def lasso_path(X: ArrayLike, y: ArrayLike, lams: ArrayLike) -> Matrix:
    """Return the lasso weights for each λ, one row each.

    The intercept that goes with a row w is mean(y) − mean(X)·w.
    """
    return _weights_at(centred_problem(*check_data(X, y)), check_lams(lams))


class Lasso(LinearModel):
    """Minimize mean (y − Xw − b)² + λ‖w‖₁  (eq. 3.2.1). scikit-learn's `alpha` is λ/2.

    The penalty depends on the features' units, so standardize them first.
    """

    def __init__(self, lam: float = 0.01, fit_intercept: bool = True) -> None:
        self.lam = lam
        self.fit_intercept = fit_intercept

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        lam = check_number("lam", self.lam, at_least=0)
        data = self._centre(X, y)
        return self._keep(data, _weights_at(data, np.array([lam]))[0])


class LassoCV(LinearModel):
    """The lasso with the λ that has the lowest cross-validated squared error.

    `cv` is a number of shuffled folds, a splitter or a list of folds. By default 100 values are
    tried, from the λ that zeroes every weight to a thousandth of it, or lower if the features'
    scales differ. After `fit`, `lam_` is the best of `lams_` by `cv_errors_`.
    """

    def __init__(self, lams: ArrayLike | None = None, cv: Any = 5) -> None:
        self.lams = lams
        self.cv = cv

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        X, y = check_data(X, y, min_samples=2)
        origin, folds = rough_means(X, y), list(make_folds(self.cv, X, y))
        held = [compress(X.take(rows, axis=0), y[rows], origin) for _, rows in folds]
        # When the folds share out the rows, as k folds do, the data need be read only once.
        times_held = np.bincount(np.concatenate([rows for _, rows in folds]), minlength=len(X))
        shared_out = (times_held == 1).all() and all(len(a) + len(b) == len(X) for a, b in folds)

        def problem(parts: list[Matrix], rows: Any, N: int) -> Centred:
            stack = np.vstack(parts) if shared_out else compress(X[rows], y[rows], origin)
            return remove_intercept(stack, N, origin)

        def fold_errors(j: int, train: Labels, rows: Labels) -> Vector:
            part = problem(held[:j] + held[j + 1 :], train, len(train))
            W = _weights_at(part, self.lams_)
            intercepts = part.y_mean - origin[-1] - W @ (part.x_mean - origin[:-1])
            models = np.column_stack([intercepts, W, -np.ones(len(W))])
            return ((held[j] @ models.T) ** 2).sum(axis=0) / len(rows)

        whole = partial(problem, held, slice(None), len(X))  # made twice rather than held
        self.lams_ = _default_lams(whole()) if self.lams is None else check_lams(self.lams)
        self.cv_errors_ = np.mean([fold_errors(j, *fold) for j, fold in enumerate(folds)], axis=0)
        self.lam_, data = float(self.lams_[self.cv_errors_.argmin()]), whole()
        return self._keep(data, _weights_at(data, np.array([self.lam_]))[0])


def _default_lams(data: Centred) -> Vector:
    lengths = np.sqrt(squared_norms(data.X.T))
    largest = 2 * np.abs(data.y @ data.X).max() / data.N
    if largest == 0:
        return np.ones(1)
    units = lengths[lengths > 0].min() / lengths.max()  # small units need small penalties
    return np.geomspace(largest, largest * units / 1000, 100)
