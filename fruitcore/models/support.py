"""Where the data can vouch for a prediction."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from fruitcore.models.chunks import by_chunks, spread_over
from fruitcore.models.encoding import Encoding

_MOST_ANCHORS = 300
_MOST_LEVELS = 7
_CLUMP_WIDTH = 0.06
_EDGE = 0.02
"""How far past the last row, as a share of an input's range, still counts as inside."""


@dataclass(frozen=True)
class Support:
    """A point is inside if it passes four tests, each of which catches what the others miss.

    It lies within each input's range; within the ellipsoid of the rows, which follows their correlations; in no
    wide empty band of one input; and near some row. Between the levels of a designed experiment counts as near.
    """

    encoding: Encoding
    middle: np.ndarray
    span: np.ndarray
    """Features are measured from the middle of their range, in ranges."""
    reach: np.ndarray
    ellipsoid: np.ndarray
    gaps: np.ndarray
    """A row for each empty band: its feature, middle and half-width."""
    anchors: np.ndarray
    radius: float

    @classmethod
    def of(cls, points: np.ndarray, levels: list[int]) -> Self:
        encoding = Encoding.of(points, levels)
        features = _features(encoding, points)
        low, high = features.min(axis=0), features.max(axis=0)
        middle, span = (low + high) / 2, np.where(high > low, high - low, 1)
        rows = (features - middle) / span
        distinct = np.unique(rows[spread_over(len(rows), 20_000)], axis=0)
        steps = _design_steps(distinct, encoding.numeric)
        scattered = encoding.numeric & (steps == 0)
        reach = (high > low) / 2 + _EDGE + scattered * min(0.05, 1 / len(distinct))
        anchors, radius = _anchors(rows, distinct)
        rounded = encoding.numeric & ~_evenly_filled(distinct, scattered)
        ellipsoid = np.zeros((len(rounded), rounded.sum()))
        ellipsoid[rounded] = _ellipsoid(features[:, rounded], len(distinct), designed=not scattered.any())
        radius = float(np.hypot(radius, np.linalg.norm(steps) / 2))
        return cls(encoding, middle, span, reach, ellipsoid, _gaps(distinct, scattered), anchors, radius)

    def excess(self, points: np.ndarray) -> np.ndarray:
        """Zero or less inside the data; outside, roughly the distance to it as a share of the data's own reach."""
        return by_chunks(self._excess, np.atleast_2d(points), len(self.anchors) // 2 + len(self.middle))

    def _excess(self, points: np.ndarray) -> np.ndarray:
        features = _features(self.encoding, points)
        rows = (features - self.middle) / self.span
        excess = 2 * (np.abs(rows) - self.reach).T.copy().max(axis=0)
        whitened = features @ self.ellipsoid
        excess = np.maximum(excess, np.sqrt(np.einsum("ij,ij->i", whitened, whitened)) - 1)
        for feature, middle, half in self.gaps:
            excess = np.maximum(excess, 2 * (half - np.abs(rows[:, int(feature)] - middle)))
        return np.maximum(excess, _nearest(rows, self.anchors) / self.radius - 1)


def _features(encoding: Encoding, points: np.ndarray) -> np.ndarray:
    """As the models see them, except that an input that never varied shows how far it has now moved."""
    features = encoding(points)
    for j in np.flatnonzero(np.isinf(encoding.spread)):
        values, centre = points[:, encoding.owner[j]], encoding.centre[j]
        if encoding.level[j] >= 0:
            values = np.where(np.isnan(values), centre, values == encoding.level[j])
        features[:, j] = np.nan_to_num(values - centre) / (abs(centre) or 1)
    return features


def _squared_distances(rows: np.ndarray, anchors: np.ndarray) -> np.ndarray:
    """An anchor a row, less each point's own squared length."""
    return (-2 * anchors) @ rows.T.astype(anchors.dtype) + np.einsum("ij,ij->i", anchors, anchors)[:, None]


def _nearest(rows: np.ndarray, anchors: np.ndarray) -> np.ndarray:
    return np.sqrt(np.maximum(_squared_distances(rows, anchors).min(axis=0) + np.einsum("ij,ij->i", rows, rows), 0))


def _anchors(rows: np.ndarray, distinct: np.ndarray) -> tuple[np.ndarray, float]:
    """Rows spread over the data, and how far from the nearest of them a new row like the others may fall."""
    distance, chosen = np.full(len(distinct), np.inf), [0]
    while len(chosen) < min(len(distinct), _MOST_ANCHORS):
        distance = np.minimum(distance, _nearest(distinct, distinct[chosen[-1:]]))
        # Replicates whose settings were read off anew would make the rows seem far denser than they are.
        if distance.max() < 2 * _EDGE:
            break
        chosen.append(int(distance.argmax()))
    anchors = distinct[chosen].astype(np.float32)
    cover = by_chunks(lambda part: _nearest(part, anchors), rows, len(anchors)).max()
    among = _squared_distances(anchors, anchors) + np.sum(anchors**2, axis=1)
    second_nearest = np.sqrt(np.maximum(np.sort(among, axis=0)[min(2, len(anchors) - 1)], 0))
    return anchors, float(max(1.05 * cover, 1.8 * np.quantile(second_nearest, 0.9), _EDGE))


def _design_steps(rows: np.ndarray, numeric: np.ndarray) -> np.ndarray:
    """For an input set at a few levels, independently of the others, the widest step between them; else 0."""
    steps = np.zeros(rows.shape[1])
    centred = rows - rows.mean(axis=0)
    unit = centred / np.maximum(np.linalg.norm(centred, axis=0), 1e-12)
    correlation = np.abs(unit.T @ unit - np.eye(len(steps))).max(axis=0)
    for j in np.flatnonzero(numeric & (correlation < 0.7)):
        values = np.unique(rows[:, j])
        clumps = np.split(values, np.flatnonzero(np.diff(values) > _CLUMP_WIDTH / 2) + 1)
        if len(clumps) <= min(_MOST_LEVELS, 0.6 * len(rows)) and max(map(np.ptp, clumps)) <= _CLUMP_WIDTH:
            steps[j] = np.diff(values).max()
    return steps


def _evenly_filled(rows: np.ndarray, scattered: np.ndarray) -> np.ndarray:
    """The inputs that spread evenly over their range, whatever the others do. Their region has corners."""
    count, width = rows.shape
    centred = rows - rows.mean(axis=0)
    unit = centred / np.maximum(centred.std(axis=0), 1e-12)
    explained = 1 - 1 / np.linalg.inv(unit.T @ unit / count + 1e-6 * np.eye(width)).diagonal()
    by_chance = (width - 1 + 4 * np.sqrt(2 * (width - 1))) / count
    # An even spread has a kurtosis of 1.8, and a bell 3.
    flat = np.mean(unit**4, axis=0) < 2.1 + 2 / np.sqrt(count)
    return np.asarray(scattered & flat & (explained < np.clip(by_chance, 0.05, 0.5)))


def _gaps(rows: np.ndarray, scattered: np.ndarray) -> np.ndarray:
    """Empty bands too wide to be chance: among evenly scattered rows, one table in a thousand would have one."""
    count = len(rows)
    widest = max(0.2, 1 - (0.001 / count) ** (1 / max(count - 2, 1)))
    gaps = []
    for j in np.flatnonzero(scattered):
        values = np.unique(rows[:, j])
        for at in np.flatnonzero(np.diff(values) > widest):
            width = values[at + 1] - values[at]
            gaps.append((j, values[at] + width / 2, 0.4 * width))
    return np.array(gaps).reshape(-1, 3)


def _ellipsoid(features: np.ndarray, distinct: int, *, designed: bool) -> np.ndarray:
    """The matrix that takes the ellipsoid around the rows to the unit ball."""
    count, width = features.shape
    values, vectors = np.linalg.eigh(features.T @ features / count)
    whitening = vectors / np.sqrt(np.maximum(values, 0) + 1e-3 + 0.1 * (width / distinct) ** 2)
    farthest = float(np.sum((features @ whitening) ** 2, axis=1).max())
    if not designed:
        # The ellipsoid was fitted to these rows; this is the farthest one's distance had it been left out.
        farthest /= max(1 - farthest / count, 0.25 if width < distinct / 3 else 0.02)
    return whitening / (1.05 * np.sqrt(max(farthest, 1e-9)))
