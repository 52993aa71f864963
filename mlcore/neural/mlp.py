"""Multilayer perceptrons for regression and classification."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Self

import numpy as np

from mlcore.arrays import Array, ArrayLike, Matrix, Seed, Vector
from mlcore.base import Classifier, Regressor
from mlcore.losses import log_softmax, softmax_cross_entropy, squared_loss
from mlcore.neural.estimator import TRAINING_TYPE, NetworkEstimator, hidden_sizes, run_in_blocks
from mlcore.neural.network import Network
from mlcore.neural.scaling import InputScaler
from mlcore.neural.training import Loss, stop_early
from mlcore.optimizers import SGD, Adam
from mlcore.preprocessing import centre
from mlcore.splits import train_test_split
from mlcore.validation import (
    ConvergenceWarning,
    check_choice,
    check_integer,
    check_matrix,
    check_number,
    check_targets,
    encode_labels,
    warn,
)

SETTINGS = """

    The objective is mean loss + `lam`·Σ‖W‖², minimized by `solver` ("adam", or "sgd" with
    `momentum`). By default `lam` is 1/N, at most 0.003: a prior that fades as data arrives.
    Features are standardized inside, so their units and offsets do not matter, and wild values
    are pulled in first; `standardize=False` takes them as they are. `dropout` and `input_dropout`
    are the probabilities of dropping a hidden unit and an input  (eq. 3.4.1).

    `fit` stops when `n_iter_no_change` epochs in a row fail to improve the training loss by `tol`,
    and warns if `max_iter` epochs end first. With `tol=None` it runs exactly `max_iter` epochs.
    With `early_stopping` it watches the loss on a held-out `validation_fraction` instead, and
    keeps the best epoch's weights.

    After fitting: `network_`, `loss_curve_`, `validation_curve_` and `n_iter_`.
    """


class _MLP(NetworkEstimator):
    def __init__(
        self,
        hidden_layer_sizes: Sequence[int] | int = (100,),
        activation: str = "relu",
        *,
        lam: float | None = None,
        dropout: float = 0.0,
        input_dropout: float = 0.0,
        solver: str = "adam",
        learning_rate_init: float = 0.01,
        momentum: float = 0.9,
        batch_size: int = 200,
        max_iter: int = 2000,
        tol: float | None = 1e-3,
        n_iter_no_change: int = 10,
        early_stopping: bool = False,
        validation_fraction: float = 0.1,
        standardize: bool = True,
        random_state: Seed = None,
    ) -> None:
        self.hidden_layer_sizes, self.activation = hidden_layer_sizes, activation
        self.lam, self.dropout, self.input_dropout = lam, dropout, input_dropout
        self.solver, self.learning_rate_init, self.momentum = solver, learning_rate_init, momentum
        self.batch_size, self.max_iter = batch_size, max_iter
        self.tol, self.n_iter_no_change = tol, n_iter_no_change
        self.early_stopping, self.validation_fraction = early_stopping, validation_fraction
        self.standardize, self.random_state = standardize, random_state

    def _encode(self, y: ArrayLike, n_samples: int) -> tuple[Array, int, Loss]:
        """Return the targets as the loss takes them, the number of outputs, and the loss."""
        raise NotImplementedError

    def epochs(self, X: ArrayLike, y: ArrayLike) -> Iterator[Self]:
        """Start afresh, and yield this model after each epoch, for ever. It can predict between.

        The caller decides when to stop, or to pause and resume. Each epoch's `network_` is a new
        object, so it can be kept as a checkpoint.
        """
        self._forget()
        self._note_columns(X)
        X = check_matrix(X)
        Y, n_outputs, loss = self._encode(y, len(X))
        hidden = hidden_sizes(self.hidden_layer_sizes)
        rates = [check_number("input_dropout", self.input_dropout, at_least=0, below=1)]
        rates += [check_number("dropout", self.dropout, at_least=0, below=1)] * len(hidden)
        check_choice("solver", self.solver, ["adam", "sgd"])
        rate = check_number("learning_rate_init", self.learning_rate_init, above=0)
        momentum = check_number("momentum", self.momentum, at_least=0, below=1)
        optimizer = Adam(rate) if self.solver == "adam" else SGD(rate, momentum)
        share = check_number("validation_fraction", self.validation_fraction, above=0, below=1)
        for flag in ("standardize", "early_stopping"):
            check_choice(flag, getattr(self, flag), [True, False])
        rng = np.random.default_rng(self.random_state)

        if self.early_stopping:
            classes = Y if Y.ndim == 1 else None
            X, X_held, Y, Y_held = train_test_split(
                X, Y, test_size=share, stratify=classes, random_state=rng
            )
        self.scaler_ = InputScaler().fit(X) if self.standardize else None
        X = np.ascontiguousarray(self._scale(X), TRAINING_TYPE)
        network = Network([X.shape[1], *hidden, n_outputs], self.activation, rng, TRAINING_TYPE)
        W, b = network.layers[0]
        W[~X.any(axis=0)] = 0  # no gradient would ever correct the weights of a blank column
        if hidden:  # let each unit bend at a training point, rather than all at the origin
            b[:] = -np.einsum("ud,du->u", X[rng.integers(len(X), size=len(b))], W)
        self.validation_curve_: list[float] = []
        lam = min(0.003, 1 / len(X)) if self.lam is None else self.lam
        for _ in self._train(network, loss, lam, optimizer, X, Y, rates, rng):
            if self.early_stopping:
                output = run_in_blocks(self.network_, self._scale(X_held))
                self.validation_curve_.append(loss(output, Y_held)[0])
            yield self

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Train from fresh random weights."""
        max_iter = check_integer("max_iter", self.max_iter)
        patience = check_integer("n_iter_no_change", self.n_iter_no_change)
        tol = 0 if self.tol is None else check_number("tol", self.tol, at_least=0)
        run = (
            (self.validation_curve_[-1] if self.early_stopping else self.loss_, self.network_)
            for _ in islice(self.epochs(X, y), max_iter)
        )
        best, settled = stop_early(run, max_iter if self.tol is None else patience, tol)
        if self.early_stopping:
            self.network_ = best
        if self.tol is not None and not settled:
            message = f"The loss had not settled after max_iter={max_iter} epochs: raise max_iter."
            warn(message, ConvergenceWarning)
        self._warn_if_unstable()
        return self

    def _scale(self, X: Matrix) -> Matrix:
        return X if self.scaler_ is None else self.scaler_.transform(X)

    def _outputs(self, X: ArrayLike) -> Matrix:
        X = self._check_query(X)
        return run_in_blocks(self.network_, self._scale(X))


