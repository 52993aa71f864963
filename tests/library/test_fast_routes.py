"""The shortcuts that only long, wide or many-row problems take, against the plain computation."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from scipy.spatial.distance import cdist
from scipy.special import softmax
from sklearn import linear_model, svm

from mlcore.datasets import load_digits
from mlcore.decomposition import PCA
from mlcore.gaussians import Rows, StoredProducts
from mlcore.linear import LinearRegression, LogisticRegression, RidgeCV, lasso_knots
from mlcore.nearest import STRIP, nearest_rows
from mlcore.neighbors import KNeighborsRegressor
from mlcore.preprocessing import columnwise
from mlcore.svm import SVC, LinearSVC
from tests.library.certificates import certify


def correlated(N, D, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(N, D)) + rng.normal(size=(N, 3)) @ rng.normal(size=(3, D))
    return X, X[:, :10] @ rng.normal(size=10) + rng.normal(size=N)


@pytest.mark.parametrize("shape", [(200, 60), (70, 60), (60, 60), (50, 200)])
@pytest.mark.parametrize("copies", [0, 5])
def test_every_knot_of_a_long_lasso_path_is_optimal(shape, copies):
    X, y = correlated(*shape)
    X = np.column_stack([X, X[:, :copies]])
    knots = lasso_knots(X, y)
    assert any(not knot.enters for knot in knots[:-1]) and knots[-1].lam == 0
    X, y = X - X.mean(axis=0), y - y.mean()
    for knot in knots:
        pull = 2 * X.T @ (y - X @ knot.w) / len(X)
        assert np.abs(pull).max() <= knot.lam + 1e-9
        assert_allclose(pull[knot.w != 0], knot.lam * np.sign(knot.w[knot.w != 0]), atol=1e-9)


@pytest.mark.parametrize("shape", [(2, 10), (40, 40), (50, 200)])
def test_wide_least_squares_is_the_shortest_exact_fit(shape):
    X, y = correlated(*shape)
    shortest = np.linalg.lstsq(X - X.mean(axis=0), y - y.mean(), rcond=1e-10)[0]
    assert_allclose(LinearRegression().fit(X, y).coef_, shortest, atol=1e-8)


@pytest.mark.parametrize("shape", [(200, 60), (50, 200)])
def test_leave_one_out_errors_with_many_directions(shape):
    X, y = correlated(*shape)
    lams = np.array([1e-3, 0.1, 10])
    reference = linear_model.RidgeCV((len(X) - 1) * lams, store_cv_results=True).fit(X, y)
    assert_allclose(RidgeCV(lams).fit(X, y).cv_errors_, reference.cv_results_.mean(axis=0))


@pytest.mark.parametrize("shape", [(50, 200), (800, 350), (14_000, 20), (250, 1200)])
def test_softmax_regression_on_many_features_has_no_slope_left(shape):
    X, y = correlated(*shape)
    labels = np.digitize(y, np.quantile(y, [0.3, 0.6]))
    model = LogisticRegression(0.01).fit(X, labels)
    error = (softmax(model.decision_function(X), axis=1) - np.eye(3)[labels]) / len(X)
    assert_allclose(error.T @ X, -0.02 * model.coef_, atol=1e-4)
    assert_allclose(error.sum(axis=0), 0, atol=1e-4)


@pytest.mark.parametrize("N", [50, 120])
@pytest.mark.parametrize("C", [1e-3, 1, 1e6, np.inf])
def test_the_wide_linear_machine_agrees_with_the_dual(N, C):
    X, y = correlated(N, 300)
    dual = SVC(C, kernel="linear", tol=1e-8).fit(X, y > 0)
    assert_allclose(LinearSVC(C).fit(X, y > 0).coef_, dual.coef_, atol=1e-5)


@pytest.mark.parametrize("shape", [(300, 80), (80, 300), (700, 650)])
def test_a_few_axes_from_a_flat_spectrum(shape):
    X = np.random.default_rng(0).normal(size=shape)
    _, s, Vt = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    model = PCA(4).fit(X)
    assert_allclose(model.singular_values_, s[:4])
    assert_allclose(np.abs(model.components_ @ Vt[:4].T), np.eye(4), atol=1e-8)


@pytest.mark.parametrize("k", [1, 5, 40])
@pytest.mark.parametrize("trend", [0, 20, 1e9])
def test_neighbours_among_several_strips_of_rows(k, trend):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(2 * STRIP + 3, 10))
    X[:, 0] += trend * np.linspace(0, 1, len(X)).round(1)  # sorted: later rows keep being nearer
    queries = X[::-90] + rng.normal(size=10)
    found = KNeighborsRegressor(k).fit(X, np.zeros(len(X))).neighbors(queries)
    assert_array_equal(np.sort(found), np.sort(cdist(queries, X).argsort()[:, :k]))


@pytest.mark.parametrize("lam", [1e-4, 1e-3, 1])
@pytest.mark.parametrize("classes", [2, 3])
def test_a_large_logistic_fit_is_the_same_with_and_without_an_offset(lam, classes):
    X, y = correlated(9000, 30)
    X = np.column_stack([X / 3 + 1, X[:, 0] / 3, np.ones(len(X))])
    labels = np.digitize(y, [0, 2][: classes - 1])
    near, far = (LogisticRegression(lam).fit(X + offset, labels) for offset in (0, 1e6))
    assert_allclose(near.predict_proba(X), far.predict_proba(X + 1e6), atol=1e-3)


@pytest.mark.parametrize(
    "leading", [[9, 9, 9, 8], [1.3, 1.2, 1.2, 1.1], [1.3, 1.2, 1.1, 1.05, 1.05], [1e5, 2, 1.5, 1.1]]
)
def test_a_few_axes_among_many_when_some_are_tied_or_faint(leading):
    rng = np.random.default_rng(0)
    noise = rng.normal(size=(700, 600))
    U, _, Vt = np.linalg.svd(noise - noise.mean(axis=0), full_matrices=False)
    d = np.append(leading, np.linspace(1, 0.5, 600 - len(leading)))
    assert_allclose(PCA(4).fit(U * d @ Vt).singular_values_, d[:4])


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("N", [10, 4096, 5001])
def test_folded_rows_give_what_broadcasting_does(N, order):
    X = np.random.default_rng(0).normal(size=(N, 3)).copy(order)
    values = X[1].copy()
    expected = X / values
    assert_array_equal(columnwise(np.divide, X, values), expected)
    assert_array_equal(columnwise(np.divide, X, values, out=X), expected)


@pytest.mark.parametrize("C", [0.01, 1, 1e5])
@pytest.mark.parametrize("digit", range(10))
def test_setting_far_rows_aside_leaves_the_linear_machine_optimal(digit, C):
    X, y, _ = load_digits()
    X, y = X / 16, y == digit
    certify(LinearSVC(C, tol=1e-10).fit(X, y), X, y, X[:5])


SPOILERS = {
    "plain": lambda X: X,
    "ties": lambda X: 0.3 * (X > 0),
    "few distinct rows": lambda X: X[np.arange(len(X)) % 7],
    "near ties": lambda X: X.round() + 1e-7 * X[::-1],
    "offset": lambda X: X + 1e9,
    "overflows single precision": lambda X: X * 1e30,
    "underflows single precision": lambda X: X * 1e-23,
    "one wild row": lambda X: np.vstack([X[:-1], 1e12 * X[-1]]),
    "a distant minority": lambda X: X + 1e4 * (X[:, :1] > 1),
}


@pytest.mark.parametrize("spoil", SPOILERS)
@settings(max_examples=4)
@given(st.integers(0, 1000), st.sampled_from([1, 7, 300]))
def test_rounding_never_changes_the_distances_to_the_nearest_rows(spoil, seed, k):
    rows = SPOILERS[spoil](np.random.default_rng(seed).normal(size=(STRIP + 700, 10)))
    queries, X = rows[:300], rows[300:]
    squared = cdist(queries, X, "sqeuclidean")
    index = nearest_rows(queries, X, k)
    assert np.all(np.diff(np.sort(index)) > 0)
    found = np.take_along_axis(squared, index, 1)
    assert_allclose(np.sort(found), np.sort(squared)[:, :k], rtol=2e-9)


@given(st.integers(0, 1000), st.integers(1, 6), st.integers(1, 4))
def test_both_forms_of_rows_give_scipys_densities_and_numpys_moments(seed, D, k):
    rng = np.random.default_rng(seed)
    X, r = rng.normal(size=(40, D)) @ (np.eye(D) + 0.5), rng.random((k, 40))
    means = [np.average(X, axis=0, weights=w) for w in r]
    covariances = [np.atleast_2d(np.cov(X.T, aweights=w, bias=True)) for w in r]
    weights = rng.dirichlet(np.ones(k))
    expected = [stats.multivariate_normal.logpdf(X, *both) for both in zip(means, covariances)]
    for rows in (Rows(X, X[0]), StoredProducts(X, X[0])):
        sizes, *found = rows.moments(r)
        assert_allclose(sizes, r.sum(axis=1))
        assert_allclose(found[0], means, atol=1e-12)
        assert_allclose(found[1], covariances, atol=1e-12)
        assert_allclose(rows.log_densities(weights, *found), np.log(weights)[:, None] + expected)


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
@pytest.mark.parametrize("classes", [5, 20])
def test_machines_for_many_classes_vote_as_scikit_learns_do(classes, kernel):
    rng = np.random.default_rng(0)
    y = np.arange(300) % classes
    X = rng.normal(size=(300, 4)) + 2 * rng.normal(size=(classes, 4))[y]
    settings = {"kernel": kernel, "gamma": 0.2, "tol": 1e-8}
    ours, theirs = (make(**settings).fit(X, y) for make in (SVC, svm.SVC))
    assert_allclose(ours.decision_function(X + 0.3), theirs.decision_function(X + 0.3), atol=1e-3)
