"""Points in plant units to the features that models work on."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from fruitcore.models.chunks import spread_over

# Two levels of a category then lie as far apart as the two levels of a standardised factor.
_LEVEL_HEIGHT = np.sqrt(2)
_SKEWED = 1.5
_ROWS_TO_JUDGE_SKEW = 40
NUMBER, BLANK, STRAIGHT = -1, -2, -3


@dataclass(frozen=True)
class Encoding:
    """Numbers are standardised, a category gets a column per level, and a blank is filled from the other inputs."""

    owner: np.ndarray
    """For each feature, the input that it comes from."""
    level: np.ndarray
    """For each feature, the level that it stands for, or `NUMBER`; `BLANK` if it marks that its input is blank; or
    `STRAIGHT` for a compressed number as it was measured, since a response may well be proportional to it."""
    knee: np.ndarray
    """A long-tailed number is compressed above this size; 0 leaves it as it is."""
    centre: np.ndarray
    spread: np.ndarray
    precision: np.ndarray
    """The features' inverse covariance, for filling blanks."""

    @classmethod
    def of(cls, points: np.ndarray, levels: list[int], *, adapt: bool = False) -> Self:
        """`levels` has each input's number of levels, 0 for a number. `adapt` compresses tails and marks blanks."""
        points = points[spread_over(len(points), 20_000)]
        knees = np.array([_knee(points[:, i]) if adapt and not count else 0 for i, count in enumerate(levels)])
        features = [(i, at) for i, count in enumerate(levels) for at in range(count) or [NUMBER]]
        features += [(i, BLANK) for i in (_often_blank(points) if adapt else [])]
        owner, level = np.array(features + [(i, STRAIGHT) for i in np.flatnonzero(knees)]).T
        knee = knees[owner] * (level == NUMBER)
        raw = np.ma.masked_invalid(_expanded(points, owner, level, knee))
        centre, spread = raw.mean(axis=0).filled(0), raw.std(axis=0).filled(0)
        # An input that never varied says nothing, whatever is asked of it later.
        varied = (raw.max(axis=0) > raw.min(axis=0)).filled(False)
        spread = np.where(varied, np.where(np.isin(level, (NUMBER, STRAIGHT)), spread, 1 / _LEVEL_HEIGHT), np.inf)
        scaled = ((raw - centre) / spread).filled(0)
        return cls(owner, level, knee, centre, spread, _precision(scaled, ~np.ma.getmaskarray(raw)))

    @cached_property
    def numeric(self) -> np.ndarray:
        return (self.level == NUMBER) & np.isfinite(self.spread)

    @cached_property
    def extra(self) -> np.ndarray:
        """The features that only add a straight term: they have no part in products or distances."""
        return self.level < NUMBER

    def __call__(self, points: np.ndarray) -> np.ndarray:
        features = (_expanded(points, self.owner, self.level, self.knee) - self.centre) / self.spread
        if np.isnan(features.sum()):
            rows = np.isnan(features).any(axis=1)
            features[rows] = self._filled(features[rows])
        return features

    def _filled(self, features: np.ndarray) -> np.ndarray:
        """Each blank as its expectation given the rest of its row, found by Gauss-Seidel sweeps."""
        blank = np.isnan(features)
        features = np.where(blank, 0.0, features)
        gaps = [(j, np.flatnonzero(blank[:, j])) for j in np.flatnonzero(blank.any(axis=0))]
        for _ in range(10):
            for j, rows in gaps:
                features[rows, j] -= features[rows] @ self.precision[j] / self.precision[j, j]
        return features


def _expanded(points: np.ndarray, owner: np.ndarray, level: np.ndarray, knee: np.ndarray) -> np.ndarray:
    raw = np.asarray(points, dtype=float)[:, owner]
    if (levelled := level >= 0).any():
        codes = raw[:, levelled]
        raw[:, levelled] = np.where(np.isnan(codes), np.nan, codes == level[levelled])
    if (marks := level == BLANK).any():
        raw[:, marks] = np.isnan(raw[:, marks])
    if (bent := knee > 0).any():
        raw[:, bent] = np.arcsinh(raw[:, bent] / knee[bent])
    return raw


def _often_blank(points: np.ndarray) -> np.ndarray:
    """A blank often means something, such as "none added". Inputs that are blank in the same rows share one mark."""
    blanks = np.isnan(points).T
    fewer = np.minimum(blanks.sum(axis=1), (~blanks).sum(axis=1))
    often = np.flatnonzero(fewer >= np.clip(len(points) / 20, 3, 30))
    return np.array(sorted({blanks[i].tobytes(): i for i in often}.values()), dtype=int)


def _knee(column: np.ndarray) -> float:
    values = column[~np.isnan(column)]
    distinct, sizes = np.unique(values), np.abs(values[values != 0])
    if len(distinct) < 3:
        return 0
    # Doses of 1, 10 and 100 show their scale in a few rows; any other long tail takes many to tell from chance.
    if distinct[0] >= 0 and sizes.max() >= 50 * sizes.min() and sizes.max() > 8 * np.median(sizes):
        return float(np.quantile(sizes, 0.1)) / 2
    deviations = values - values.mean()
    skewed = abs(np.mean(deviations**3)) > _SKEWED * np.mean(deviations**2) ** 1.5
    return float(np.median(sizes)) / 2 if skewed and len(values) >= _ROWS_TO_JUDGE_SKEW and len(distinct) >= 10 else 0


def _precision(scaled: np.ndarray, known: np.ndarray) -> np.ndarray:
    pairs = known.T.astype(float) @ known
    values, vectors = np.linalg.eigh(scaled.T @ scaled / np.maximum(pairs, 1))
    ridge = 0.02 + scaled.shape[1] / len(scaled)
    return (vectors / (np.maximum(values, 0) + ridge)) @ vectors.T
