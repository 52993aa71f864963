"""The penalized cross-entropy of a linear model, and how it is minimized."""

from collections.abc import Callable, Iterator
from itertools import islice, product
from typing import Any, NamedTuple

import numpy as np
import scipy

from mlcore.arrays import Matrix, Vector
from mlcore.distances import BLOCK_ENTRIES, row_blocks
from mlcore.kernels import row_coordinates, safe_cholesky
from mlcore.losses import (
    softmax,
    softmax_cross_entropy,
)
from mlcore.optimizers import Objective
from mlcore.preprocessing import rough_quartiles
from mlcore.validation import (
    MAX_ENTRIES,
    check_size,
)

NEWTON_WORK = 1e6  # samples × parameters²; beyond it, L-BFGS's many cheap steps are faster
MAX_WHITENED = 600  # features; beyond it, decorrelating them costs more than it saves
MAX_HESSIAN = 3000  # parameters for Newton's method, which lam = 0 needs


def _tiny_cross_entropy(logits: Matrix, targets: Matrix) -> tuple[float, Matrix]:
    """Return what `softmax_cross_entropy` does, keeping the digits of 1 − q when q is nearly 1."""
    z = logits - logits.max(axis=1, keepdims=True)
    rivals = np.exp(z).sum(axis=1, where=z < 0) + ((z == 0).sum(axis=1) - 1)
    log_q = z - np.log1p(rivals)[:, None]
    error = np.where(targets == 1, np.expm1(log_q), np.exp(log_q) - targets)
    return -float(np.sum(targets * log_q)) / len(z), error / len(z)


def _cross_entropy(logits: Matrix, targets: Matrix, lam: float) -> tuple[float, Matrix]:
    loss, error = softmax_cross_entropy(logits, targets)
    return _tiny_cross_entropy(logits, targets) if loss < 1e-4 and lam > 0 else (loss, error)


def _contrasts(c: int) -> Matrix:
    return np.array([[-0.5], [0.5]]) if c == 2 else scipy.linalg.helmert(c).T


class SoftmaxRisk(NamedTuple):
    """Mean cross-entropy + λ‖W‖² (eq. 5.1.7), in coordinates θ that make it easy to minimize.

    Adding one number to all c logits changes no probability, so θ has only c − 1 rows, which
    `contrasts` turns into c logits. The weights and intercepts are `basis` times those rows.
    """

    Z: Matrix  # N×r: the features and a constant, whitened
    targets: Matrix  # N×c
    contrasts: Matrix  # c×(c − 1)
    basis: Any  # D×r, dense or sparse: the part that the penalty sees
    lam: float

    def logits(self, theta: Vector) -> Matrix:
        """Return the N×c logits, stored by columns so that sums over classes are fast."""
        return np.dot(self.contrasts, theta.reshape(-1, self.Z.shape[1]) @ self.Z.T).T

    def __call__(self, theta: Vector) -> tuple[float, Vector]:
        loss, error = _cross_entropy(self.logits(theta), self.targets, self.lam)
        W = self.basis @ theta.reshape(-1, self.Z.shape[1]).T
        gradient = self.contrasts.T @ error.T @ self.Z + 2 * self.lam * (self.basis.T @ W).T
        return loss + self.lam * float(np.vdot(W, W)), gradient.ravel()

    def hessian(self, theta: Vector) -> Matrix:
        """Return the matrix of second derivatives."""
        (N, r), m = self.Z.shape, self.contrasts.shape[1]
        q = softmax(self.logits(theta)).T
        deviation = self.contrasts.T[:, :, None] - (self.contrasts.T @ q)[:, None]
        penalty = 2 * self.lam * (self.basis.T @ self.basis)
        H = np.empty((m, r, m, r))
        for a, b in product(range(m), repeat=2):
            if a <= b:
                weight = (q * deviation[a] * deviation[b]).sum(axis=0) / N
                H[a, :, b] = H[b, :, a] = (self.Z.T * weight) @ self.Z + (a == b) * penalty
        return H.reshape(m * r, m * r)


