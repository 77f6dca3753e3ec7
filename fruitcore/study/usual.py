"""Values that look like slips of the hand, such as 600 among 60s."""

from dataclasses import dataclass
from typing import Self

import numpy as np

_SAMPLE = 20_000
_FEWEST_ROWS = 20
_RARE = 0.02


@dataclass(frozen=True)
class Usual:
    """Most values lie from `low` to `high`, and only a slip beyond `floor` or `ceiling`."""

    low: float = -np.inf
    middle: float = 0
    high: float = np.inf
    floor: float = -np.inf
    ceiling: float = np.inf

    @classmethod
    def of(cls, values: np.ndarray) -> Self:
        values = values[:: len(values) // _SAMPLE + 1]
        values = np.sort(values[~np.isnan(values)])
        if len(values) < 5:
            return cls()
        trim = max(1, len(values) // 20)
        low, middle, high = values[trim], values[len(values) // 2], values[-1 - trim]
        margin = max(3 * (high - low), 0.75 * abs(middle))
        # Counts and concentrations thin out gradually over orders of magnitude; a slip stands alone.
        beyond = np.maximum(values - high, low - values)
        if not margin or np.sum((beyond > margin / 3) & (beyond <= margin)) >= 2:
            return cls(low, middle, high)
        # A lost digit: 6 among values from 50 to 90.
        floor = max(low / 5, low - margin) if 0 < low > high / 3 else low - margin
        return cls(low, middle, high, floor, high + margin)

    def excludes(self, values: np.ndarray) -> np.ndarray:
        return (values < self.floor) | (values > self.ceiling)


def slips_among(values: np.ndarray) -> np.ndarray:
    """Far values are to be expected of a lopsided input, and are trials where a setting is otherwise held."""
    usual = Usual.of(values)
    far, even = usual.excludes(values), usual.high - usual.middle < 2.5 * (usual.middle - usual.low)
    count = np.isfinite(values).sum()
    return far & bool(even and count >= _FEWEST_ROWS and far.sum() <= max(1, _RARE * count))
