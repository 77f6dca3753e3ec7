"""Levenberg-Marquardt with Bayesian regularisation (MacKay 1992; Foresee and Hagan 1997)."""

from collections import deque
from collections.abc import Iterator
from itertools import count, islice

import numpy as np

from fruitcore.models.network.least_squares import Problem
from fruitcore.models.network.trainers import damped_step
from fruitcore.models.network.weights import Weights

# Evidence read off a random start would shrink the network to the mean before it has found the signal.
_WARM_UP = 3
_PATIENCE = 2


def train_bayesian(x: np.ndarray, y: np.ndarray, start: Weights, *, epochs: int, relevance: bool) -> Weights:
    """Fits scaled `x` (no blanks) to scaled `y`."""
    return deque(islice(bayesian_epochs(Problem(x, y), start, relevance), epochs), maxlen=1)[0]


def bayesian_epochs(problem: Problem, start: Weights, relevance: bool = False) -> Iterator[Weights]:
    """Stops when two epochs together gain about what chasing noise would.

    With `relevance` each input gets a prior of its own, which prunes idle inputs.
    """
    working = problem.rough()
    at, variance = working.run(start), float(problem.targets[problem.known].var()) or 1.0
    # The penalty on each squared weight: the noise variance over that weight's prior variance.
    ridge, damping = np.full(len(start.flat), 0.05 * variance), 0.02 * variance * problem.count
    gains: deque[float] = deque([np.inf], maxlen=_PATIENCE)
    gain = 1.0
    for epoch in count():
        least = float(ridge.min())
        spread = np.sqrt(least / ridge)
        # Single precision is safe only while the ridge hides its rounding.
        if working is not problem and least < 2e-7 * problem.count:
            working, at = problem, problem.run(at.weights)
        curvature = working.curvature(at, spread, far=epoch < 2 * _WARM_UP or gain > 0.1)
        at, damping, gain = damped_step(working, at, curvature, damping, least, spread)
        yield at.weights
        if epoch < _WARM_UP:
            continue
        if (epoch - _WARM_UP) % 3 == 0:  # It costs two factorisations, and changes slowly.
            effective = min(curvature.effective(least), problem.count - 0.5)
        # One imagined error of 1% of the spread keeps a network that can interpolate from claiming no noise.
        noise = (at.squared_error + 1e-4 * variance) / (problem.count - effective)
        # The evidence alone lets a network with more weights than rows interpolate them. Weighing the prior
        # against the expected error on new rows (generalised cross-validation) prevents that.
        expected = noise * problem.count / (problem.count - effective)
        ridge = np.clip(expected * _prior_precision(at.weights, effective, relevance), ridge / 3, ridge * 2)
        gains.append(gain)
        if sum(gains) < _chance_gain(effective, problem.count):
            return


def _chance_gain(effective: float, count: int) -> float:
    """Fitting noise gains about effective / count of the error. Few rows are cheap, so they are fitted closely."""
    return min(max(0.5 * effective / count, 0.003), 0.04 * min(count / 1000, 1) + 0.003)


def _prior_precision(weights: Weights, effective: float, relevance: bool) -> np.ndarray:
    """MacKay's update. With `relevance`, an input's prior variance follows the size of its weights."""
    shape = np.ones_like(weights.hidden)
    if relevance:
        sizes = np.square(weights.hidden[:, :-1]).mean(axis=0) + 1e-12
        shape[:, :-1] = sizes / sizes.mean() + 1e-3
    variances = np.concatenate([shape.ravel(), np.ones(weights.output.size)])
    return (effective + 0.5) / (np.square(weights.flat) @ (1 / variances) + 0.05) / variances
