"""The odds over a slice through the settings."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from fruitcore.models.predictor import Predictor
from fruitcore.optimise.window.box import Box
from fruitcore.optimise.window.judge import Judge
from fruitcore.optimise.window.window import Window
from fruitcore.study.variable import Variable

Cut = Literal["setpoint", "worst corner", "hardest fruit"]
"""Where the other inputs stand. The last is the setpoint with, at each place on the map, the worst of the bands."""

_TICKS = 41
_BATCHES_SHOWN = 300


@dataclass(frozen=True, eq=False)
class OddsMap:
    """Grids are (up, across), or only across where there is one setting to show."""

    window: Window
    axes: tuple[Variable, ...]
    through: Box
    """Where the other inputs are held."""
    ticks: tuple[np.ndarray, ...]
    expected: np.ndarray
    """The expected pass rate."""
    excess: np.ndarray
    """Zero or less where the predicted means meet every limit."""
    outside: np.ndarray
    """Above zero outside the data."""
    batches: np.ndarray
    """A column for each axis."""

    @property
    def others(self) -> list[Variable]:
        return [v for v in self.window.study.inputs if v not in self.axes]


def mappable(predictor: Predictor, window: Window) -> list[Variable]:
    """The settings that can be an axis: the two that the window narrows most, then the rest."""
    judge = Judge(predictor, window.study.aim)
    dials = np.flatnonzero(judge.dials)
    order = dials[np.argsort(window.box.width[dials] / judge.whole.width[dials], kind="stable")]
    return [window.study.inputs[i] for i in (*sorted(order[:2]), *sorted(order[2:]))]


def odds_map(
    predictor: Predictor, window: Window, axes: list[Variable] | None = None, cut: Cut = "setpoint"
) -> OddsMap:
    """Needs at least one `mappable` setting."""
    judge, shown = Judge(predictor, window.study.aim), tuple(axes or mappable(predictor, window)[:2])
    columns = [window.study.inputs.index(v) for v in shown]
    ticks = tuple(np.linspace(v.low or 0, v.high or 0, _TICKS if len(shown) > 1 else 4 * _TICKS) for v in shown)
    grids = np.meshgrid(*ticks)
    at = zip(window.study.inputs, window.worst if cut == "worst corner" else window.target, strict=True)
    point = np.array([x if v.category else float(f"{x:.5g}") for v, x in at])
    through = judge.around(point) if cut == "hardest fruit" else Box(point, point)
    held = through.landmarks()
    points = np.repeat(held, grids[0].size, axis=0)
    points[:, columns] = np.tile(np.column_stack([grid.ravel() for grid in grids]), (len(held), 1))
    means = predictor.predict(points, list(window.limits))
    misses = [limit.excess(means[name]) / (np.ptp(means[name]) or 1) for name, limit in window.limits.items()]
    layers = (judge.odds.expected(points), np.max(misses, axis=0), -judge.inside(points))
    expected, excess, outside = (layer.reshape(-1, *grids[0].shape) for layer in layers)
    batches = np.unique(predictor.points[:: 1 + len(predictor.points) // _BATCHES_SHOWN, columns], axis=0)
    return OddsMap(
        window, shown, through, ticks, expected.min(axis=0), excess.max(axis=0), outside.max(axis=0), batches
    )
