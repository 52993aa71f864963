"""Checks at the door: each returns clean input, or raises an error that names the cause.

Where scikit-learn's estimator checks look for a phrase, the message contains it.
"""

import inspect
import math
import warnings
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np

from mlcore.arrays import Array, ArrayLike, Labels, Matrix, Vector

MAX_MAGNITUDE = 1e100  # of data, so that squares and their sums cannot overflow
MAX_ENTRIES = 2**28  # of an array that can outgrow the data: 2 GB of float64
MAX_CLASSES = 1000  # classifiers hold a number for every row and class


class NotFittedError(ValueError, AttributeError):
    """An estimator was used before `fit`."""


class ConvergenceWarning(UserWarning):
    """A solver stopped short of its optimum."""


class DataConversionWarning(UserWarning):
    """Input was reshaped to the form that the estimator needs."""


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    """Issue a warning that points at the caller's own line, however deep in mlcore it arose."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").startswith("mlcore."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)


def as_floats(values: ArrayLike, name: str, largest: float = math.inf) -> Array:
    """Return `values` as a read-only array of finite float64, copying only if it must."""
    if hasattr(values, "toarray"):
        raise TypeError(f"{name} is sparse, and mlcore needs dense data: pass {name}.toarray().")
    if hasattr(values, "_mask") and np.any(values._mask):
        raise ValueError(f"{name} has masked entries: fill them, or drop their rows.")
    try:
        array = np.asarray(values)
        if array.dtype.kind == "c":
            raise ValueError("Complex data not supported")
        if array.dtype.kind in "OmM" and hasattr(values, "isna"):  # pandas' own marks for a gap
            array = np.where(values.isna(), np.nan, array.astype(object))
        array = array.astype(float, copy=False).view()
    except (TypeError, ValueError) as error:
        raise type(error)(f"{name} must be a regular array of real numbers: {error}") from error
    flat = array.ravel("K")
    if not np.vdot(flat, flat) < largest**2:  # one quick pass clears nearly all data
        if len(gaps := np.argwhere(~np.isfinite(np.atleast_1d(array)))):
            raise ValueError(f"{name} contains NaN or infinity, first at index {gaps[0].tolist()}.")
        if (size := np.abs(flat).max()) > largest:
            raise ValueError(f"{name} is too large: {size:.3g} is over the limit of {largest:g}.")
    array.flags.writeable = False  # so that no algorithm can change the caller's data
    return array


def check_matrix(X: ArrayLike, min_samples: int = 1, name: str = "X") -> Matrix:
    """Return X as an N×D array of finite floats. A flat list is read as one column."""
    is_list = isinstance(X, list | tuple | range)
    X = as_floats(X, name, MAX_MAGNITUDE)
    if X.ndim == 1 and is_list:
        X = X[:, None]
    if X.ndim != 2:
        raise ValueError(
            f"{name} must have one row per sample and one column per feature, but its shape is "
            f"{X.shape}. Reshape your data: x[:, None] is one feature, x[None, :] one sample."
        )
    if len(X) == 0:
        raise ValueError(f"{name} is empty: it has 0 samples.")
    if X.shape[1] == 0:
        raise ValueError(
            f"{name} has 0 feature(s) (shape={X.shape}) while a minimum of 1 is required."
        )
    if len(X) < min_samples:
        raise ValueError(f"{name} has {len(X)} sample(s), but at least {min_samples} are needed.")
    return X


def check_columns(names: list[Any], fitted: list[Any]) -> None:
    """Refuse a frame whose columns are not the ones that `fit` saw, in the same order."""
    if names == fitted:
        return
    given, known = set(names), set(fitted)
    if given == known:
        raise ValueError(
            "X has the columns that fit saw, but in another order. "
            "Pass X[model.feature_names_in_] instead."
        )
    missing, new = [n for n in fitted if n not in given], [n for n in names if n not in known]
    raise ValueError(f"X's columns are not those that fit saw. Missing: {missing}. New: {new}.")


def _one_per_sample(y: ArrayLike | None, n_samples: int | None) -> Array:
    if y is None:
        raise ValueError("This estimator requires y to be passed, but the target y is None.")
    y = np.asarray(y)
    if y.ndim == 2 and y.shape[1] == 1:
        message = "A column-vector y was passed when a 1d array was expected; it was flattened."
        warn(message, DataConversionWarning)
        y = y[:, 0]
    if y.ndim != 1:
        raise ValueError(f"y must hold one value per sample, but its shape is {y.shape}.")
    if n_samples is not None and len(y) != n_samples:
        raise ValueError(f"The lengths differ: there are {n_samples} samples but y has {len(y)}.")
    if len(y) == 0:
        raise ValueError("y is empty: it has 0 samples.")
    return y


def check_targets(y: ArrayLike | None, n_samples: int | None = None) -> Vector:
    """Return regression targets as one finite float per sample."""
    return as_floats(_one_per_sample(y, n_samples), "y", MAX_MAGNITUDE)


def check_labels(y: ArrayLike | None, n_samples: int | None = None) -> Labels:
    """Return one class label per sample: whole numbers, booleans or strings."""
    y = _one_per_sample(y, n_samples)
    if y.dtype.kind == "O":
        is_text = [isinstance(label, str) for label in y]
        if all(is_text):
            return y
        if any(is_text):
            row = is_text.index(False)
            raise ValueError(f"y mixes text labels with {y[row]!r}, first at index {row}.")
        y = np.array(y.tolist())
    if y.dtype.kind in "fcO" and np.any(as_floats(y, "y") % 1):
        raise ValueError("Unknown label type: y is continuous, but a classifier needs classes.")
    return y


def encode_labels(y: ArrayLike | None, n_samples: int | None = None) -> tuple[Labels, Labels]:
    """Return the sorted classes, at least two, and each sample's index into them."""
    classes, index = np.unique(check_labels(y, n_samples), return_inverse=True)
    if len(classes) < 2:
        raise ValueError(f"y holds only one class ({classes[0]}); a classifier needs at least two.")
    if len(classes) > MAX_CLASSES:
        raise ValueError(
            f"y holds {len(classes):,} classes, over the limit of {MAX_CLASSES:,}. "
            "If it is a quantity, use a regressor."
        )
    return classes, index


