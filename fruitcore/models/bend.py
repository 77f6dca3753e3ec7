"""Diminishing returns: the first minutes or grams often do more than the last, so inputs bend towards logarithms."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from fruitcore.models.encoding import Encoding

# A logarithm starts this far below an input's least value, in ranges: at the input's own zero, within these limits.
_NEAREST, _FARTHEST = 0.05, 0.7


@dataclass(frozen=True)
class Bend:
    """Increasing, and straight beyond the values seen. Arrays have an entry for each of the features in `columns`."""

    columns: np.ndarray
    low: np.ndarray
    span: np.ndarray
    offset: np.ndarray
    share: np.ndarray
    """From 0 for a straight input to 1 for its logarithm."""
    centre: np.ndarray
    spread: np.ndarray

    @classmethod
    def of(cls, encoding: Encoding, features: np.ndarray, columns: np.ndarray, share: np.ndarray) -> Self:
        """Standardises `features` anew."""
        low, span = features[:, columns].min(axis=0), np.ptp(features[:, columns], axis=0)
        above_zero = (low + encoding.centre[columns] / encoding.spread[columns]) / span
        offset = np.where(above_zero > -1e-9, np.minimum(_NEAREST + above_zero, _FARTHEST), _FARTHEST)
        raw = cls(columns, low, span, offset, share, np.zeros(1), np.ones(1))
        bent = raw(features)[:, columns]
        return replace(raw, centre=bent.mean(axis=0), spread=bent.std(axis=0))

    def __call__(self, features: np.ndarray) -> np.ndarray:
        place = (features[:, self.columns] - self.low) / self.span
        inside, height = np.clip(place, 0, 1), np.log1p(1 / self.offset)
        # Below the values seen, the logarithm's own steep slope would make wild guesses.
        beyond = np.minimum(place, 0) + np.maximum(place - 1, 0) / ((1 + self.offset) * height)
        curve = np.log1p(inside / self.offset) / height + beyond
        bent = features.copy()
        bent[:, self.columns] = (place + self.share * (curve - place) - self.centre) / self.spread
        return bent


def bendable(encoding: Encoding, features: np.ndarray) -> np.ndarray:
    """The numbers that take three values or more, and are not compressed already."""
    between = ((features > features.min(axis=0)) & (features < features.max(axis=0))).any(axis=0)
    return np.flatnonzero(encoding.numeric & (encoding.knee == 0) & between)
