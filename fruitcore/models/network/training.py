"""Training a network of any design on real units, with early stopping and training curves."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np

from fruitcore.models.network.bayesian import bayesian_epochs
from fruitcore.models.network.design import SCALINGS, Design
from fruitcore.models.network.least_squares import Problem
from fruitcore.models.network.network import Network, Scaling
from fruitcore.models.network.trainers import gradient_descent, levenberg_marquardt
from fruitcore.models.network.weights import Weights, initial_weights

Part = tuple[np.ndarray, np.ndarray]
"""Inputs (no blanks) and targets, a row each."""

_EPOCHS = {"trainbr": 150, "trainlm": 200, "traingdx": 1000}
# Momentum overshoots for dozens of epochs at a time. Bayesian regularisation needs no early stop.
# Half as many epochs always run, or a few validation rows near the mean would keep the untrained network.
_PATIENCE = {"trainlm": 6, "traingdx": 100}


@dataclass(frozen=True, eq=False)
class Training:
    network: Network
    curves: dict[str, np.ndarray]
    """For each watched part, its mean squared error on the scaled outputs, from epoch 0."""
    kept_epoch: int


def stops_early(design: Design) -> bool:
    return design.trainer in _PATIENCE


def train(design: Design, x: np.ndarray, y: np.ndarray, watched: Mapping[str, Part] | None = None) -> Training:
    """Trains on `x` and `y`. Of the `watched` parts, the one named "validation" stops the training early."""
    y = y.reshape(len(x), -1)
    inputs, outputs = Scaling.of(x, SCALINGS[design.scaling]), Scaling.of(y, _output_ends(design))
    problem = Problem(inputs.forward(x), outputs.forward(y))
    start = initial_weights(
        problem.x, outputs.forward(y), design.hidden, design.seed, design.activation, design.output_activation
    )
    parts = {
        name: Problem(inputs.forward(part_x), outputs.forward(part_y.reshape(len(part_x), -1)))
        for name, (part_x, part_y) in (watched or {}).items()
    }
    curves: dict[str, list[float]] = {name: [] for name in parts}
    judge = curves.get("validation") if stops_early(design) else None
    kept, kept_epoch = start, 0
    for epoch, weights in enumerate(chain([start], islice(_epochs(design, problem, start), _EPOCHS[design.trainer]))):
        for name, part in parts.items():
            curves[name].append(part.run(weights).squared_error / max(part.count, 1))
        if judge is None or epoch <= _PATIENCE[design.trainer] // 2 or judge[epoch] <= judge[kept_epoch]:
            kept, kept_epoch = weights, epoch
        elif epoch - kept_epoch >= _PATIENCE[design.trainer]:
            break
    return Training(Network(kept, inputs, outputs), {name: np.array(c) for name, c in curves.items()}, kept_epoch)


def train_on_all(design: Design, x: np.ndarray, y: np.ndarray) -> Network:
    """For callers with no split of their own: sets 15% of the distinct rows aside where the trainer stops early."""
    groups = np.unique(x, axis=0, return_inverse=True)[1] if stops_early(design) else np.zeros(1, int)
    if (distinct := groups.max() + 1) < 4:
        return train(design, x, y).network
    aside = np.random.default_rng(design.seed).permutation(distinct)[groups] < max(1, round(0.15 * distinct))
    return train(design, x[~aside], y[~aside], {"validation": (x[aside], y[aside])}).network


def _output_ends(design: Design) -> tuple[float, float] | None:
    """The chosen scaling, unless the output activation could not reach it."""
    if design.output_activation in ("logsig", "poslin") or design.scaling == "0.15..0.85":
        return SCALINGS["0.15..0.85"]
    return (-0.85, 0.85) if design.output_activation == "tansig" else SCALINGS[design.scaling]


def _epochs(design: Design, problem: Problem, start: Weights) -> Iterator[Weights]:
    if design.trainer == "trainbr":
        return bayesian_epochs(problem, start)
    return (levenberg_marquardt if design.trainer == "trainlm" else gradient_descent)(problem, start)
