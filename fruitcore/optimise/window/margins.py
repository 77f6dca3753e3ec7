"""How far the limits lie from what the model expects, in batch-noise SDs."""

from dataclasses import dataclass

import numpy as np

from fruitcore.models.derivation import with_derived
from fruitcore.models.predictor import Predictor
from fruitcore.models.tails import Tail
from fruitcore.optimise.window.chance import Sides
from fruitcore.optimise.window.sampling import matrix_root, normals
from fruitcore.study.aim import Limit

_FAR = 1e6
_STEADY = 1e-5
_BATCHES = 128
_KNOTS = np.array([0, 6, 24, 64, 104, 122])
"""Where the groups of ranked batches start. A group's mean is steadier than any one rank."""


@dataclass(frozen=True, eq=False)
class Margins:
    sides: np.ndarray
    """(points, sides): positive where the prediction meets that end of its limit."""
    errors: np.ndarray
    """(points, limits, measured): the shift that one SD of error in a measured response's model causes."""
    correlation: np.ndarray
    """(points, limits, limits): of the batch noise."""
    dof: np.ndarray
    """(limits): the degrees of freedom behind the noise level."""


class Gauge:
    """Measures margins against a set of limits on responses."""

    def __init__(self, predictor: Predictor, limits: dict[str, Limit]) -> None:
        self.predictor, self.names = predictor, list(limits)
        behind = [predictor.sources([name]) for name in limits]
        self.measured = predictor.sources(limits)
        self._behind = [[self.measured.index(name) for name in names] for names in behind]
        self.noise_correlation = predictor.noise_correlation(self.measured)
        ends = [
            (i, sign, end)
            for i, limit in enumerate(limits.values())
            for sign, end in ((-1, limit.low), (1, limit.high))
            if end is not None
        ]
        owners, signs, values = map(np.array, zip(*ends, strict=True))
        self.sides = Sides(owners, signs, values, tuple(self._tails(self.names[i], sign) for i, sign, _ in ends))
        self._ends = {name: self._working(name) for name in limits if name in self.measured}

    def _tails(self, name: str, sign: int) -> tuple[Tail, ...]:
        """A tail in any of its sources may move a derived result either way."""
        found = [each for source in self.predictor.sources([name]) for each in self.predictor.reports[source].tails]
        return tuple(each for each in found if each.sign == sign or name not in self.measured)

    def margins(self, points: np.ndarray) -> Margins:
        found = self.predictor.belief(points, self.measured)
        beliefs = [found[name] for name in self.measured]
        mean = np.column_stack([belief.mean for belief in beliefs])
        noise = np.column_stack([belief.noise_sd for belief in beliefs]).clip(1e-12)
        doubt = np.column_stack([belief.model_sd for belief in beliefs]) / noise
        sides = np.empty((len(points), len(self.sides.owner)))
        loadings = np.zeros((len(points), len(self.names), len(self.measured)))
        for i, name in enumerate(self.names):
            own = self.sides.of(i)
            if name in self.measured:
                j = self.measured.index(name)
                distance = (self._ends[name] - mean[:, [j]]) / noise[:, [j]]
                # A result that never varied meets a limit at that very value, such as no defects.
                steady = noise[:, [j]] < _STEADY * np.maximum(np.abs(mean[:, [j]]), 1)
                distance = np.where(steady & (np.abs(distance) < 1e-3), self.sides.sign[own] * _FAR, distance)
                loadings[:, i, j] = 1
            else:
                distance, loadings[:, i] = self._derived(name, self.sides.value[own], points, mean, noise, doubt)
            sides[:, own] = np.clip(self.sides.sign[own] * distance, -_FAR, _FAR)
        correlation = loadings @ self.noise_correlation @ loadings.transpose(0, 2, 1)
        dof = np.array([min((np.min(beliefs[j].noise_dof) for j in used), default=_FAR) for used in self._behind])
        return Margins(sides, loadings * doubt[:, None], correlation, dof.clip(1, _FAR))

    def _working(self, name: str) -> np.ndarray:
        """A limit's ends on the working scale. One that a physical bound already secures lies infinitely far."""
        own, scale = self.sides.of(self.names.index(name)), self.predictor.scale(name)
        ends, sign = self.sides.value[own], self.sides.sign[own]
        return np.where(np.where(sign > 0, ends >= scale.high, ends <= scale.low), sign * np.inf, scale.forward(ends))

    def _derived(
        self, name: str, ends: np.ndarray, points: np.ndarray, mean: np.ndarray, noise: np.ndarray, doubt: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Distances and noise loadings from simulated batches, which keep a ratio's skew and an index's kinks."""
        white = normals(_BATCHES, len(self.measured))
        root = matrix_root(self.noise_correlation)
        scores, widening = white @ root, np.hypot(1, doubt)
        columns = {}
        for j in self._behind[self.names.index(name)]:
            working = mean[:, j] + (noise * widening)[:, j] * scores[:, [j]]
            columns[self.measured[j]] = self.predictor.scale(self.measured[j]).inverse(working)
        values = with_derived(self.predictor.study, points, columns, [name])[name]
        values = np.nan_to_num(np.broadcast_to(values, (_BATCHES, len(points))).T.copy(), nan=_FAR**2)
        slopes = (values - values.mean(axis=1, keepdims=True)) @ np.linalg.pinv(scores, rcond=1e-6).T
        slopes = slopes + 1e-12 * (np.abs(slopes @ root).sum(axis=1, keepdims=True) < 1e-12)
        slopes /= np.linalg.norm(slopes @ root, axis=1, keepdims=True)
        # Reading the ranks against the best linear stand-in cancels most of the sample's own unevenness.
        quantiles, normal_scores = (
            np.add.reduceat(np.sort(a), _KNOTS, axis=1) / np.diff([*_KNOTS, _BATCHES])
            for a in (values, slopes @ scores.T)
        )
        noise_share = np.linalg.norm(slopes / widening @ root, axis=1, keepdims=True)
        return _interpolated(ends, quantiles, normal_scores) / noise_share, slopes / widening / noise_share


def _interpolated(at: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Each row's broken line through (x, y), continued past its ends."""
    piece = (x[:, None, 1:-1] < at[None, :, None]).sum(axis=2)
    x0, x1, y0, y1 = (np.take_along_axis(a, piece + step, axis=1) for a in (x, y) for step in (0, 1))
    return y0 + (at - x0) * (y1 - y0) / np.maximum(x1 - x0, 1e-12)
