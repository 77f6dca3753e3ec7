"""A seldom measured response, predicted through one that follows it and is measured more often."""

from dataclasses import dataclass, replace

import numpy as np

from fruitcore.models.gp.learning import learn_processes
from fruitcore.models.member import Learned, Member, Target
from fruitcore.models.regressor import Regressor
from fruitcore.models.report import FEWEST_ROWS
from fruitcore.models.sample import Sample
from fruitcore.models.scale import Scale

MORE_CONDITIONS = 1.3
"""How many times as many conditions a lender needs. At the same ones, it knows nothing that the borrower does not."""
_CLOSE = 0.75


@dataclass(frozen=True)
class Lender:
    """Another response at the borrower's rows, in plant units."""

    name: str
    model: Regressor
    values: np.ndarray
    held_out: np.ndarray


@dataclass(frozen=True)
class Borrowed:
    """A multiple of the lender's prediction, and a process for the rest (Kennedy and O'Hagan, 2000)."""

    lender: Regressor
    slope: float
    rest: Member

    def predict(self, features: np.ndarray) -> np.ndarray:
        return self.slope * self.lender.predict(features) + self.rest.predict(features, self.rest.target.scale)


def learn_borrowed(sample: Sample, plain: Scale, lenders: list[Lender]) -> Learned | None:
    """From the lender that follows the response most closely, if any is close."""
    closeness = [_closeness(lender.values, sample) for lender in lenders]
    if max(closeness, default=0) < _CLOSE:
        return None
    lender = lenders[int(np.argmax(closeness))]
    # The lender has held out all rows but those that it lacks, cannot do without, or has thousands like.
    predicted = lender.model.predict(sample.features)
    lent, held_out = (np.where(np.isnan(each), predicted, each) for each in (lender.values, lender.held_out))
    slope = float(np.cov(lent, sample.values)[0, 1] / lent.var(ddof=1))
    rest = learn_processes(replace(sample, values=sample.values - slope * lent), [Scale()]).attempt.learned
    member = Member(f"estimate from {lender.name}", Target(plain), Borrowed(lender.model, slope, rest.member))
    # Both parts are held out by the same groups, so a batch's own lender value has no say in its prediction.
    return Learned(member, slope * held_out + rest.held_out_on(Scale()))


def _closeness(lent: np.ndarray, sample: Sample) -> float:
    both = np.isfinite(lent)
    if len(np.unique(sample.runs[both])) < FEWEST_ROWS or not np.ptp(lent[both]) * np.ptp(sample.values[both]):
        return 0
    return abs(float(np.corrcoef(lent[both], sample.values[both])[0, 1]))
