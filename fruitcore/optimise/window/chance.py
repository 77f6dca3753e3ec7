"""The chance that correlated noise stays within every side of every limit."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from fruitcore.models.tails import Tail

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(5)
_NEGLIGIBLE = 1e-6


@dataclass(frozen=True, eq=False)
class Sides:
    """The ends of the limits: a two-sided limit has two."""

    owner: np.ndarray
    """Which limit each side belongs to."""
    sign: np.ndarray
    """1 for an upper end, -1 for a lower one."""
    value: np.ndarray
    tails: tuple[tuple[Tail, ...], ...]
    """For each side, those that are heavier than a bell's and lie its way."""
    caution: float = 0
    """How many SDs to add to a count of upsets."""

    def of(self, limit: int) -> np.ndarray:
        return np.flatnonzero(self.owner == limit)

    @property
    def upset(self) -> int:
        """How many separate counts of upsets bear on the limits."""
        return len({tail for tails in self.tails for tail in tails if tail.upsets})

    def passing(self, margins: np.ndarray) -> np.ndarray:
        """Each limit's own pass rate. The last axis of `margins` holds each side's distance in noise SDs."""
        first_sides = np.flatnonzero(np.diff(self.owner, prepend=-1))
        failing = ndtr(-margins)
        for side, tails in enumerate(self.tails):
            bell = failing[..., side]
            bell += sum(np.maximum(tail.beyond(margins[..., side], self.caution) - bell, 0) for tail in tails)
        return np.clip(1 - np.add.reduceat(failing, first_sides, axis=-1), 1e-300, 1)

    def all_passing(self, margins: np.ndarray, correlation: np.ndarray, alone: np.ndarray | None = None) -> np.ndarray:
        """The rate of passing every limit. `correlation` is (points, limits, limits); `alone` saves `passing`.

        Each limit is conditioned on the earlier one that tells most about it: exact for two limits and for
        independent ones.
        """
        alone = self.passing(margins) if alone is None else alone
        at_risk = alone.reshape(-1, alone.shape[-1]).min(axis=0) < 1 - _NEGLIGIBLE
        together = alone[..., 0]
        for i in range(1, alone.shape[-1]):
            shift = np.zeros_like(together)
            for j in range(i):
                if at_risk[i] and at_risk[j] and correlation[:, i, j].any():
                    told = self._covariance(margins, i, j, correlation[:, i, j]) / alone[..., j].clip(_NEGLIGIBLE)
                    shift = np.where(np.abs(told) > np.abs(shift), told, shift)
            together = together * np.clip(alone[..., i] + shift, 0, 1)
        return np.minimum(together, alone.min(axis=-1))

    def _covariance(self, margins: np.ndarray, i: int, j: int, correlation: np.ndarray) -> np.ndarray:
        """Between passing limit i and passing limit j, by quadrature of Sheppard's integral for each pair of sides."""
        total = np.zeros(margins.shape[:-1])
        for s in self.of(i):
            for t in self.of(j):
                h, k = margins[..., s].clip(-8, 8), margins[..., t].clip(-8, 8)
                squares, product = (h * h + k * k) / 2, h * k
                end = np.arcsin(np.clip(self.sign[s] * self.sign[t] * correlation, -1, 1))
                for node, weight in zip(_NODES, _WEIGHTS, strict=True):
                    sine = np.sin(end * (node + 1) / 2)
                    total += weight * end / (4 * np.pi) * np.exp((product * sine - squares) / (1 - sine * sine))
        return total