def newton(risk: SoftmaxRisk, theta: Vector) -> Iterator[tuple[Vector, Vector, float]]:
    """Yield θ, the Newton step −H⁻¹∇R, and twice the share of R that the step should remove."""
    value, gradient = risk(theta)
    while value > 0:
        _, step, singular = scipy.linalg.lapack.dposv(risk.hessian(theta), -gradient)
        if singular:
            return
        gain = -gradient @ step
        yield theta, step, gain / value
        for length in 0.5 ** np.arange(40):  # far from the optimum, a whole step can overshoot
            new_value, gradient = risk(theta + length * step)
            if new_value < value - 1e-4 * length * gain:
                break
        else:
            return
        theta, value = theta + length * step, new_value


def _whiten(Z: Matrix, lam: float, rotate: bool = True) -> tuple[Matrix, Any]:
    """Overwrite Z with ZT, for a T that makes the risk about equally curved in all directions.

    Returns ZT and T. The last column of Z is the intercept's, and carries no penalty.
    """
    N, D = Z.shape
    ridge = np.append(np.full(D - 1, 40 * lam), 0)  # 2λ over a typical q(1 − q) of 0.05
    scale = np.sqrt(np.einsum("nd,nd->d", Z, Z) / N + ridge)
    scale[scale == 0] = np.inf  # a constant feature gets no weight
    if (D > MAX_WHITENED or not rotate) and lam > 0:
        Z /= scale
        return Z, scipy.sparse.diags_array(1 / scale, format="csr")
    curvature = (Z.T @ Z / N + np.diag(ridge)) / np.outer(scale, scale)
    like_units = scale[scale < np.inf].max() < 1e4 * scale.min()
    if like_units and (R := safe_cholesky(curvature, max_condition=1e7)) is not None:
        T = scipy.linalg.lapack.dtrtri(R)[0] / scale[:, None]
        return scipy.linalg.blas.dtrmm(1.0, T, Z.T, trans_a=True, overwrite_b=True).T, T
    variances, V = np.linalg.eigh(curvature)
    if variances[0] < 1e-8:  # squaring Z has cost too many digits, so factorize Z itself
        stacked = np.vstack([Z / np.sqrt(N), np.diag(np.sqrt(ridge))]) / scale
        _, s, Vt = np.linalg.svd(stacked, full_matrices=False)
        variances, V = s[s > 1e-13] ** 2, Vt[s > 1e-13].T
    T = V / np.sqrt(variances) / scale[:, None]
    for rows in row_blocks(N, D):
        Z[rows, : T.shape[1]] = Z[rows] @ T
    return Z[:, : T.shape[1]], T


def _separable(risk: SoftmaxRisk) -> bool:
    """Is there a direction that lowers no sample's own logit against a rival's, and raises one?"""
    sample, own = np.nonzero(risk.targets)
    lead = risk.contrasts[own, None] - risk.contrasts
    check_size("With lam=0, the test for separable classes", lead.size, risk.Z.shape[1])
    A = np.einsum("nka,nd->nkad", lead, risk.Z[sample]).reshape(len(own) * lead.shape[1], -1)
    best = scipy.optimize.linprog(-A.sum(axis=0), -A, np.zeros(len(A)), bounds=(-1, 1))
    return bool(best.success and -best.fun > 1e-6)


def _lbfgs(
    risk: Objective | SoftmaxRisk, theta: Vector, tol: float, max_iter: int
) -> tuple[Vector, int, bool]:
    def log_risk(theta: Vector) -> tuple[float, Vector]:  # makes the tolerance relative
        value, gradient = risk(theta)
        return np.log(value), gradient / value

    options = {"gtol": tol, "ftol": 0, "maxiter": max_iter, "maxfun": 20 * max_iter}
    result = scipy.optimize.minimize(log_risk, theta, jac=True, method="L-BFGS-B", options=options)
    return result.x, result.nit, np.abs(result.jac).max() <= tol


