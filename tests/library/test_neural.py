import copy
import pickle
from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import subspace_angles
from sklearn import linear_model, neural_network

from mlcore.datasets import load_diabetes, load_digits, load_iris, make_moons, make_sine
from mlcore.losses import softmax_cross_entropy, squared_loss
from mlcore.model_selection import train_test_split
from mlcore.neural import (
    Autoencoder,
    MLPClassifier,
    MLPRegressor,
    Network,
    dropout_masks,
    minibatches,
    penalized_risk,
    stop_early,
)
from mlcore.neural.scaling import InputScaler
from mlcore.optimizers import numerical_gradient
from mlcore.preprocessing import StandardScaler
from mlcore.validation import ConvergenceWarning, NotFittedError

ACTIVATIONS = st.sampled_from(["relu", "tanh", "logistic", "identity"])
BRIEF = {"hidden_layer_sizes": 8, "max_iter": 20, "tol": None, "random_state": 0}


@given(st.lists(ACTIVATIONS, max_size=3), st.booleans(), st.sampled_from([0, 0.4]), st.integers(0))
def test_backpropagation_matches_finite_differences(hidden, classify, p, seed):
    rng = np.random.default_rng(seed)
    network = Network([3, *[4] * len(hidden), 2], hidden, rng)
    network.theta += rng.normal(0, 0.3, network.theta.shape)  # zero biases would sit on a kink
    X, masks = rng.normal(size=(5, 3)), dropout_masks(network, 5, [p] * len(network.layers), rng)
    loss = softmax_cross_entropy if classify else squared_loss
    Y = rng.integers(2, size=5) if classify else rng.normal(size=(5, 2))

    def risk(theta, X):
        return penalized_risk(network.with_parameters(theta), loss, X, Y, 0.1, masks)

    expected = numerical_gradient(lambda theta: risk(theta, X)[0], network.theta, 1e-6)
    np.testing.assert_allclose(risk(network.theta, X)[1], expected, rtol=1e-5, atol=1e-6)
    (output, tape), dX = network.forward(X, masks), np.empty_like(X)
    network.backward(tape, loss(output, Y)[1], input_gradient=dX)
    expected = numerical_gradient(lambda X: risk(network.theta, X)[0], X, 1e-6)
    np.testing.assert_allclose(dX, expected, rtol=1e-5, atol=1e-6)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("activation", ["relu", "tanh", "logistic"])
def test_forward_pass_matches_scikit_learn(activation):
    X, y = make_sine(random_state=0)
    theirs = neural_network.MLPRegressor(activation=activation, max_iter=1, random_state=0)
    theirs.set_params(hidden_layer_sizes=(5, 4)).fit(X, y)
    ours = Network([1, 5, 4, 1], activation)
    for (W, b), weights, biases in zip(ours.layers, theirs.coefs_, theirs.intercepts_):
        W[:], b[:] = weights, biases
    np.testing.assert_allclose(ours(X)[:, 0], theirs.predict(X))
    np.testing.assert_array_equal(ours.forward(X)[0], ours(X))


@pytest.mark.parametrize(
    "duplicate", [Network.copy, copy.deepcopy, lambda net: pickle.loads(pickle.dumps(net))]
)
def test_a_copy_is_independent_and_its_layers_still_view_theta(duplicate):
    network = Network([2, 3, 1], "tanh", 0)
    other = duplicate(network)
    other.theta[:] = 0
    assert not other(np.ones((1, 2))).any()
    assert network(np.ones((1, 2))).all()


def test_dropout_masks_have_mean_one():
    rng = np.random.default_rng(0)
    untouched, mask = dropout_masks(Network([2, 100, 1]), 1000, [0, 0.3], rng)
    assert untouched is None
    assert mask.mean() == pytest.approx(1, abs=0.01)
    assert np.mean(mask == 0) == pytest.approx(0.3, abs=0.01)


