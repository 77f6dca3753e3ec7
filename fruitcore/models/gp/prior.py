"""What is believed about a response before its rows are seen.

Every variance in the process is `exp(offset + loadings @ settings)`, where the settings are standard normal. One
setting for each input says how much it matters in all terms alike, so a few rows can switch a whole input off.
The response is standardised.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from fruitcore.models.encoding import BLANK, Encoding
from fruitcore.models.gp.process import Basis
from fruitcore.models.polynomial import exponents

_MOST_PAIRED_FEATURES = 24
_FEW_INPUTS, _ALL_MATTER = 4, 6
_STEPS = np.linspace(-1.6, 1.6, 5)

# The median of each part's variance, and the standard deviation of its logarithm.
PARTS = {
    "linear": (0.5, 0.9),
    "square": (0.04, 1.6),
    "pair": (0.03, 1.6),
    "steps": (0.07, 1.8),
    "metric": (0.9, 1.1),
    "blank": (0.5, 0.7),
    "smooth": (0.05, 2.2),
    "rough": (0.1, 1.8),
    "mark": (0.004, 2.8),
    "straight": (0.004, 2.8),
    "lot": (0.05, 2.0),
    "block": (0.1, 2.0),
    "run": (0.005, 2.5),
    "noise": (0.07, 2.1),
}
SPREADS = {"relevance": 1.1, "bend": 1.1, "square": 0.8}
# The last settings each scale several parts together. Below its threshold, one switches them off: many processes
# are as good as a quadratic, and some a plane.
GATES = {("steps", "smooth", "rough"): 0.2, ("square", "pair", "steps", "smooth", "rough"): -0.7}
_GATE_SPREAD, _GATE_STEEPNESS = 0.8, 15
SCALARS = ("smooth", "rough", "lot", "block", "run", "noise")


class Variances(NamedTuple):
    """With a leading axis where there are several settings."""

    basis: np.ndarray
    metric: np.ndarray
    blank: np.ndarray
    """What a blank in each input adds to a row's scatter."""
    smooth: np.ndarray
    rough: np.ndarray
    lot: np.ndarray
    block: np.ndarray
    run: np.ndarray
    """Shared by replicates, yet not explained by their inputs."""
    noise: np.ndarray

    @property
    def batch(self) -> np.ndarray:
        """How one more batch varies at known inputs, blocks apart."""
        return self.lot + self.run + self.noise


