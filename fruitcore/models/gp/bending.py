"""How far to bend each input for one response."""

from dataclasses import replace

import numpy as np
from scipy.special import expit

from fruitcore.models.bend import Bend, bendable
from fruitcore.models.gp.learning import Attempt
from fruitcore.models.gp.tuning import climb
from fruitcore.models.sample import Sample

_MOST_BENT = 8
_PRIOR_ODDS = 2


def learn_bend(sample: Sample, straight: Attempt) -> Bend | None:
    """Each input is bent by the chance that its logarithm is the truth. Among many, only the strongest are tried."""
    cells, peak = straight.scouted, straight.peak
    factors, sizes = cells.prior.basis.factors, cells.prior.variances(peak.settings).basis
    able = bendable(sample.encoding, sample.features)
    strength = [sizes[: len(factors)] @ (factors == column).any(axis=1) for column in able]
    if not len(columns := able[np.argsort(strength)[-_MOST_BENT:]]):
        return None
    logarithms = Bend.of(sample.encoding, sample.features, columns, np.ones(len(columns)))(cells.features)
    evidence = []
    for column in columns:
        features = np.where(np.arange(logarithms.shape[1]) == column, logarithms, cells.features)
        evidence.append(climb(replace(cells, features=features), peak.settings, steps=1).evidence)
    share = expit(np.array(evidence) - peak.evidence + np.log(_PRIOR_ODDS))
    return Bend.of(sample.encoding, sample.features, columns, share)
