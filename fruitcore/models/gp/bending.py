"""How far to bend each input for one response."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from fruitcore.models.bend import Bend, bendable
from fruitcore.models.gp.learning import Attempt
from fruitcore.models.gp.posterior import left_out_at
from fruitcore.models.gp.tuning import climb
from fruitcore.models.sample import Sample

_MOST_BENT = 8
_PRIOR_ODDS = 2


@dataclass(frozen=True)
class Bending:
    bend: Bend | None = None
    hindsight: np.ndarray | float = 0
    """How far each row's held-out prediction moved, in plant units, because its group had a say in the bend."""
    widening: float = 1
    """The model's doubt with that about the bend, over its doubt without."""


def learn_bend(sample: Sample, straight: Attempt) -> Bending:
    """Each input is bent by the chance that its logarithm is the truth."""
    cells, peak = straight.scouted, straight.peak
    if not len(columns := _strongest(bendable(sample.encoding, sample.features), straight)):
        return Bending()
    logarithms = Bend.of(sample.encoding, sample.features, columns, np.ones(len(columns)))(cells.features)
    one_bent = (np.where(np.arange(logarithms.shape[1]) == column, logarithms, cells.features) for column in columns)
    bent = [replace(cells, features=features) for features in one_bent]
    peaks = [climb(each, peak.settings, steps=1) for each in bent]
    odds = np.array([each.evidence for each in peaks]) - peak.evidence + np.log(_PRIOR_ODDS)
    bend = Bend.of(sample.encoding, sample.features, columns, share := expit(odds))
    # Among more cells than are scouted, one group has next to no say, and the process makes up for a wrong bend.
    if len(cells) < len(straight.cells):
        return Bending(bend)
    held = np.nan_to_num([left_out_at(*pair) for pair in zip([cells, *bent], [peak, *peaks], strict=True)])
    moves, _, scores = (held[1:] - held[0]).swapaxes(0, 1)
    moved = np.sum((share[:, None] - expit(odds[:, None] - scores)) * moves, axis=0)[straight.cell]
    widening = 1 + np.sum(share * (1 - share) @ moves**2) / (held[:, 1].mean(axis=0).sum() + 1e-300)
    return Bending(bend, moved * straight.target.spread / straight.target.scale.slope(sample.values), float(widening))


def _strongest(columns: np.ndarray, attempt: Attempt) -> np.ndarray:
    prior = attempt.cells.prior
    factors, sizes = prior.basis.factors, prior.variances(attempt.peak.settings).basis
    strength = [sizes[: len(factors)] @ (factors == column).any(axis=1) for column in columns]
    return columns[np.argsort(strength)[-_MOST_BENT:]]
