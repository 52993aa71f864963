"""Every kind of hard input, on every estimator: the fit is right, or an error names the cause."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from mlcore.kernels import rbf_kernel
from mlcore.validation import ConvergenceWarning
from tests.library.certificates import assert_close, certify, squared
from tests.library.estimators import (
    CLASSIFIERS,
    NUMERIC,
    REGRESSORS,
    answer,
    each,
    make,
    sample,
    targets,
)

# A warning is no fix, so all are errors here, but for two that describe the data itself.
pytestmark = [
    pytest.mark.filterwarnings("error"),
    pytest.mark.filterwarnings("ignore:.*cannot be told from Gaussian"),
    pytest.mark.filterwarnings("ignore::mlcore.mixture.CollapseWarning"),
]

X, SIGNAL = sample()
WIDE, WIDE_SIGNAL = sample(18, 30)
APART = 2.0**30  # about 1e9, and multiplying by it rounds nothing


def spoil(X, signal):
    """Return the same data, made hard in each way."""
    first = np.arange(X.shape[1]) == 0
    large, third = np.where(first, APART, 1), len(X) // 3
    return {
        "plain": (X, signal),
        "offset": (X + np.resize([1e9, -1e9, 0], len(first)), signal),
        "large units": (X * large, signal),
        "small units": (X / large[::-1], signal),
        "all large": (X * APART, signal),
        "all small": (X / APART, signal),
        "groups far apart": (X + np.outer(X[:, 0] > 0, APART * first), signal),
        "one far row": (np.vstack([X[:-1], APART * first]), signal),
        "constant column": (np.insert(X, 3, 1e9 + 0.1, axis=1), signal),
        "duplicated column": (np.column_stack([X, X[:, 0]]), signal),
        "duplicated large column": (np.column_stack([X * large, X[:, 0] * APART]), signal),
        "duplicate rows": (np.tile(X[:third], (3, 1)), np.tile(signal[:third], 3)),
    }


KINDS = spoil(X, SIGNAL) | {
    "identical rows": (np.tile([0.1, 0.2, 0.3], (len(X), 1)), SIGNAL),
    "wide": (WIDE, WIDE_SIGNAL),
    "wide, units apart": (WIDE * np.resize([APART, *[1] * 14], 30), WIDE_SIGNAL),
    "one sample": (X[:1], SIGNAL[:1]),
}

# Past about a thousand rows or eight columns, these take other routes: blocks, Gram matrices, …
LARGER = spoil(*sample(1200, 10))
CHANGE_ROUTE = [
    *["BayesianLinearRegression", "GaussianMixture", "KMeans", "KNeighborsRegressor", "PCA"],
    *["KernelDensity", "LabelPropagation", "Lasso", "LassoCV", "LinearRegression", "LinearSVC"],
    *["LogisticRegression", "PolynomialRegression", "Ridge", "RidgeCV", "SVC", "SVC-linear"],
]

BY_SPREAD = ["Histogram", "KernelDensity", "KernelDensity-cv"]
ICA = ["FastICA", "InfomaxICA"]
FIT_ONE_ROW = [
    *["GaussianProcessRegressor", "GaussianRandomProjection", "GaussianRandomProjection-2"],
    *["Lasso", "LinearRegression", "MLPRegressor", "Pipeline", "PolynomialFeatures"],
    *["PolynomialRegression", "Ridge", "StandardScaler", "InputScaler"],
]

# Kind: (the estimators that have no answer for it, what their error must say).
REFUSALS = {
    "constant column": (BY_SPREAD, "Column 3 of X is constant"),
    "identical rows": (
        [*BY_SPREAD, *ICA, "Autoencoder", "GaussianMixture", "KMeans", "PCA", "TSNE"],
        "is constant|rows.* are the same|only 1 distinct point",
    ),
    "one sample": ([name for name in NUMERIC if name not in FIT_ONE_ROW], "1 sample|one class"),
}

# Each column's unit cancels out of these. The others have a penalty or a distance that sees it.
UNIT_FREE = [
    *BY_SPREAD,
    *["BayesianLinearRegression", "GaussianMixture", "GaussianProcessRegressor"],
    *["LinearRegression", "MLPClassifier", "MLPRegressor", "Pipeline", "Pipeline-logistic"],
    *["PolynomialRegression", "StandardScaler", "InputScaler"],
]
SEE_THE_ORIGIN = ["GaussianRandomProjection", "GaussianRandomProjection-2", "PolynomialFeatures"]
PENALIZED = [name for name in NUMERIC if "lam" in make(name).get_params()]


def among(X):
    """Return queries: some rows of X, and points between its rows."""
    return np.vstack([X[:5], X[:10] + (X[::-1][:10] - X[:10]) / 4])


def fit(name, X, signal=SIGNAL, **settings):
    return make(name, **settings).fit(X, targets(name, signal))


def assert_right_or_refused(name, kind, X, signal):
    refusers, cause = REFUSALS.get(kind, ([], ""))
    if name in refusers:
        with pytest.raises(ValueError, match=cause):
            fit(name, X, signal)
    else:
        certify(fit(name, X, signal), X, targets(name, signal), among(X))


@pytest.mark.parametrize("kind", KINDS)
@each(NUMERIC)
def test_the_fit_is_right_or_the_error_names_the_cause(name, kind):
    assert_right_or_refused(name, kind, *KINDS[kind])


@pytest.mark.parametrize("kind", LARGER)
@each(CHANGE_ROUTE)
def test_larger_data_is_fitted_as_rightly(name, kind):
    assert_right_or_refused(name, kind, *LARGER[kind])


@each(NUMERIC)
def test_a_certificate_rejects_a_fit_to_other_data(name):
    if name in SEE_THE_ORIGIN:  # these learn nothing from the rows, so spoil the answer instead
        model = fit(name, X)
        model.transform = lambda Q, right=model.transform: 1.01 * right(Q)
    else:
        model = fit(name, *sample(seed=1))
    with pytest.raises(AssertionError):
        certify(model, X * [1, 1, 3], targets(name, -SIGNAL), among(X))


@each(NUMERIC)
@pytest.mark.parametrize("distance", [1e3, 1e9])
def test_queries_far_from_the_data(name, distance):
    far = np.vstack([among(X), distance * X[:6]])
    certify(fit(name, X), X, targets(name, SIGNAL), far)


@each([name for name in NUMERIC if name not in SEE_THE_ORIGIN])
def test_an_offset_changes_nothing(name):
    moved = KINDS["offset"][0]
    assert_close(answer(fit(name, moved), among(moved)), answer(fit(name, X), among(X)), 1e-4)


@each(REGRESSORS)
def test_an_offset_in_the_targets_moves_the_predictions_with_it(name):
    assert_allclose(fit(name, X, SIGNAL + 1e9).predict(X) - 1e9, fit(name, X).predict(X), atol=1e-4)


@each(REGRESSORS)
def test_a_constant_target_is_predicted(name):
    assert_allclose(fit(name, X, np.full(len(X), 0.1)).predict(among(X)), 0.1)


@each(UNIT_FREE)
def test_units_change_nothing(name):
    units = np.array([APART, 1, 1 / APART])  # their product is 1, so densities stay the same too
    assert_close(answer(fit(name, X * units), among(X) * units), answer(fit(name, X), among(X)))


@each(NUMERIC)
@pytest.mark.parametrize("dtype", [np.float32, np.int8, np.uint8, bool])
def test_narrow_types_give_what_float64_gives(name, dtype):
    whole = np.round(50 * X) + (128 if dtype is np.uint8 else 0)  # sums and squares would overflow
    narrow = (X > 0 if dtype is bool else X if dtype is np.float32 else whole).astype(dtype)
    y = targets(name, np.round(20 * SIGNAL))
    settings = {"max_iter": 20} if name in ("Autoencoder", "TSNE") else {}
    found = answer(make(name, **settings).fit(narrow, y.astype(np.int8)), narrow)
    exact = narrow.astype(float)
    assert_array_equal(found, answer(make(name, **settings).fit(exact, y), exact))


@each(CLASSIFIERS)
def test_one_class_is_refused(name):
    with pytest.raises(ValueError, match="one class"):
        fit(name, X, np.ones(len(X)))


@each(CLASSIFIERS)
@pytest.mark.parametrize("dtype", [str, object])
def test_string_labels_give_what_numbers_give(name, dtype):
    y = np.where(targets(name, SIGNAL) == -1, -1, np.digitize(SIGNAL, [-1, 1]))
    words = np.array(["Adélie", "Chinstrap", "Gentoo", -1], object).astype(dtype)
    numbered, named = make(name).fit(X, y), make(name).fit(X, words[y])
    assert_array_equal(named.predict(X), words[numbered.predict(X)])
    assert_array_equal(answer(named, X), answer(numbered, X))


@each(PENALIZED)
@pytest.mark.parametrize("kind", ["plain", "duplicated column", "wide"])
@pytest.mark.parametrize("lam", [1e-12, 1e-30])
def test_penalties_near_zero(name, kind, lam):
    X, signal = KINDS[kind]
    certify(fit(name, X, signal, lam=lam), X, targets(name, signal), among(X))


@each(["LinearSVC", "SVC", "SVC-linear"])
@pytest.mark.parametrize("kind", ["plain", "duplicated column", "wide"])
def test_a_huge_cost_is_a_penalty_near_zero(name, kind):
    X, signal = KINDS[kind]
    certify(fit(name, X, signal, C=1e12), X, targets(name, signal), among(X))


@each(["LinearSVC", "LogisticRegression", "SVC-linear"])
@pytest.mark.parametrize("d", [400, 3100])
@pytest.mark.parametrize("n_large", [1, 10, 100])
def test_very_wide_data_in_units_far_apart(name, d, n_large):
    X, signal = sample(40, d)
    X[:, -n_large:] *= APART
    certify(fit(name, X, signal), X, targets(name, signal), among(X))


@each(["LinearSVC", "LogisticRegression", "SVC-linear"])
@pytest.mark.parametrize("shape", [(200, 8), (3000, 20), (40, 60)])
@pytest.mark.parametrize("seed", range(3))
def test_linear_classifiers_on_huge_columns_that_repeat_separate_or_hold_one_wild_value(
    name, shape, seed
):
    X, signal = sample(*shape, seed)
    large, wild = 1e9 * X[:, 0], np.append(X[:-1, 0], 1e9)
    for extra in ([large, large], [1e9 * signal], [wild]):
        hard = np.column_stack([*extra, X[:, 1:]])
        certify(fit(name, hard, signal), hard, targets(name, signal), among(hard))


def test_the_rbf_kernel_sees_small_distances_in_groups_far_apart():
    X = KINDS["groups far apart"][0]
    assert_allclose(rbf_kernel(X, X, 0.5), np.exp(-0.5 * squared(X, X)))


# These have a budget of steps, not an optimum to reach; a round of self-training is a whole fit.
BUDGETED = ["Autoencoder", "CoTrainingClassifier", "SelfTrainingClassifier", "TSNE"]


@each([name for name in NUMERIC if "max_iter" in make(name).get_params() and name not in BUDGETED])
def test_a_solver_that_stops_short_says_so(name):
    X, signal = sample(300)
    X[:, 0] %= 1  # without the clumps, no start is already the optimum
    with pytest.warns(ConvergenceWarning):
        fit(name, X, signal, max_iter=1)
