"""For each estimator, a check that a fit is right, which shares no code with the estimator.

Each takes the fitted model, its training data and some queries. It tests the optimality conditions
of the objective, or compares with the plain formula. Tolerances are relative to each column's own
size, so a column in small units cannot hide behind one in large units.
"""

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from scipy import optimize, special, stats
from scipy.spatial.distance import cdist, pdist
from sklearn import manifold, preprocessing

from mlcore.model_selection.tuners import Tuner
from mlcore.semi_supervised import neighbor_graph


def centred(X, Q=None):
    """Return Q, or X itself, less the means of X, without losing digits to an offset."""
    return ((X if Q is None else Q) - X[0]) - (X - X[0]).mean(axis=0)


def with_ones(X):
    """Return [X, 1], measured from the medians so that one wild value cannot set the scale."""
    return np.column_stack([X - np.median(X, axis=0), np.ones(len(X))])


def squared(A, B):
    return cdist(A, B, "sqeuclidean")


def assert_close(found, expected, share=1e-5):
    """Each row agrees to a share of its own size, or of the typical row's if that is larger."""
    assert_allclose(found, expected, share, share * (np.median(np.abs(expected)) or 1), False)


def varying(X, w):
    """Return which columns vary, having checked that the others' weights are only rounding."""
    varies = np.ptp(X, axis=0) > 0
    assert np.all(np.abs(w[~varies]) < 1e-12)
    return varies


def is_linear(predict, w, X, Q):
    assert_close(predict(Q), predict(X[:1]) + (Q - X[0]) @ w)


def least_squares(X, y, predicted, w, l2=0.0, l1=0.0):
    X, r, size = centred(X), y - predicted, np.std(y) or 1
    pull = 2 * X.T @ r / len(X) - 2 * l2 * w
    excess = np.where(w != 0, np.abs(pull - l1 * np.sign(w)), np.abs(pull) - l1)
    assert np.all(excess <= 1e-5 * size * X.std(axis=0), where=varying(X, w))
    assert abs(r.mean()) <= 1e-5 * size


def ridge(model, X, y, Q):
    lam = getattr(model, "lam_", getattr(model, "lam", 0))
    penalty = "l1" if "Lasso" in type(model).__name__ else "l2"
    least_squares(X, y, model.predict(X), model.coef_, **{penalty: lam})
    is_linear(model.predict, model.coef_, X, Q)


def polynomial(model, X, y, Q):
    powers = preprocessing.PolynomialFeatures(model.degree, include_bias=False).fit(X)
    P, R = (powers.transform((A - model.middle_) / model.radius_) for A in (X, Q))
    least_squares(P, y, model.predict(X), model.coef_, model.lam)
    assert_close(model.predict(Q), R @ model.coef_ + model.intercept_)


def bayesian(model, X, y, Q):
    lam = model.noise_variance_ / (len(X) * model.prior_variance_)
    least_squares(X, y, model.predict(X), model.coef_, lam)
    is_linear(model.predict, model.coef_, X, Q)


def gaussian_process(model, X, y, Q):
    Z, R = (centred(X, A) / model.length_scale_ for A in (X, Q))
    K, k = (model.prior_variance_ * np.exp(-squared(A, Z) / 2) for A in (Z, R))
    weights = np.linalg.solve(K + model.noise_variance_ * np.eye(len(X)), k.T).T
    mean, deviation = model.predict(Q, return_std=True)
    assert_allclose(mean - y.mean(), weights @ (y - y.mean()), atol=1e-5 * y.std() + 1e-15)
    variance = model.prior_variance_ - np.sum(weights * k, axis=1)
    assert_allclose(deviation**2, variance, atol=1e-6 * model.prior_variance_)


def logistic(model, X, y, Q):
    sign = np.where(y == model.classes_[1], 1, -1)
    error = sign * special.expit(-sign * model.decision_function(X)) / len(X)
    A, w = with_ones(X), np.append(model.coef_, 0)
    balanced = np.abs(error @ A - 2 * model.lam * w) <= 1e-3 * np.abs(error) @ np.abs(A)
    assert balanced[-1] and balanced[:-1][varying(X, w[:-1])].all()
    is_linear(model.decision_function, model.coef_[0], X, Q)
    assert_close(model.predict_proba(Q)[:, 1], special.expit(model.decision_function(Q)))


def linear_machine(model, X, y, Q):
    """Some multipliers that fit the margins must give w = Σ yαx and Σ yα = 0."""
    sign = np.where(y == model.classes_[1], 1, -1)
    margin, w = sign * model.decision_function(X), np.append(model.coef_, 0)
    A = sign[:, None] * with_ones(X)
    size = np.sort(np.abs(A), axis=0)[-2]
    size[size == 0] = 1
    reach = 0.01 + 1e-8 * np.abs(A / size).max(axis=1)  # a wild row's margin magnifies any error
    inside, on = margin < 0.99, (margin >= 0.99) & (margin <= 1 + reach)
    alpha = model.C if inside.any() else min(model.C, w @ w)  # no multiplier is larger
    size *= alpha
    rest = (w - model.C * A[inside].sum(axis=0)) / size
    if on.any():
        rest = optimize.lsq_linear((alpha * A[on] / size).T, rest, (0, 1.01), "bvls").fun
    assert np.abs(rest).max() < 1e-3
    is_linear(model.decision_function, model.coef_[0], X, Q)


