"""`auto`: which models to average, and with what weights."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from fruitcore.models.borrowing import Borrowed
from fruitcore.models.gp.learning import MOST_AVERAGED, Reference
from fruitcore.models.gp.process import Process
from fruitcore.models.member import Learned, Member
from fruitcore.models.networks import MOST_FEATURES, learn_committee
from fruitcore.models.report import independent_rows
from fruitcore.models.sample import codes
from fruitcore.models.trees import learn_trees

_IDLE = 0.006
_SLIGHT = 0.05
_CELLS_FOR_EVERY_SCALE = 700
_ROWS_FOR_OTHERS = 100


@dataclass(frozen=True)
class Blend:
    members: tuple[Member, ...]
    weights: np.ndarray
    """Zero for a member that is not worth keeping."""
    held_out: np.ndarray
    """On the working scale, blocks included. Each row's weights were chosen without that row."""

    @property
    def kept(self) -> list[tuple[Member, float]]:
        return [(member, weight) for member, weight in zip(self.members, self.weights, strict=True) if weight]


def alone(learned: Learned, reference: Reference) -> Blend:
    return Blend((learned.member,), np.ones(1), _held_out(learned, reference))


def processes(reference: Reference) -> Blend:
    """The processes on all scales."""
    learned = _on_each_scale(reference)
    by_error = _by_error(reference, learned)
    if len(reference.attempt.cells) > MOST_AVERAGED or len(learned) == 1:
        return by_error
    # Few errors rank the scales loosely, and evidence can favour a logarithm that misses the large values badly.
    by_evidence = _by_evidence(reference)
    weights = (by_error.weights + by_evidence.weights) / 2
    weights[weights < _SLIGHT] = 0
    return Blend(by_error.members, weights / weights.sum(), (by_error.held_out + by_evidence.held_out) / 2)


def auto(reference: Reference, borrowed: Learned | None) -> Blend:
    """Few rows cannot rank unlike models, so there the processes stand alone; more rows add networks and trees."""
    sample = reference.sample
    if sample.distinct < _ROWS_FOR_OTHERS and not borrowed:
        return processes(reference)
    learned = _on_each_scale(reference) + ([borrowed] if borrowed else [])
    if sample.distinct >= _ROWS_FOR_OTHERS:
        target, values = reference.attempt.target, reference.without_blocks()
        if sample.features.shape[1] <= MOST_FEATURES:
            learned.append(learn_committee(sample, target, values))
        learned.append(learn_trees(sample, target, values))
    return _by_error(reference, learned)


def _by_evidence(reference: Reference) -> Blend:
    attempts = reference.attempts
    held_out = np.array([attempt.learned.held_out_on(reference.scale) for attempt in attempts])
    # Evidence also rewards a scale for evening out the noise, which does little for the mean: it counts half.
    held_weights = softmax(np.array([attempt.held_evidence for attempt in attempts]) / 2, axis=0)
    weights = softmax(np.array([attempt.evidence for attempt in attempts]) / 2)
    members = tuple(attempt.learned.member for attempt in attempts)
    return Blend(members, weights, np.sum(held_weights * held_out, axis=0))


def _on_each_scale(reference: Reference) -> list[Learned]:
    rivals = reference.rivals if len(reference.attempt.cells) <= _CELLS_FOR_EVERY_SCALE else ()
    return [attempt.learned for attempt in (reference.attempt, *rivals)]


def _held_out(learned: Learned, reference: Reference) -> np.ndarray:
    """A process models blocks itself; other models are given values from which the blocks were taken out."""
    own = isinstance(learned.member.model, Process | Borrowed)
    return learned.held_out_on(reference.scale) + (0 if own else reference.block_effect)


def _by_error(reference: Reference, learned: list[Learned]) -> Blend:
    """Weighted by held-out error in plant units."""
    sample, held_out = reference.sample, np.array([_held_out(each, reference) for each in learned])
    errors = reference.scale.inverse(held_out) - sample.values
    known, blended = np.isfinite(errors).all(axis=0), np.full(len(sample.values), np.nan)
    # Where a few large errors make up most of the total, the ranking of members rests on those few.
    squares = errors[0, known] ** 2 + 1e-100
    evenness = min(1, 3 * squares.mean() ** 2 / np.mean(squares**2))
    worth = max(4, independent_rows(sample, np.nan_to_num(errors[0])) * known.mean() * evenness)
    part = sample.groups if len(np.unique(sample.groups[known])) > 1 else sample.runs
    part = codes(np.where(known, part, -1)) % 10
    for each in np.unique(part[known]):
        out = known & (part == each)
        blended[out] = blend_weights(errors[:, known & ~out], worth) @ held_out[:, out]
    return Blend(tuple(each.member for each in learned), blend_weights(errors[:, known], worth), blended)


def blend_weights(errors: np.ndarray, rows: float) -> np.ndarray:
    """The average of many blends, each weighted by how likely its errors make it. Few `rows` keep it even."""
    products = errors @ errors.T + 1e-300
    # Random blends find no corner exactly, so a clear winner needs an entry of its own.
    blends = np.vstack([np.random.default_rng(0).dirichlet(np.full(len(errors), 0.4), 1000), np.eye(len(errors))])
    weights = softmax(-0.4 * rows * np.log(np.sum(blends @ products * blends, axis=1) + 1e-300)) @ blends
    for i in reversed(range(len(weights))):
        without = np.where(np.arange(len(weights)) == i, 0, weights)
        if without.sum() > 0:
            without /= without.sum()
            error, change = weights @ products @ weights, without - weights
            # Every member costs time at each prediction: it goes if it changes next to nothing, or does clear harm.
            idle, harmful = (
                change @ products @ change < _IDLE * error,
                without @ products @ without < error * (1 - 2 / rows),
            )
            weights = without if idle or harmful else weights
    return weights