def _minimize(
    risk: SoftmaxRisk, tol: float, max_iter: int, stiff: bool
) -> tuple[Vector, int, bool]:
    """Return the minimizer, the number of steps, and whether they converged."""
    theta = np.zeros(risk.contrasts.shape[1] * risk.Z.shape[1])
    n_iter, converged, step = 0, False, theta
    if len(theta) > MAX_HESSIAN or risk.targets.size * len(risk.contrasts) > MAX_ENTRIES:
        return _lbfgs(risk, theta, tol, max_iter)
    if risk.lam > 0 and not stiff and len(risk.Z) * len(theta) ** 2 > NEWTON_WORK:
        # Try cheap steps first, for about as long as Newton's method would take.
        theta, n_iter, converged = _lbfgs(risk, theta, tol, min(max_iter, 30 + len(theta)))
        if converged:
            return theta, n_iter, converged
    for point, step, gain in islice(newton(risk, theta), max_iter - n_iter):
        n_iter, converged = n_iter + 1, gain <= tol**2
        theta = point + step if converged else point
        if converged:
            break
    # A Newton step that moves no logit far proves the optimum finite, and spares the search.
    in_doubt = risk.lam == 0 and not (converged and np.abs(risk.logits(step)).max() < 0.1)
    if in_doubt and _separable(risk):
        raise ValueError(
            "The classes are separable, wholly or in part, so larger weights always fit better and "
            "no best fit exists. Set lam above zero."
        )
    return theta, n_iter, converged


class Solution(NamedTuple):
    """A fit, and how far the solver got."""

    W: Matrix
    b: Vector
    n_iter: int
    converged: bool


def _solve(
    X: Matrix, targets: Matrix, lam: float, tol: float, max_iter: int, rotate: bool = True
) -> Solution:
    """Change to coordinates that suit the solver, minimize there, and change back.

    Rotating the features removes their correlations. But where the fit ignores a wild row, or
    separates the classes by a column in huge units, it mixes curvatures too unequal to add.
    """
    (N, D), c = X.shape, targets.shape[1]
    lower, middle, upper = rough_quartiles(X)
    Z, span, spanned = np.ones((N, D + 1)), None, None
    np.subtract(X, middle, out=Z[:, :D])
    squares = np.einsum("nd,nd->d", Z, Z)[:D] / N
    wild = bool(np.any((upper > lower) & (squares > 1e6 * (upper - lower) ** 2)))
    if D > N and 0 < lam < 1e-9 * squares.max():  # all but singular: W is in the rows' span
        span = scipy.linalg.qr((X[1:] - X[0]).T, mode="economic", pivoting=True)[0]
        Z = np.column_stack([Z[:, :D] @ span, np.ones(N)])
    elif min(D, MAX_WHITENED) > N and lam > 0 and rotate and not wild:  # N coordinates suffice
        spanned = row_coordinates(Z[:, :D])
        Z = Z if spanned is None else np.column_stack([spanned[0], np.ones(N)])
    shift = np.zeros(Z.shape[1]) if wild else np.append(Z[:256, :-1].mean(axis=0), 0)
    Z -= shift
    Z, T = _whiten(Z, lam, rotate and not wild)
    contrasts = _contrasts(c)
    risk = SoftmaxRisk(Z, targets, contrasts, T[:-1], lam)
    # A wild row's curvature hides the slope that the other rows give, until the very end.
    stiff = wild or span is not None
    theta, n_iter, converged = _minimize(risk, tol / 100 if stiff else tol, max_iter, stiff)
    W = (T @ theta.reshape(c - 1, -1).T).T
    W = W if c == 2 else contrasts @ W
    weights = W[:, :-1] if span is None else W[:, :-1] @ span.T
    weights = weights if spanned is None else spanned[1](weights)
    return Solution(weights, W[:, -1] - W @ shift - weights @ middle, n_iter, converged)


