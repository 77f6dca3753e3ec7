"""Lots that nobody declared.

Consecutive batches often share both their inputs and an error of their own: the fruit, the shift, a fouled heater.
Held out one by one, each is given away by its neighbours, and the model looks far surer than it is.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from fruitcore.models.encoding import Encoding
from fruitcore.models.gp.learning import learn_processes
from fruitcore.models.sample import Sample, codes, group_means
from fruitcore.models.scale import Scale

_FEWEST_CONDITIONS, _FEWEST_STRETCHES = 20, 6
_JUMP = 0.1
"""In standard deviations of an input. A smaller step is the same setting, read off again."""
_CLEAR = 10
"""The gain in log evidence that shows an error to be shared."""
_ROWS_TRIED, _ROWS_OF_ONE = 150, 5


@dataclass(frozen=True)
class Log:
    """Rows in the order in which they were made or, without dates, typed."""

    encoding: Encoding
    points: np.ndarray
    blocks: np.ndarray | None
    dated: bool

    def lots(self, responses: Iterable[np.ndarray]) -> np.ndarray | None:
        """Each row's stretch, if there are stretches that act as lots. Identical inputs are always in the same one."""
        runs = codes(*self.points.T)
        if runs.max() + 1 < _FEWEST_CONDITIONS:
            return None
        features = self.encoding(self.points[np.unique(runs, return_index=True)[1]])
        steps = np.diff(features, axis=0)
        # An input by which the sheet is sorted says nothing about which batches were made together.
        telling = (steps.min(axis=0) < 0) & (steps.max(axis=0) > 0) | self.dated
        # Where all inputs stand still, the rows are replicates, and need no proof.
        if telling.any() and _are_stretches(repeats := _between_jumps(steps)) and _stand_still(features, repeats):
            return repeats[runs]
        if (held := slow_stretches(features[:, telling & self.encoding.numeric])) is None:
            return None
        # Without dates, a sheet that is sorted by its result would pass for a drift.
        found = [held, np.arange(len(held)) // int(np.sqrt(len(held)))] if self.dated else [held]
        candidates = [each[runs] for each in found if _are_stretches(each)]
        for values in responses if candidates else ():
            gains = [self._gain(lots, values) for lots in candidates]
            if max(gains) >= _CLEAR:
                return candidates[int(np.argmax(gains))]
        return None

    def _gain(self, lots: np.ndarray, values: np.ndarray) -> float:
        """In log evidence, from an error that each of the `lots` shares."""
        rows = np.random.default_rng(0).permutation(np.flatnonzero(np.isfinite(values)))
        rows = rows[pd.Series(rows).groupby(lots[rows]).cumcount() < max(_ROWS_OF_ONE, _ROWS_TRIED // (lots.max() + 1))]
        order = np.random.default_rng(0).permutation(lots.max() + 1)
        rows = rows[np.argsort(order[lots[rows]], kind="stable")[:_ROWS_TRIED]]
        if len(rows) < _FEWEST_CONDITIONS:
            return 0
        blocks, held = None if self.blocks is None else self.blocks[rows], np.ones(len(rows), dtype=bool)

        def evidence(labels: np.ndarray | None) -> float:
            sample = Sample.of(self.encoding, self.points[rows], values[rows], labels, blocks, held)
            return learn_processes(sample, [Scale()]).attempt.evidence

        return evidence(lots[rows]) - evidence(None)


def slow_stretches(features: np.ndarray) -> np.ndarray | None:
    """Between the jumps of the inputs that move slowly, if any do. Only those give the neighbours away."""
    steps = np.diff(features, axis=0)
    likeness = 1 - np.sum(steps**2, axis=0) / (2 * len(steps) * features.var(axis=0) + 1e-300)
    slow = likeness > max(0.35, 3 / np.sqrt(len(features)))
    return _between_jumps(steps[:, slow]) if slow.any() else None


def _between_jumps(steps: np.ndarray) -> np.ndarray:
    return np.append(0, np.cumsum((np.abs(steps) > _JUMP).any(axis=1)))


def _stand_still(features: np.ndarray, labels: np.ndarray) -> bool:
    """Small steps may also add up, as along a drying curve."""
    return all(np.std(column - group_means(column, labels)[labels]) < _JUMP / 2 for column in features.T)


def _are_stretches(labels: np.ndarray) -> bool:
    return bool(_FEWEST_STRETCHES <= labels[-1] + 1 < 0.7 * len(labels))
