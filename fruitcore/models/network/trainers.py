"""Trainers without a prior. Each yields the weights after every epoch; the caller decides when to stop."""

from collections.abc import Iterator

import numpy as np

from fruitcore.models.network.least_squares import ByRows, ByWeights, Pass, Problem
from fruitcore.models.network.weights import Weights


def damped_step(
    problem: Problem, at: Pass, curvature: ByWeights | ByRows, damping: float, ridge: float, spread: np.ndarray
) -> tuple[Pass, float, float]:
    """One Levenberg-Marquardt step on squared error + ridge |weights / spread|², with Nielsen's damping.

    Returns the new pass, the next damping and the share of the objective gained: zero where no step helps.
    """
    scaled = at.weights.flat / spread
    descent = problem.descent(at) * spread - ridge * scaled
    before = at.squared_error + ridge * (scaled @ scaled)
    for attempt in range(1, 10):
        step = curvature.solve(descent, ridge + damping)
        trial = problem.run(at.weights.with_flat((scaled + step) * spread))
        if ridge and trial.output_slopes is None:
            # The output weights share one prior, and come last.
            trial = problem.with_best_output(trial, ridge / spread[-1] ** 2)
        moved = trial.weights.flat / spread
        gained = before - trial.squared_error - ridge * (moved @ moved)
        if gained > 0:
            agreement = min(gained / max(step @ (descent + damping * step), 1e-300), 1)
            return trial, max(damping * max(0.2, 1 - (2 * agreement - 1) ** 3), 1e-9), gained / before
        damping = min(max(damping, 0.1 * ridge) * 2 ** (attempt + 1), 1e12)
    return at, damping, 0.0


def levenberg_marquardt(problem: Problem, start: Weights) -> Iterator[Weights]:
    at, damping, gain = problem.run(start), 0.01 * problem.count, 1.0
    spread = np.ones(len(start.flat))
    while gain > 1e-7:
        at, damping, gain = damped_step(problem, at, problem.curvature(at, spread), damping, 0.0, spread)
        yield at.weights


def gradient_descent(problem: Problem, start: Weights) -> Iterator[Weights]:
    """With momentum 0.9. The rate grows 5% after a gain; a step that loses over 4% is undone and cuts it by 30%."""
    at, rate, velocity = problem.run(start), 0.01, np.zeros(len(start.flat))
    descent = problem.descent(at)
    while np.abs(descent).max() > 1e-9 * problem.count:
        velocity = 0.9 * velocity + 0.1 * rate * 2 * descent / problem.count
        trial = problem.run(at.weights.with_flat(at.weights.flat + velocity))
        if trial.squared_error <= 1.04 * at.squared_error:
            rate *= 1.05 if trial.squared_error < at.squared_error else 1
            at, descent = trial, problem.descent(trial)
        else:
            rate, velocity = 0.7 * rate, 0 * velocity
        yield at.weights