@given(st.integers(1, 200), st.integers(1, 300))
def test_minibatches_cover_each_row_once(n_rows, size):
    batches = minibatches(n_rows, size, np.random.default_rng(0))
    assert sorted(np.concatenate(batches)) == list(range(n_rows))
    assert max(map(len, batches)) <= min(size, min(map(len, batches)) + 1)


def test_patience():
    run = list(zip([5, 3, 4, 4, 2, 2.5, 2.5, 2.5, 1], range(9)))
    assert [stop_early(run, patience) for patience in (2, 3, 4)] == [(1, 1), (4, 1), (8, 0)]
    assert stop_early(zip([5, 4.9, 4.8, 0], range(4)), 2, tol=0.5) == (2, True)


def test_without_hidden_layers_lam_and_dropout_are_both_ridge():
    X, y, _ = load_diabetes()
    X = StandardScaler().fit_transform(X)
    ridge = linear_model.Ridge(alpha=len(X) * 0.25).fit(X, y).predict(X)
    common = {"solver": "sgd", "batch_size": len(X), "tol": None, "random_state": 0}
    penalized = MLPRegressor((), lam=0.25, max_iter=400, **common).fit(X, y)
    np.testing.assert_allclose(penalized.predict(X), ridge, rtol=1e-4)
    dropped = MLPRegressor(
        (), lam=0, input_dropout=0.2, learning_rate_init=0.0005, max_iter=4000, **common
    )
    assert np.std(dropped.fit(X, y).predict(X) - ridge) < 0.02 * y.std()


@pytest.mark.parametrize("seed", range(3))
def test_defaults_learn_digits_and_a_sine(seed):
    X, X_test, y, y_test = train_test_split(*load_digits()[:2], random_state=seed)
    assert MLPClassifier(random_state=seed).fit(X, y).score(X_test, y_test) > 0.95
    model = MLPRegressor(random_state=seed).fit(*make_sine(300, random_state=seed))
    assert model.score(*make_sine(1000, noise=0, random_state=9)) > 0.95


def test_early_stopping_restores_the_best_epoch():
    X, y = make_moons(100, 0.4, 0)
    model = MLPClassifier(lam=0, early_stopping=True, validation_fraction=0.3, tol=0)
    model.set_params(random_state=0).fit(X, y)
    best = int(np.argmin(model.validation_curve_))
    assert model.n_iter_ == best + 1 + model.n_iter_no_change
    kept = model.predict_proba(X)
    np.testing.assert_array_equal(
        next(islice(model.epochs(X, y), best, None)).predict_proba(X), kept
    )


def test_pausing_to_predict_does_not_change_training():
    X, y = make_moons(random_state=0)
    model = MLPClassifier(dropout=0.5, **BRIEF)
    paused = [each.predict_proba(X) for each in islice(model.epochs(X, y), 20)]
    np.testing.assert_array_equal(paused[-1], model.fit(X, y).predict_proba(X))


def test_offsets_and_units_change_nothing():
    X, y = make_moons(random_state=0)
    moved = X * [1e-6, 1e3] + [0, 1e9]
    plain = MLPRegressor(**BRIEF).fit(X, y).predict(X)
    scaled = MLPRegressor(**BRIEF).fit(moved, 1e3 * y + 1e9).predict(moved)
    np.testing.assert_allclose((scaled - 1e9) / 1e3, plain, atol=1e-4)


def test_constant_columns_and_targets_and_far_queries():
    X, species, _ = load_iris()
    X = np.column_stack([X, np.full(150, 0.1)])
    model = MLPClassifier(**BRIEF).fit(X, species)
    np.testing.assert_array_equal(model.predict_proba(X + [0, 0, 0, 0, 50]), model.predict_proba(X))
    assert np.isfinite(model.predict_log_proba(X * 1e9)).all()
    assert set(model.predict(X)) <= set(species)
    assert (MLPRegressor(**BRIEF).fit(X, np.full(150, 0.3)).predict(X) == 0.3).all()
    assert MLPRegressor(**BRIEF).fit([[1, 2]], [3]).predict([[0, 0]]) == 3