@dataclass(frozen=True)
class Prior:
    basis: Basis
    width: int
    """The number of features."""
    offset: np.ndarray
    loadings: np.ndarray

    @classmethod
    def of(cls, encoding: Encoding, absent: set[str], steepness: float) -> Self:
        """`absent` names the parts that these rows cannot show; `steepness` multiplies the plane's variance."""
        numeric = np.flatnonzero(encoding.numeric)
        basis = Basis(_factors(encoding), np.repeat(numeric, len(_STEPS)), np.tile(_STEPS, len(numeric)))
        inputs = int(encoding.owner.max()) + 1
        varied = max(len(np.unique(encoding.owner[np.isfinite(encoding.spread)])), 1)
        entries = _entries(encoding, basis, varied)
        absent = absent | {"unused"} | ({"mark", "straight"} - {part for part, _, _ in entries})
        parts = [part for part in PARTS if part not in absent]
        offset, loadings = np.zeros(len(entries)), np.zeros((len(entries), len(parts) + 3 * inputs + len(GATES)))
        # The more inputs there are, the likelier it is that a few of them do all the work.
        relevance = SPREADS["relevance"] * np.clip(varied / _ALL_MATTER, 1, 16) ** 0.25
        for row, (part, shared_by, features) in enumerate(entries):
            if part == "level" or part in absent:
                offset[row] = np.log(3) if part == "level" else -60
                continue
            offset[row], loadings[row, parts.index(part)] = np.log(PARTS[part][0] / shared_by), PARTS[part][1]
            offset[row] += np.log(steepness) * (part == "linear")
            loadings[row, -len(GATES) :] = [_GATE_SPREAD * (part in gated) for gated in GATES]
            for owner in np.unique(encoding.owner[features]):
                offset[row] -= relevance**2 / 4
                loadings[row, len(parts) + owner] = relevance
                if part in ("metric", "steps", "square"):
                    loadings[row, len(parts) + inputs + owner] = SPREADS["bend"]
                if part in ("steps", "square"):
                    loadings[row, len(parts) + 2 * inputs + owner] = SPREADS["square"]
        return cls(
            basis,
            len(encoding.owner),
            offset,
            loadings[:, loadings.any(axis=0) | (np.arange(loadings.shape[1]) < len(parts))],
        )

    @property
    def size(self) -> int:
        return self.loadings.shape[1]

    @property
    def short_range(self) -> np.ndarray:
        """Settings with a smooth surface that bends quickly, and hardly any rough one."""
        settings = np.zeros(self.size)
        settings[[list(PARTS).index(part) for part in ("metric", "smooth", "rough")]] = 1.5, -0.5, -2
        return settings

    def gated(self, settings: np.ndarray) -> np.ndarray:
        """Only draws of the settings pass the gates; the search for the likeliest ones needs smooth slopes."""
        shut = np.maximum(np.array(list(GATES.values())) - settings[:, -len(GATES) :], 0)
        return settings - np.pad(_GATE_STEEPNESS * shut, ((0, 0), (self.size - len(GATES), 0)))

    def without_inputs(self) -> Self:
        """The belief that the response is only its mean and scatter."""
        kept = np.isin(np.arange(len(self.offset)), [0, *range(len(self.offset) - 4, len(self.offset))])
        return replace(self, offset=np.where(kept, self.offset, -60), loadings=self.loadings * kept[:, None])

    def variances(self, settings: np.ndarray) -> Variances:
        values = np.exp(np.clip(self.offset + settings @ self.loadings.T, -60, 9))
        # Without a floor, rows that are free of noise would make the covariance singular.
        values[..., -1] += 1e-8 + 1e-11 * values.sum(axis=-1)
        first, second = len(self.basis), len(self.basis) + self.width
        scalars = np.moveaxis(values[..., -len(SCALARS) :], -1, 0)
        return Variances(values[..., :first], values[..., first:second], values[..., second : -len(SCALARS)], *scalars)


def _factors(encoding: Encoding) -> np.ndarray:
    """All terms of a quadratic or, where those would be too many, its plane and squares."""
    extra = [(-1, j) for j in np.flatnonzero(encoding.extra)]
    if len(encoding.owner) - len(extra) <= _MOST_PAIRED_FEATURES:
        return np.array([*exponents(encoding, 2), *extra])
    plane = [(-1, j) for j in exponents(encoding, 1)[:, 0]]
    return np.array(plane + [(j, j) for j in np.flatnonzero(encoding.numeric)] + extra)


def _entries(encoding: Encoding, basis: Basis, inputs: int) -> list[tuple[str, float, list[int]]]:
    """For each variance, in the order of `Variances`: its part, how many share that part, and its features."""
    entries: list[tuple[str, float, list[int]]] = []
    for first, second in basis.factors:
        if second >= 0 and encoding.extra[second]:
            entries.append(("mark" if encoding.level[second] == BLANK else "straight", 1, [second]))
        elif first < 0:
            entries.append(("level", 1, []) if second < 0 else ("linear", inputs, [second]))
        elif first == second:
            entries.append(("square", inputs, [first]))
        else:
            entries.append(("pair", max(inputs * (inputs - 1) / 2, 1), [first, second]))
    entries += [("steps", inputs * len(_STEPS) / 2, [j]) for j in basis.step_feature]
    # Among many inputs no rows are near each other: a short-range surface would pass for noise, and hide the noise.
    crowding = max(1, inputs / _FEW_INPUTS)
    entries += [("unused" if extra else "metric", inputs * crowding, [j]) for j, extra in enumerate(encoding.extra)]
    entries += [("blank", inputs, [j]) for j in np.unique(encoding.owner, return_index=True)[1]]
    return entries + [(part, 1 / min(crowding, 4) if part == "noise" else 1, []) for part in SCALARS]
