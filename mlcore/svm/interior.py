"""The soft-margin problem of a linear machine, solved by an interior-point method."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mlcore.arrays import Matrix, Vector
from mlcore.preprocessing import rough_quartiles
from mlcore.svm.newton import newton_system


def head_room_for(A: Matrix) -> float:
    """Return slack to start with, if a wild value may give its row a margin far beyond the rest."""
    typical = np.abs(rough_quartiles(A)).max(axis=0)
    largest = np.maximum(A.max(axis=0), -A.min(axis=0))
    excess = (largest[typical > 0] / typical[typical > 0]).max(initial=0)
    return float(excess) if excess > 1e3 else 0.0


class Point(NamedTuple):
    """θ = (w, b), with a row each for the surplus s and slack ξ, and for their multipliers."""

    theta: Vector
    slack: Matrix
    multiplier: Matrix  # α and C − α


def interior_point(A: Matrix, C: float, tol: float, start: Point) -> Iterator[tuple[Point, float]]:
    """Yield points on the way to the soft margin (eq. 5.3.5), each with its relative gap.

    Row n of A is yₙ(xₙ, 1), and the surplus is s = Aθ + ξ − 1. Each step is Newton's on the KKT
    conditions, with every product of a variable and its multiplier aimed at a small positive number
    instead of zero (Mehrotra's method).
    """
    (N, P), (theta, slack, multiplier), factorize = A.shape, start, newton_system(A)
    is_weight, signs = np.ones(P), np.ones((2, N))
    is_weight[-1], signs[1] = 0, -1
    while True:
        shortfall, products, w = 1.0 - A.dot(theta), slack * multiplier, is_weight * theta
        residual, gap = multiplier[0].dot(A) - w, float(np.vdot(slack, multiplier))
        objective = float(w.dot(w)) / 2 + C * float(shortfall.dot(shortfall > 0))
        unmet = float(abs(theta).dot(abs(residual)))
        relative_gap = (gap + unmet) / objective
        yield Point(theta, slack, multiplier), relative_gap
        ratio, per_multiplier = slack / multiplier, signs / multiplier
        solve = factorize(ratio[0] + ratio[1])

        # First aim at zero, to see how far the gap could shrink. u and v are the relative changes
        # in the multipliers and the slacks.
        step, change = solve(shortfall, residual)
        u = per_multiplier * change
        t = 1 / max(1, 1 + u.item(u.argmax()), -u.item(u.argmin()))
        moved, v = products * u, -1.0 - u
        shrink = 1 - t + t * t * float(np.vdot(moved, v)) / gap
        # A gap far below the tolerance, or below what is unmet, would only add rounding error.
        least = max(tol * objective, min(gap, unmet)) / 10
        aim = max(shrink**3 * gap, least) / (2 * N) - t * moved * v
        push = aim * per_multiplier
        step, change = solve(shortfall + push[0] + push[1], residual)
        u = per_multiplier * change
        v = aim / products - 1.0 - u
        inside = 1 - min(max(relative_gap, 1e-4), 0.01)  # never touch the boundary
        t = inside / max(1, -u.item(u.argmin()), -v.item(v.argmin()))
        theta = theta + t * step
        slack, multiplier = slack * (1.0 + t * v), multiplier * (1.0 + t * u)


def soft_margin(
    A: Matrix, C: float, tol: float, max_iter: int, head_room: float, shrink: bool = True
) -> tuple[Vector, Vector, int, float]:
    """Return θ, α, the number of steps and the gap.

    Rows far outside the margin are set aside along the way. If one should end up inside it after
    all, the problem is solved again with every row.
    """
    (N, P), kept, part = A.shape, np.arange(len(A)), A
    slack = np.repeat([[head_room + 1], [head_room + 2]], N, axis=1)
    steps = interior_point(A, C, tol, Point(np.zeros(P), slack, np.full((2, N), C / 2)))
    for n_iter in range(1, max_iter + 1):
        (theta, slack, multiplier), gap = next(steps)
        if gap <= tol or n_iter == max_iter:
            break
        if shrink and n_iter > 3 and len(part) > max(10 * P, 20_000 / P) and not head_room:
            near = np.flatnonzero(part @ theta < 2)
            if len(near) < len(part) / 2 and abs(part[near, -1].sum()) < len(near):  # both classes
                kept, part = kept[near], part.T.take(near, axis=1).T
                point = Point(theta, slack.take(near, axis=1), multiplier.take(near, axis=1))
                next(steps := interior_point(part, C, tol, point))
    surplus, alpha = A @ theta - 1, np.zeros(N)
    if part is not A and (gap > tol or np.delete(surplus, kept).min() < 0):
        return soft_margin(A, C, tol, max_iter, head_room, shrink=False)
    alpha[kept] = multiplier[0]  # the method stays strictly inside, so move α onto its bounds
    alpha[surplus > 1e-3], alpha[surplus < -1e-3] = 0, C
    return theta, alpha, n_iter, gap
