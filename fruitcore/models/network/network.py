"""A trained network with its scaling, so that it takes and gives real units."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from fruitcore.models.network.weights import Weights


@dataclass(frozen=True, eq=False)
class Scaling:
    """scaled = (value - origin) * factor + base, column by column."""

    origin: np.ndarray
    factor: np.ndarray
    base: float = 0.0

    @classmethod
    def of(cls, values: np.ndarray, ends: tuple[float, float] | None) -> Self:
        """Maps each column's range to `ends` or, without them, to mean 0 and standard deviation 1."""
        columns = np.ascontiguousarray(values.T)  # Reducing along rows of a tall array is several times slower.
        low = np.nanmin(columns, axis=1)
        span = np.nanmax(columns, axis=1) - low
        if ends is None:
            return cls(np.nanmean(columns, axis=1), 1 / np.where(span > 0, np.nanstd(columns, axis=1), 1))
        return cls(low, (ends[1] - ends[0]) / np.where(span > 0, span, 1), ends[0])

    def forward(self, values: np.ndarray) -> np.ndarray:
        return (values - self.origin) * self.factor + self.base

    def inverse(self, scaled: np.ndarray) -> np.ndarray:
        return (scaled - self.base) / self.factor + self.origin


@dataclass(frozen=True, eq=False)
class Network:
    weights: Weights
    inputs: Scaling
    outputs: Scaling

    def predict(self, x: np.ndarray) -> np.ndarray:
        """Rows x outputs."""
        return self.outputs.inverse(self.weights.forward(self.inputs.forward(x)))
