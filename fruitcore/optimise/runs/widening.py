"""The runs that would most widen a window: those that remove most doubt where its edges could move."""

import numpy as np
from scipy.special import ndtri

from fruitcore.models.predictor import Predictor
from fruitcore.optimise.runs.designs import allowed, planning_space, spread_out
from fruitcore.optimise.window.box import Box, along_axes
from fruitcore.optimise.window.judge import Judge
from fruitcore.optimise.window.odds import response_limits
from fruitcore.optimise.window.refusal import NoWindow
from fruitcore.optimise.window.search import find_window
from fruitcore.optimise.window.window import Window
from fruitcore.study.aim import Aim

_BEYOND = (0.0, 0.05, 0.12)
"""How far past the window its corners are watched, as shares of the settings' ranges."""
_AROUND_A_POINT = 0.1
_WATCHED = 300
_REPEATS = 2
"""A third run at the same settings tells no more than one nearby, and looks like a mistake on a sheet."""


def next_runs(predictor: Predictor, aim: Aim, runs: int, random: np.random.Generator) -> tuple[np.ndarray, str]:
    """The points to run, and what they are for."""
    space = planning_space(predictor.study, aim)
    found = find_window(predictor, aim) if response_limits(predictor.study, aim) else None
    if not (window := found.best if isinstance(found, NoWindow) else found):
        purpose = "With no window to widen, these runs fill the largest gaps between your batches."
        return spread_out(space, predictor.points, runs, random), purpose
    purpose = (
        "These runs would most widen the window. They probe its edges, so some may miss a limit."
        if window.holds
        else "There is no window yet. These runs test the most promising settings, and may miss a limit."
    )
    return _widening(Judge(predictor, aim), window, runs), purpose


def _widening(judge: Judge, window: Window, runs: int) -> np.ndarray:
    """`window` may be only the best point there is. Each run is chosen knowing that the earlier ones will be made."""
    points = _candidates(judge, window)
    odds, sides = judge.odds, judge.odds.gauge.sides
    margins = odds.gauge.margins(points)
    doubts = odds.doubt(margins).clip(1e-6)
    slack = margins.sides - ndtri(judge.aim.pass_rate)
    # A point matters to a limit if the truth could fall either way there, and no other limit rules it out.
    closeness = np.exp(-0.5 * (slack / (2 * doubts + 0.5)) ** 2)
    hope = np.exp(-0.5 * (slack.min(axis=1, keepdims=True).clip(max=0) / (doubts + 0.5)) ** 2)
    weights = closeness * hope + 1e-9
    directions = odds.worlds.directions(points)
    correlation = directions @ directions.T
    limits = range(sides.owner.max() + 1)
    covariances = [correlation * np.outer(*[doubts[:, sides.of(i)[0]]] * 2) for i in limits]
    importance = [weights[:, sides.of(i)].sum(axis=1) for i in limits]
    chosen, made = [], np.zeros(len(points), dtype=int)
    for _ in range(runs):
        gains = np.zeros(len(points))
        for covariance, weight in zip(covariances, importance, strict=True):
            variance = covariance.diagonal().clip(1e-12)
            gains += (weight / np.sqrt(variance)) @ covariance**2 / (1 + variance)
        rounds = made // _REPEATS
        chosen.append(best := np.where(rounds == rounds.min(), gains, -1).argmax())
        made[best] += 1
        for covariance in covariances:
            covariance -= np.outer(covariance[best], covariance[best]) / (1 + covariance[best, best])
    return points[chosen]


def _candidates(judge: Judge, window: Window) -> np.ndarray:
    """The weak points and corners of the window, and of slightly larger boxes."""
    whole, box, found = judge.whole, window.box, []
    least = 0 if window.holds else _AROUND_A_POINT
    for beyond in _BEYOND:
        room = (least + beyond) * whole.width * judge.dials
        larger = Box(whole.clip(box.low - room), whole.clip(box.high + room))
        weakest = judge.rule(larger).weakest
        ends = np.column_stack([larger.low, larger.high])[larger.axes]
        neighbours = along_axes(weakest, larger.axes, np.broadcast_to(ends, (len(weakest), *ends.shape)))
        found += [weakest, larger.landmarks(6), neighbours.reshape(-1, len(room))]
    points = np.unique(judge.space.on_dials(np.vstack(found)), axis=0)
    points = np.vstack([window.target, points[allowed(judge.space, points) & (points != window.target).any(axis=1)]])
    return points[:: 1 + len(points) // _WATCHED]
