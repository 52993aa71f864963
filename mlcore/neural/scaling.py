"""Standardizing a network's inputs so that a few wild values cannot flatten the others."""

from typing import Self

import numpy as np

from mlcore.arrays import ArrayLike, Matrix, Vector
from mlcore.preprocessing import StandardScaler, rough_quartiles
from mlcore.validation import check_matrix

WILD = 10  # a gap this many times the range of the values before it sets the rest apart


def _bend(values: Vector) -> tuple[float, float] | None:
    """Given sorted distinct values, return the point and slope that bring wild large ones near."""
    spare = len(values) // 10 + 1  # the bulk is the narrowest run that leaves out only this many
    if len(values) < spare + 2:
        return None
    first = int(np.argmin(values[-spare - 1 :] - values[: spare + 1]))
    tail = values[first + len(values) - spare - 1 :]
    ranges = tail[:-1] - values[first]
    is_wild = np.diff(tail) > WILD * ranges
    if not is_wild.any():
        return None
    edge, width = tail[is_wild.argmax()], ranges[is_wild.argmax()]
    return edge + width / 2, width / 2 / (tail[-1] - edge - width / 2)


class InputScaler(StandardScaler):
    """A `StandardScaler` that first pulls in wild values, such as 9999 for "unknown".

    Only a column with a wide gap before its outermost values is changed. It is bent just past its
    ordinary range, so order is kept. `bends_` lists each (column, side, point, slope).
    """

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        X = check_matrix(X)
        super().fit(X)
        self.bends_ = []
        inflated = self.scale_ > 3 * np.diff(rough_quartiles(X), axis=0).min(axis=0)
        for column in np.flatnonzero(inflated):
            values = np.unique(X[:, column])
            for side in (1, -1):
                if bend := _bend(side * values[::side]):
                    self.bends_.append((column, side, *bend))
        return super().fit(self._bent(X)) if self.bends_ else self

    def _bent(self, X: Matrix, undo: bool = False) -> Matrix:
        X = X.copy() if self.bends_ else X
        for column, side, point, slope in self.bends_:
            x, slope = side * X[:, column], 1 / slope if undo else slope
            X[:, column] = side * np.where(x > point, point + slope * (x - point), x)
        return X

    def transform(self, X: ArrayLike) -> Matrix:
        self._check_fitted()
        return super().transform(self._bent(self._check_query(X)) if self.bends_ else X)

    def inverse_transform(self, Z: ArrayLike) -> Matrix:
        return self._bent(super().inverse_transform(Z), undo=True)