def test_stopping_short_warns_and_divergence_keeps_the_earlier_model():
    X, y = make_sine(random_state=0)
    with pytest.warns(ConvergenceWarning, match="max_iter"):
        model = MLPRegressor(max_iter=3, random_state=0).fit(X, y)
    with pytest.warns(ConvergenceWarning, match="unstable"):
        MLPRegressor((), solver="sgd", learning_rate_init=2.5, random_state=0).fit(X, y)
    before = model.predict(X)
    with pytest.raises(ValueError, match="diverged"):
        model.set_params(solver="sgd", learning_rate_init=1e4, max_iter=100).fit(X, y)
    np.testing.assert_array_equal(model.predict(X), before)
    with pytest.raises(ValueError, match="diverged"):
        list(islice(model.epochs(X, y), 100))
    with pytest.raises(NotFittedError):
        model.predict(X)


@pytest.mark.parametrize(
    "setting",
    [
        {"dropout": 1},
        {"lam": -1},
        {"hidden_layer_sizes": (4, 0)},
        {"activation": "step"},
        {"solver": "newton"},
        {"batch_size": 0},
        {"validation_fraction": 1},
        {"early_stopping": "no"},
    ],
)
def test_an_impossible_setting_is_named(setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        MLPClassifier(**setting).fit([0, 1], [0, 1])


def test_a_huge_network_is_refused():
    with pytest.raises(ValueError, match="limit"):
        Network([10**6, 10**6])


@pytest.mark.parametrize("seed", range(3))
def test_a_linear_autoencoder_finds_the_principal_subspace(seed):
    X = load_digits().X
    _, s, Vt = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    model = Autoencoder(3, (), random_state=seed).fit(X + 1e8)
    error = np.sum((model.inverse_transform(model.transform(X + 1e8)) - 1e8 - X) ** 2)
    assert error == pytest.approx(np.sum(s[3:] ** 2), rel=1e-3)
    assert np.degrees(subspace_angles(model.network_.layers[-1][0].T, Vt[:3].T)).max() < 1


def test_a_nonlinear_autoencoder_beats_the_best_linear_one():
    X = load_digits().X
    variances = np.linalg.eigvalsh(np.cov(X.T))
    assert Autoencoder(random_state=0).fit(X).loss_ < 0.7 * variances[:-2].sum() / variances.sum()


def test_autoencoder_errors():
    with pytest.raises(ValueError, match="same"):
        Autoencoder().fit(np.ones((5, 3)))
    with pytest.raises(ValueError, match="a code has 2"):
        Autoencoder(max_iter=1).fit(np.eye(4)).inverse_transform(np.eye(3))


@pytest.mark.parametrize("wild", [[1e9], [1e6, -1e9], [-9999] * 40, np.geomspace(1e3, 1e9, 10)])
@pytest.mark.parametrize("seed", range(3))
def test_wild_values_do_not_hide_their_column_from_a_network(wild, seed):
    X = np.random.default_rng(seed).normal(size=(400, 2))
    y = X[:, 0].copy()
    X[: len(wild), 0] = wild
    model = MLPRegressor(random_state=seed).fit(X[:300], y[:300])
    assert model.score(X[300:], y[300:]) > 0.9


@given(st.integers(0, 1000), st.lists(st.floats(-1e9, 1e9), max_size=5))
def test_pulling_in_wild_values_keeps_their_order_and_can_be_undone(seed, wild):
    x = np.sort(np.append(np.random.default_rng(seed).normal(size=100), wild))[:, None]
    scaler = InputScaler().fit(x)
    z = scaler.transform(x)
    assert np.all(np.diff(z[:, 0]) >= 0)
    np.testing.assert_allclose(scaler.inverse_transform(z), x, atol=1e-12 * np.abs(x).max())


def test_columns_without_a_wide_gap_are_only_standardized():
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.lognormal(size=(500, 5)), rng.random(500) < 0.02, np.ones(500)])
    np.testing.assert_array_equal(InputScaler().fit_transform(X), StandardScaler().fit_transform(X))