def check_number(
    name: str,
    value: Any,
    *,
    above: float | None = None,
    at_least: float | None = None,
    below: float | None = None,
    at_most: float | None = None,
) -> float:
    """Return a setting that must be a finite real number within the given limits."""
    if not isinstance(value, Real) or not math.isfinite(value):
        raise ValueError(f"{name} must be a finite number, not {value!r}.")
    number = float(value)
    for words, limit, holds in (
        ("above", above, number.__gt__),
        ("at least", at_least, number.__ge__),
        ("below", below, number.__lt__),
        ("at most", at_most, number.__le__),
    ):
        if limit is not None and not holds(float(limit)):
            raise ValueError(f"{name} must be {words} {limit}, not {value}.")
    return number


def check_integer(name: str, value: Any, *, at_least: int = 1, at_most: int | None = None) -> int:
    """Return a setting that must be a whole number within the given limits."""
    if not isinstance(value, Integral) or isinstance(value, bool):
        raise ValueError(f"{name} must be a whole number, not {value!r}.")
    check_number(name, value, at_least=at_least, at_most=at_most)
    return int(value)


def check_size(what: str, n_rows: int, n_columns: int, limit: int = MAX_ENTRIES) -> None:
    """Refuse to build an array of more than `limit` numbers."""
    if n_rows * n_columns > limit:
        raise ValueError(
            f"{what} would need {n_rows:,}×{n_columns:,} numbers, over the limit of {limit:,}."
        )


def check_choice(name: str, value: Any, options: Collection[Any]) -> None:
    """Refuse a setting that is not one of `options`."""
    if value not in list(options):
        raise ValueError(f"{name} must be one of {list(options)}, not {value!r}.")
