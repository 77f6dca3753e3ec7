"""The points from which boxes grow."""

import numpy as np
from scipy.special import ndtri

from fruitcore.optimise.window.box import Box, Field, descend, distinct, evaluate
from fruitcore.optimise.window.judge import TOLERANCE, Judge
from fruitcore.optimise.window.sampling import spread

_SAMPLES = 600
_REACHES = (1, 0.3, 0.1, 0.03)
_OUTSIDE = 100.0


class Seeds:
    """A survey of the settings, each point judged at the worst end of the bands."""

    def __init__(self, judge: Judge) -> None:
        self.judge, self.space = judge, judge.space
        self.needed = float(np.arcsinh(ndtri(judge.aim.pass_rate)))
        bands = judge.around(judge.whole.low)
        self._bands = bands.landmarks()
        self.reach = Box(*(np.where(self.space.free, end, bands.centre) for end in (self.space.low, self.space.high)))
        count = max(_SAMPLES // len(self._bands), 150)
        rows = judge.predictor.points
        rows = np.vstack([judge.predictor.typical, rows[:: 1 + 3 * len(rows) // count]])
        sample = np.vstack([self.reach.clip(rows), self.space.points(spread(count, int(self.space.free.sum())))])
        self.points = np.unique(self.space.on_dials(sample), axis=0)
        self.costs = self.cost(self.points)

    def across_bands(self, points: np.ndarray) -> np.ndarray:
        return np.where(self.space.free, points[:, None], self._bands)

    def penalised(self, field: Field) -> Field:
        """`field` at its highest across the bands, and above all else outside the data or the constraints."""

        def cost(points: np.ndarray) -> np.ndarray:
            banded = self.across_bands(points)
            outside = -evaluate(self.judge.inside, banded).min(axis=1)
            outside = np.maximum(outside, self.space.excess(points).max(axis=1, initial=0))
            costs = _OUTSIDE + np.arcsinh(outside)
            if (inside := outside <= TOLERANCE).any():
                costs[inside] = np.arcsinh(evaluate(field, banded[inside]).max(axis=1))
            return costs

        return cost

    def cost(self, points: np.ndarray) -> np.ndarray:
        """Lower is safer; at most minus `needed` where a box can grow."""
        return self.penalised(lambda banded: -self.judge.odds.guide(banded))(points)

    def lowest(self, cost: Field, points: np.ndarray, costs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The best of `points`, each improved on the dials, best first."""
        starts = distinct(points, costs, self.reach, 3 if len(self.reach.axes) < 10 else 2)
        found, values = descend(cost, points[starts], self.reach, _REACHES, 5, self.space.on_dials)
        return found[np.argsort(values)], np.sort(values)

    def safest(self) -> tuple[np.ndarray, np.ndarray]:
        return self.lowest(self.cost, self.points, self.costs)

    def inside(self, costs: np.ndarray) -> np.ndarray:
        return costs < _OUTSIDE

    def nearest(self, wanted: np.ndarray, safest: np.ndarray) -> np.ndarray:
        """A point close to `wanted` (NaN: anything) from which a box can grow."""
        bar = max(-self.needed, self.cost(safest[None])[0])

        def distance(points: np.ndarray) -> np.ndarray:
            gaps = np.nan_to_num(points - wanted) * self.space.free
            # Another level of a category is further than any turn of the dials.
            return np.linalg.norm(
                np.where(self.judge.dials, gaps / self.reach.width.clip(1e-300), 9 * (gaps != 0)), axis=1
            )

        good = np.vstack([safest, self.points[self.costs <= bar]])
        ends = np.vstack([safest, good[np.argsort(distance(good))[:6]]])
        starts = np.where(np.isnan(wanted), ends, wanted)
        lines = starts + np.linspace(0, 1, 12)[:, None, None] * (ends - starts)
        trials = self.space.on_dials(self.reach.clip(lines.reshape(-1, len(wanted))))
        trials = np.vstack([ends, trials[self.cost(trials) <= bar]])
        return trials[distance(trials).argmin()]