def kernel_machine(model, X, y, Q):
    sign, beta = np.where(y == model.classes_[1], 1, -1), np.zeros(len(X))
    beta[model.support_] = model.dual_coef_[0]
    alpha, margin = sign * beta, sign * model.decision_function(X)
    assert 0 <= alpha.min() <= alpha.max() <= model.C and abs(beta.sum()) < 1e-3 * alpha.max()
    assert np.all(margin[alpha < model.C] > 0.99) and np.all(margin[alpha > 0] < 1.01)
    if model.kernel == "linear":
        return linear_machine(model, X, y, Q)
    k = np.exp(-squared(Q, X) / (centred(X).var(axis=0).sum() or 1))
    return assert_close(model.decision_function(Q), k @ beta + model.intercept_)


def neighbours(model, X, y, Q):
    index, distance = model.neighbors(Q), squared(Q, X)
    nearest = np.sort(np.take_along_axis(distance, index, 1))
    assert_allclose(nearest, np.sort(distance)[:, : model.n_neighbors], rtol=1e-9)
    mean = model.predict_proba(Q)[:, 1] if hasattr(model, "classes_") else model.predict(Q)
    assert_allclose(mean, y[index].mean(axis=1))


def propagation(model, X, y, Q):
    if model.kernel == "knn":
        W = neighbor_graph(X, model.n_neighbors).toarray()
        W /= W.sum(axis=1, keepdims=True)
    else:
        W = special.softmax(-model.gamma_ * squared(X, X) - np.diag([np.inf] * len(X)), axis=1)
        weights = special.softmax(-model.gamma_ * squared(Q, X), axis=1)
        assert_allclose(model.predict_proba(Q), weights @ model.label_distributions_, atol=1e-5)
    F = model.label_distributions_
    assert_allclose(F[y == -1], (W @ F)[y == -1], atol=1e-5)
    assert_array_equal(model.transduction_[y != -1], y[y != -1])
    assert_allclose(model.predict_proba(Q).sum(axis=1), 1)


def pseudo_labeller(model, X, y, Q):
    assert_array_equal(model.transduction_[y != -1], y[y != -1])
    views = (np.array_split(A, len(model.estimators_), axis=1) for A in (X[model.labelled_], Q))
    for inner, view, query in zip(model.estimators_, *views):
        logistic(inner, view, model.transduction_[model.labelled_], query)


def network(model, X, y, Q):
    """No optimum can be certified, so it must have learnt what there is to learn."""
    guess = np.full(len(y), np.median(y))
    assert np.mean((model.predict(X) - y) ** 2) <= (
        0.2 if np.ptp(X, axis=0).any() else 2
    ) * np.mean((guess - y) ** 2)
    assert np.isfinite(model.predict(Q)).all()


def autoencoder(model, X, y, Q):
    """It must lose little more than the best linear code of its size."""
    variances = np.linalg.svd(centred(X), compute_uv=False) ** 2
    lost = np.sum((model.inverse_transform(model.transform(X)) - X) ** 2)
    assert lost <= variances[model.n_components :].sum() + 0.02 * variances.sum()


def k_means(model, X, y, Q):
    centres = model.cluster_centers_
    assert_array_equal(model.predict(Q), squared(Q, centres).argmin(axis=1))
    assert_array_equal(model.labels_, squared(X, centres).argmin(axis=1))
    rounding = np.finfo(float).eps * (len(X) * np.ptp(X, axis=0).max() + 4 * np.abs(X).max())
    for k, centre in enumerate(centres):
        assert np.linalg.norm((X[model.labels_ == k] - centre).mean(axis=0)) <= rounding


def mixture(model, X, y, Q):
    unit = np.where(np.ptp(X, axis=0) > 0, centred(X).std(axis=0), 1)
    terms = [
        np.log(weight / unit.prod())
        + stats.multivariate_normal.logpdf((Q - mean) / unit, cov=S / np.outer(unit, unit))
        for weight, mean, S in zip(model.weights_, model.means_, model.covariances_)
    ]
    assert_close(model.score_samples(Q), special.logsumexp(terms, axis=0))
    r = model.predict_proba(X)  # one more step of EM must change nothing
    assert_allclose(r.mean(axis=0), model.weights_, atol=1e-3)
    assert_allclose(
        (r / r.sum(0)).T @ centred(X) / unit, centred(X, model.means_) / unit, atol=1e-2
    )


def kernel_density(model, X, y, Q):
    if model.bandwidth == "scott":
        rule = centred(X).std(axis=0, ddof=1) * len(X) ** (-1 / (X.shape[1] + 4))
        assert_allclose(model.bandwidth_, rule)
    bumps = stats.norm.logpdf(Q[:, None] - X, scale=model.bandwidth_).sum(axis=2)
    assert_close(model.score_samples(Q), special.logsumexp(bumps, axis=1) - np.log(len(X)), 1e-8)


