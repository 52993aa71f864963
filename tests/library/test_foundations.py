"""The estimator base, input checks, distances, scaling and the data sets."""

import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn import datasets as outside
from sklearn import preprocessing

from mlcore import datasets
from mlcore.base import clone
from mlcore.distances import DistancesTo, squared_distances
from mlcore.linear import Ridge
from mlcore.preprocessing import StandardScaler
from mlcore.validation import check_labels, check_matrix


@pytest.mark.parametrize(
    ("X", "cause"),
    [
        ([[1.0], [np.nan]], r"NaN or infinity, first at index \[1, 0\]"),
        ([], "empty"),
        ([[1, 2], [3]], "regular array"),
        ([["a"]], "real numbers"),
        ([[1j]], "Complex"),
        (np.zeros(3), "Reshape your data"),
    ],
)
def test_bad_features_name_their_cause(X, cause):
    with pytest.raises(ValueError, match=cause):
        check_matrix(X)


@pytest.mark.parametrize(
    ("y", "cause"),
    [([0.5, 1], "continuous"), (["a", None], "mixes text"), ([0, np.nan], "NaN"), ([0], "lengths")],
)
def test_bad_labels_name_their_cause(y, cause):
    with pytest.raises(ValueError, match=cause):
        check_labels(y, 2)


def test_checked_input_is_read_only_but_the_callers_array_is_not():
    X = np.ones((2, 2))
    assert (check_matrix(X).flags.writeable, X.flags.writeable) == (False, True)


def test_a_clone_keeps_the_settings_and_forgets_the_fit():
    copy = clone(Ridge(lam=3.0).fit([0, 1], [0, 1]))
    assert repr(copy) == "Ridge(lam=3.0)"
    with pytest.raises(ValueError, match="not fitted"):
        copy.predict([0])
    with pytest.raises(ValueError, match="no setting 'alpha'"):
        copy.set_params(alpha=1)


@pytest.mark.parametrize("D", [3, 10, 200])
@pytest.mark.parametrize(("offset", "apart"), [(0, 0), (1e9, 0), (0, 1e9)])
@given(st.integers(0, 1000))
def test_distances_agree_with_scipy_at_any_offset(D, offset, apart, seed):
    rng = np.random.default_rng(seed)
    A, B = (rng.normal(offset, 1, (N, D)) + apart * rng.integers(2, size=(N, 1)) for N in (70, 50))
    for found in (DistancesTo(B, D, factor=-2)(A) / -2, squared_distances(A, B, D)):
        np.testing.assert_allclose(found, cdist(A, B, "sqeuclidean"), rtol=1e-12, atol=1e-12)


def test_scaler_agrees_with_scikit_learn_and_zeroes_a_constant():
    X = np.column_stack([datasets.load_iris().X, np.full(150, 1e9 + 0.1)])
    scaler = StandardScaler().fit(X)
    np.testing.assert_allclose(
        scaler.transform(X)[:, :4], preprocessing.scale(X[:, :4]), atol=1e-12
    )
    assert not scaler.transform(X)[:, 4].any()
    np.testing.assert_allclose(scaler.inverse_transform(scaler.transform(X)), X)


@pytest.mark.parametrize("name", ["iris", "digits", "breast_cancer", "diabetes"])
def test_shipped_features_equal_scikit_learns(name):
    options = {"scaled": False} if name == "diabetes" else {}
    theirs = getattr(outside, f"load_{name}")(**options).data
    np.testing.assert_allclose(getattr(datasets, f"load_{name}")().X, theirs)


def test_shipped_data_has_its_published_size():
    assert datasets.load_penguins().X.shape == (342, 4)
    assert datasets.load_penguins("sex").X.shape == (333, 4)
    assert datasets.load_galaxies().shape == (82, 1)
    assert datasets.load_speech()[0].shape == (40_000, 2)
    assert datasets.load_breast_cancer().y.sum() == 212


def test_noise_free_generators_lie_on_their_curves():
    X, y = datasets.make_sine(noise=0, random_state=0)
    np.testing.assert_allclose(y, np.sin(2 * np.pi * X[:, 0]))
    X, y = datasets.make_circles(noise=0, random_state=0)
    np.testing.assert_allclose(np.hypot(*X.T), np.where(y, 0.5, 1))
    X, y = datasets.make_moons(noise=0, random_state=0)
    np.testing.assert_allclose(np.hypot(*(X - np.outer(y, [1, 0.5])).T), 1)


def test_importing_the_package_loads_nothing_heavy():
    code = "import mlcore, sys; print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