def _flattener(X: Matrix, mean: Vector, scale: Vector, ridge: float) -> Callable[[Matrix], Matrix]:
    """Return a symmetric map that whitens (X − mean)/scale, or only its widest directions."""
    sample = X[:: 1 + X.size // 2**15]
    if len(sample) > 2 * X.shape[1]:
        _, s, Vt = np.linalg.svd((sample - mean) / scale, full_matrices=False)
        variances = s**2 / len(sample)
    else:  # too short to trust: a product with the covariance turns a few rows to those directions
        W = np.linalg.qr(((X[:: 1 + len(X) // 16] - mean) / scale).T)[0].T / scale
        scores = W @ X.T - (W @ mean)[:, None]
        _, variances, Vt = np.linalg.svd(scores @ X / scale / len(X), full_matrices=False)
    spread = np.sqrt(variances + ridge)
    shrink = spread[-1] / spread - 1
    return lambda W: (W + W @ Vt.T * shrink @ Vt) / spread[-1]


def _solve_uncopied(
    X: Matrix, targets: Matrix, lam: float, tol: float, max_iter: int
) -> Solution | None:
    """Try L-BFGS on a large X as it stands, roughly whitening the weights instead.

    Returns None if offsets or units could cost digits, or it needs the better steps of `_solve`.
    """
    (N, D), c = X.shape, targets.shape[1]
    if X.size < BLOCK_ENTRIES or N < 200:
        return None
    if (squares := np.einsum("nd,nd->d", X, X) / N).max() >= 1e5 * lam:
        return None
    mean, contrasts = np.ones(N) @ X / N, _contrasts(c)
    scale = np.sqrt(squares - mean**2 + 40 * lam)
    if D > N:  # W lies in the span of the rows, and only a common scale keeps the steps there
        scale[:] = np.sqrt(np.mean(scale**2))
    flatten = _flattener(X, mean, scale, np.median(40 * lam / scale**2))

    def weights(theta: Vector) -> tuple[Matrix, Vector]:
        rows = theta.reshape(c - 1, D + 1)
        W = flatten(rows[:, :-1]) / scale
        return W, rows[:, -1] - W @ mean

    def risk(theta: Vector) -> tuple[float, Vector]:
        W, b = weights(theta)
        value, dW, db = lam * float(np.vdot(W, W)), 2 * lam * W, np.zeros(c - 1)
        for rows in row_blocks(N, max(min(D, 256), 8 * c)):
            logits = np.dot(contrasts, W @ X[rows].T + b[:, None]).T
            loss, error = _cross_entropy(logits, targets[rows], lam)
            share = len(logits) / N
            error = share * contrasts.T @ error.T
            value, dW, db = value + share * loss, dW + error @ X[rows], db + error.sum(axis=1)
        return value, np.column_stack([flatten((dW - np.outer(db, mean)) / scale), db]).ravel()

    theta, n_iter, converged = _lbfgs(risk, np.zeros((c - 1) * (D + 1)), tol, min(max_iter, 150))
    W, b = weights(theta)
    W, b = (W, b) if c == 2 else (contrasts @ W, contrasts @ b)
    return Solution(W, b, n_iter, converged) if converged else None


def solve_softmax(X: Matrix, targets: Matrix, lam: float, tol: float, max_iter: int) -> Solution:
    """Return the weights and intercepts that minimize the penalized cross-entropy (eq. 5.1.7)."""
    problem = X, targets, lam, tol, max_iter
    fit = _solve_uncopied(*problem) or _solve(*problem)
    if not fit.converged and fit.n_iter < max_iter:  # rounding stopped it
        second = _solve(*problem, rotate=False)
        fit = second if second.converged else fit
    return fit
