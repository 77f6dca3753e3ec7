"""The odds that a batch meets every limit, at points and over a box."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import ndtr, ndtri

from fruitcore.models.predictor import Predictor
from fruitcore.optimise.window.margins import Gauge, Margins
from fruitcore.optimise.window.worlds import WORLDS, Worlds, noise_ratio, noise_ratios
from fruitcore.study.aim import Aim, Limit
from fruitcore.study.study import Study

CONFIDENCE = 0.9
_RISK, _MISFIT = 0.05, 1.1
"""No model knows all of its own error. Taken at its word, as few as 80% of windows held on simulated processes; so
half of the allowed risk is kept in reserve, and the model's error is taken as a tenth larger."""
_CAUTION = 1.9
"""SDs of doubt in `guide`, and in the count of upsets: about what holding a whole box costs."""
_HOPELESS = 0.01


def response_limits(study: Study, aim: Aim) -> dict[str, Limit]:
    """The specifications, in the study's order."""
    return {v.name: aim.limits[v.name] for v in study.responses if aim.limits.get(v.name, Limit()) != Limit()}


@dataclass(frozen=True)
class Rates:
    together: float
    each: dict[str, float]


class Odds:
    def __init__(self, predictor: Predictor, limits: dict[str, Limit]) -> None:
        self.predictor, self.limits = predictor, limits
        self.gauge = Gauge(predictor, limits)
        self._sides = self.gauge.sides
        # Several counts of upsets are seldom all too low.
        self._cautious = replace(self._sides, caution=_CAUTION / np.sqrt(self._sides.upset or 1))
        self._guided: dict[bytes, np.ndarray] = {}

    @cached_property
    def worlds(self) -> Worlds:
        return Worlds(self.predictor, self.gauge.measured)

    def guide(self, points: np.ndarray) -> np.ndarray:
        """A cautious pass rate as a normal score. It is quick and never flat, so it steers searches."""
        return self.guides(points)[:, 0]

    def guides(self, points: np.ndarray) -> np.ndarray:
        """`guide`, then a column for each side of each limit. A search comes back to half of its points."""
        keys = [point.tobytes() for point in points]
        if new := {key: i for i, key in enumerate(keys) if key not in self._guided}:
            self._guided.update(zip(new, self._guides(points[list(new.values())]), strict=True))
        return np.array([self._guided[key] for key in keys])

    def _guides(self, points: np.ndarray) -> np.ndarray:
        margins = self.gauge.margins(points)
        shrink = 1 - noise_ratio(margins.dof, ndtr(-_CAUTION))[self._sides.owner]
        sides = margins.sides - np.hypot(_CAUTION * _MISFIT * self.doubt(margins), shrink * margins.sides)
        rate = self._cautious.all_passing(sides, margins.correlation)
        score = np.where(rate > 1 - 1e-12, sides.min(axis=1), ndtri(rate.clip(_HOPELESS, 1 - 1e-12)))
        shortfall = (sides - ndtri(_HOPELESS)).clip(max=0).sum(axis=1) + 0.1 * sides.clip(max=0).sum(axis=1)
        return np.column_stack([score + (rate < _HOPELESS) * shortfall, sides])

    def doubt(self, margins: Margins) -> np.ndarray:
        """(points, sides): the model's SD in noise SDs."""
        variance = ((margins.errors @ self.gauge.noise_correlation) * margins.errors).sum(axis=2)
        return np.sqrt(variance.clip(0))[:, self._sides.owner]

    def expected(self, points: np.ndarray) -> np.ndarray:
        """The pass rate to expect at each point, all doubt averaged in."""
        margins = self.gauge.margins(points)
        return self._sides.all_passing(self._averaged(margins), margins.correlation)

    def expected_each(self, points: np.ndarray) -> np.ndarray:
        """(points, limits): `expected` for each limit on its own."""
        return self._sides.passing(self._averaged(self.gauge.margins(points)))

    def average(self, points: np.ndarray) -> Rates:
        margins = self.gauge.margins(points)
        sides = self._averaged(margins)
        together = self._sides.all_passing(sides, margins.correlation).mean()
        return self._rates(together, self._sides.passing(sides).mean(axis=0))

    def _averaged(self, margins: Margins) -> np.ndarray:
        # The normal approximation to the noncentral t.
        dof = margins.dof[self._sides.owner]
        spread = np.sqrt(1 + self.doubt(margins) ** 2 + margins.sides**2 / (2 * dof))
        return margins.sides * (1 - 1 / (4 * dof)) / spread

    def assured(self, points: np.ndarray) -> Rates:
        """The pass rates that hold at all of `points` at once, with the confidence that a window promises.

        Taking the worst point within each world, and only then the quantile over worlds, charges for every place
        where the box could fail, however the search came by it.
        """
        margins = self.gauge.margins(points)
        owner = self._sides.owner
        shifts = _MISFIT * (self.worlds.model_errors(points) @ margins.errors.transpose(0, 2, 1)).transpose(1, 0, 2)
        ratios = noise_ratios(tuple(margins.dof))[:, None, owner]
        sides = margins.sides * ratios - self._sides.sign * shifts[..., owner]
        alone = self._cautious.passing(sides)
        together = self._sides.all_passing(sides, margins.correlation, alone).min(axis=1)
        rank = round(_RISK * WORLDS) - 1
        return self._rates(np.sort(together)[rank], np.sort(alone.min(axis=1), axis=0)[rank])

    def _rates(self, together: float, each: np.ndarray) -> Rates:
        return Rates(float(together), dict(zip(self.limits, each.tolist(), strict=True)))