class MLPRegressor(_MLP, Regressor):
    __doc__ = "A network trained on squared loss, with y standardized inside." + SETTINGS

    def _encode(self, y: ArrayLike, n_samples: int) -> tuple[Array, int, Loss]:
        Y, mean = centre(check_targets(y, n_samples)[:, None])
        self.y_mean_, self.y_scale_ = float(mean[0]), float(Y.std())
        return (Y / (self.y_scale_ or 1)).astype(TRAINING_TYPE), 1, squared_loss

    def predict(self, X: ArrayLike) -> Vector:
        """Return the prediction for each row, in the units of y."""
        return self._outputs(X)[:, 0] * self.y_scale_ + self.y_mean_


class MLPClassifier(_MLP, Classifier):
    __doc__ = "A network with one softmax output per class, trained on cross-entropy." + SETTINGS

    def _encode(self, y: ArrayLike, n_samples: int) -> tuple[Array, int, Loss]:
        self.classes_, index = encode_labels(y, n_samples)
        return index, len(self.classes_), softmax_cross_entropy

    def predict_log_proba(self, X: ArrayLike) -> Matrix:
        """Return the N×c log-probabilities, finite even where a probability underflows."""
        return log_softmax(self._outputs(X))

    def predict_proba(self, X: ArrayLike) -> Matrix:
        """Return the N×c probabilities of `classes_`."""
        return np.exp(self.predict_log_proba(X))

    def predict(self, X: ArrayLike) -> Array:
        """Return the most probable class of each row."""
        best = self._outputs(X).argmax(axis=1)
        return self.classes_[best]