def histogram(model, X, y, Q):
    own, asked = ((A - X.min(axis=0)) // model.bin_width_ for A in (X, Q))
    share = (asked[:, None] == own).all(axis=2).mean(axis=1)
    assert_allclose(np.exp(model.score_samples(Q) + np.log(model.bin_width_).sum()), share)


def pca(model, X, y, Q):
    """Orthonormal axes whose scores are uncorrelated, and in falling order, are the principal."""
    V, Z, k = model.components_, model.transform(X), model.rank_
    assert_allclose(V @ V.T, np.eye(len(V)), atol=1e-9)
    assert k == np.linalg.matrix_rank(centred(X) / (np.ptp(X, axis=0) + 1e-300))
    white = Z[:, :k] / np.sqrt(model.explained_variance_[:k])
    assert_allclose(white.T @ white / (len(X) - 1), np.eye(k), atol=1e-5)
    assert np.all(np.diff(model.explained_variance_[:k]) <= 0)
    assert_close(model.transform(Q)[:, :k], centred(X, Q) @ V[:k].T)


def ica(model, X, y, Q):
    S = model.transform(X)
    assert_allclose(S.T @ S / len(X), np.eye(S.shape[1]), atol=0.3)  # Infomax is not exactly white
    assert_allclose(S.std(axis=0), 1, atol=1e-5)
    assert np.all(np.abs(model.inverse_transform(S) - X) <= 1e-5 * X.std(axis=0))
    assert_close(model.transform(Q), centred(X, Q) @ model.components_.T)


def projection(model, X, y, Q):
    assert_close(model.transform(Q), Q @ model.components_.T)
    if model.n_components == "auto":
        assert_allclose(pdist(model.transform(X)) ** 2, pdist(X) ** 2, rtol=model.eps)


def tsne(model, X, y, Q):
    least = 0.9 if X.shape[1] < len(X) else 0.7  # a map cannot be faithful to many dimensions
    distances = cdist(X, X)
    assert manifold.trustworthiness(distances, model.embedding_, metric="precomputed") > least


def scaler(model, X, y, Q):
    deviation = centred(X).std(axis=0)
    assert_close(model.transform(Q), centred(X, Q) / np.where(deviation > 0, deviation, 1))


def input_scaler(model, X, y, Q):
    """Each column keeps its order, is standardized, and leaves its middle half some room."""
    Z, varies = model.transform(X), np.ptp(X, axis=0) > 0
    assert np.all(np.diff(np.take_along_axis(Z, X.argsort(axis=0), 0), axis=0) >= 0)
    assert_allclose([Z.mean(axis=0), Z.std(axis=0)], [0 * varies, varies], atol=1e-5)
    assert np.all(stats.iqr(Z, axis=0) > 0.1, where=varies)
    assert np.isfinite(model.transform(Q)).all()


def powers(model, X, y, Q):
    theirs = preprocessing.PolynomialFeatures(model.degree, include_bias=False)
    assert_allclose(model.transform(Q), theirs.fit_transform(Q))


def pipeline(model, X, y, Q):
    for step in model.named_steps.values():
        certify(step, X, y, Q)
        if step is not model[-1]:
            X, Q = step.transform(X), step.transform(Q)


CERTIFICATES = {
    "Autoencoder": autoencoder,
    "BayesianLinearRegression": bayesian,
    "CoTrainingClassifier": pseudo_labeller,
    "FastICA": ica,
    "GaussianMixture": mixture,
    "GaussianProcessRegressor": gaussian_process,
    "GaussianRandomProjection": projection,
    "Histogram": histogram,
    "InfomaxICA": ica,
    "InputScaler": input_scaler,
    "KMeans": k_means,
    "KNeighborsClassifier": neighbours,
    "KNeighborsRegressor": neighbours,
    "KernelDensity": kernel_density,
    "LabelPropagation": propagation,
    "Lasso": ridge,
    "LassoCV": ridge,
    "LinearRegression": ridge,
    "LinearSVC": linear_machine,
    "LogisticRegression": logistic,
    "MLPClassifier": network,
    "MLPRegressor": network,
    "PCA": pca,
    "Pipeline": pipeline,
    "PolynomialFeatures": powers,
    "PolynomialRegression": polynomial,
    "Ridge": ridge,
    "RidgeCV": ridge,
    "SVC": kernel_machine,
    "SelfTrainingClassifier": pseudo_labeller,
    "StandardScaler": scaler,
    "TSNE": tsne,
}


def certify(model, X, y, Q):
    """Assert that this model is the right fit to X and y, and answers the queries Q rightly."""
    if isinstance(model, Tuner):
        assert_array_equal(model.predict(Q), model.best_estimator_.predict(Q))
        model = model.best_estimator_
    CERTIFICATES[type(model).__name__](model, X, y, Q)
