"""Processes for one response, on each scale that its rows make plausible."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from fruitcore.models.bend import Bend
from fruitcore.models.chunks import spread_over
from fruitcore.models.gp.cells import Cells
from fruitcore.models.gp.posterior import Posterior, at_peak, averaged
from fruitcore.models.gp.sparse import on_centres, thinned
from fruitcore.models.gp.tuning import climb
from fruitcore.models.member import Learned, Member, Target
from fruitcore.models.sample import Sample
from fruitcore.models.scale import Scale

MOST_AVERAGED = 99
"""Up to this many cells, the settings are averaged over rather than tuned."""
_MOST_TUNED, _MOST_EXACT = 700, 1600
_SCOUTED, _TWO_STARTS_FROM = 250, 45
_PLAIN_HEAD_START = 1.0


class Attempt:
    """A process on one scale. Making it only scouts the settings; the work is done when its results are asked for."""

    def __init__(self, sample: Sample, scale: Scale, start: np.ndarray | None, *, near: bool = False) -> None:
        """With `near`, the `start` is known to be close to the highest peak."""
        self.target = Target.of(scale, sample.values)
        self.cells, self.cell = Cells.of(sample, self.target.standard(sample.values))
        stretch = np.log(scale.slope(sample.values) / self.target.spread)
        self.stretch = np.bincount(self.cell, stretch) * self.cells.count / np.bincount(self.cell)
        scouted = self._some(_SCOUTED)
        self.scouted = self.cells.take(scouted)
        # With many rows the posterior often has two peaks, and a climb from the middle may end on the lower.
        starts = [start, self.cells.prior.short_range] if len(scouted) > _TWO_STARTS_FROM and not near else [start]
        self.peak = max((climb(self.scouted, each) for each in starts), key=lambda peak: peak.height)
        self.evidence = self.peak.evidence + self.stretch[scouted].sum() + _PLAIN_HEAD_START * (scale.shape == "plain")

    def _some(self, most: int) -> np.ndarray:
        """Cells to tune on. Small lots are taken whole, or what a lot shares could not be told from noise."""
        group = self.cells.group
        if len(group) <= most or group.max() < len(group) / 10:
            return spread_over(len(group), most)
        return np.sort(np.argsort(np.random.default_rng(0).permutation(group.max() + 1)[group], kind="stable")[:most])

    @cached_property
    def posterior(self) -> Posterior:
        cells, peak = self.cells, self.peak
        if len(cells) <= MOST_AVERAGED:
            return averaged(cells, peak)
        if len(cells) > _SCOUTED:
            peak = climb(cells.take(self._some(_MOST_TUNED)), peak.settings, steps=8, enough=0.5)
        if len(cells) > _MOST_EXACT:
            return on_centres(cells, peak)
        # With many cells to each setting, one group has next to no say in the settings.
        return thinned(cells, peak, at_peak(cells, peak, retune=len(cells) < min(8 * cells.prior.size, _MOST_TUNED)))

    def odds(self) -> float:
        """How many times better the inputs account for the rows than scatter alone does: the Bayes factor."""
        scatter = climb(replace(self.scouted, prior=self.scouted.prior.without_inputs()))
        return float(np.exp(min(self.peak.evidence - scatter.evidence, 100)))

    @property
    def learned(self) -> Learned:
        member = Member("Gaussian process", self.target, self.posterior.process)
        return Learned(member, self.posterior.held_mean[self.cell])

    @property
    def held_evidence(self) -> np.ndarray:
        """For each row, the evidence for this scale from all other groups."""
        own = self.posterior.held_score + np.bincount(self.cells.group, self.stretch)[self.cells.group]
        return self.evidence - own[self.cell]


@dataclass(frozen=True)
class Reference:
    """The likeliest process. Whichever model predicts, this one tells noise from what is not yet known."""

    sample: Sample
    attempt: Attempt
    rivals: tuple[Attempt, ...]
    """On other scales, likeliest first."""

    @classmethod
    def among(cls, sample: Sample, attempts: Iterable[Attempt]) -> Self:
        best, *others = sorted(attempts, key=lambda attempt: -attempt.evidence)
        return cls(sample, best, tuple(others))

    def bent(self, bend: Bend) -> Self:
        sample = replace(self.sample, features=bend(self.sample.features))
        return self.among(sample, (Attempt(sample, a.target.scale, a.peak.settings, near=True) for a in self.attempts))

    @property
    def attempts(self) -> tuple[Attempt, ...]:
        return (self.attempt, *self.rivals)

    @property
    def scale(self) -> Scale:
        return self.attempt.target.scale

    @cached_property
    def block_effect(self) -> np.ndarray:
        """For each row, on the working scale."""
        return self.attempt.target.spread * self.attempt.posterior.block_effect[self.attempt.cell]

    def without_blocks(self) -> np.ndarray:
        return self.scale.inverse(self.scale.forward(self.sample.values) - self.block_effect)


def learn_processes(sample: Sample, scales: list[Scale]) -> Reference:
    attempts: list[Attempt] = []
    for scale in scales:
        attempts.append(Attempt(sample, scale, attempts[-1].peak.settings if attempts else None))
    return Reference.among(sample, attempts)
