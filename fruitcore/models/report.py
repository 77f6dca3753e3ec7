"""How well a response is predicted, and what would help."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from scipy.special import stdtrit

from fruitcore.models.chunks import spread_over
from fruitcore.models.metrics import Metrics, measure
from fruitcore.models.sample import Sample, codes, group_means
from fruitcore.models.tails import Tail
from fruitcore.study.digits import number

FEWEST_ROWS = 8
"""Distinct sets of inputs that training needs."""
_KEPT_ROWS = 2000
_WILD = 6
"""An error this many times the others' is no part of their scatter."""

Verdict = Literal["good", "rough", "not usable"]
Odds = Callable[[], float]
"""The Bayes factor of the inputs against scatter alone. It takes a fit of its own, and is seldom needed."""


@dataclass(frozen=True)
class Report:
    model: str
    n: int
    verdict: Verdict
    advice: str
    rmse_cv: float = math.nan
    r2_cv: float = math.nan
    """The share of the variance, blocks apart, that held-out predictions explain. For a category, by Brier's score."""
    measured: np.ndarray = field(default_factory=lambda: np.empty(0))
    predicted: np.ndarray = field(default_factory=lambda: np.empty(0))
    """Held-out rows, up to a few thousand, in plant units or as level indices."""
    rows: np.ndarray = field(default_factory=lambda: np.empty(0, dtype=int))
    """Where these stand among the rows that were fitted."""
    pinned: int = 0
    """Rows that were never held out, because the design cannot do without them."""
    metrics: Metrics | None = None
    confusion: np.ndarray | None = None
    """For a category: held-out counts, a row for each true level and a column for each predicted one."""
    parts: dict[str, float] = field(default_factory=dict)
    """The weight of each kind of model."""
    scale: str = ""
    noise_sd: float = math.nan
    """Batch-to-batch scatter at a typical value, in plant units."""
    tamed: int = 0
    """Rows so far from their predictions that they were given less weight."""
    tails: tuple[Tail, ...] = ()


def independent_rows(sample: Sample, values: np.ndarray) -> float:
    """What the rows are worth, given that those of one group are alike (Kish's design effect)."""
    groups = codes(sample.groups)
    count, sizes = groups.max() + 1, np.bincount(groups)
    if count == len(values) or not np.ptp(values):
        return float(min(count, sample.distinct))
    within = np.sum((values - group_means(values, groups)[groups]) ** 2) / (len(values) - count)
    alike = max(0, 1 - within / values.var(ddof=1))
    return float(min(sample.distinct, max(count, len(values) / (1 + (sizes @ sizes / len(values) - 1) * alike))))


def verdict_of(r2: float, independent: float, odds: Odds | None = None) -> Verdict:
    """Chance is ruled out by a correlation that passes a one-sided test at 1%, or by `odds` of ten to one."""
    freedom = max(independent - 2, 1)
    critical = stdtrit(freedom, 0.99) ** 2
    if not (r2 > 0.1 and (r2 > critical / (critical + freedom) or (odds and odds() >= 10))):
        return "not usable"
    return "good" if r2 >= 0.7 else "rough"


def advice_on(verdict: Verdict, r2: float, sample: Sample, noise_share: float = math.nan) -> str:
    """`noise_share` is the part of the held-out squared error that is batch noise, which no model can remove."""
    inputs = int(sample.encoding.owner.max()) + 1
    wanted = max(10 * inputs, 20)
    if verdict == "good":
        return ""
    if sample.lots is not None and sample.lots.max() < 9:
        return f"Its rows come from only {sample.lots.max() + 1} lots. Add batches from other lots, ten or more in all."
    if r2 > 0.1 and verdict == "not usable":
        return "With so few batches, chance could explain the fit. Add about ten more, at new conditions."
    if sample.distinct < wanted:
        return (
            f"It has {sample.distinct} different conditions for {inputs} input{'s' * (inputs > 1)}. "
            f"Add about {max(wanted - sample.distinct, 10)} batches at new conditions, spread over the whole range."
        )
    if math.isnan(noise_share):
        return "Add batches at new conditions, or record what else changes between batches, such as the incoming fruit."
    if noise_share < 0.7:
        return "Much of the error is the model's own. More batches, at new conditions, will reduce it."
    return (
        "Most of the error is scatter that these inputs do not explain, so more batches will help little. Record what "
        "else changes between batches, such as the incoming fruit, vary the settings more, or check the measurement."
    )


def _wild_batches(measured: np.ndarray, predicted: np.ndarray) -> str:
    """More batches are no remedy for a few typing errors."""
    order = np.argsort(-np.abs(measured - predicted))
    squares = (measured - predicted)[order] ** 2
    counts = np.arange(1, max(1, len(order) // 20) + 1)
    theirs = np.cumsum(squares)[counts - 1]
    others = squares.sum() - theirs
    stand_out = (theirs > others) & (squares[counts - 1] > _WILD**2 * others / (len(order) - counts))
    if len(order) < FEWEST_ROWS or not stand_out.any():
        return ""
    count = counts[stand_out][-1]
    worst = f"measured at {measured[order[0]]:,.6g} where {number(predicted[order[0]])} was predicted"
    share = f"{theirs[count - 1] / squares.sum():.0%} of the error"
    if count == 1:
        return f"One batch, {worst}, makes up {share}. Check its result and its inputs, and correct any slip."
    return f"{count:,} batches make up {share}; the worst was {worst}. Check their results and inputs for slips."


def judged(
    model: str, sample: Sample, held_out: np.ndarray, noise_sd: float = math.nan, odds: Odds | None = None
) -> Report:
    """`held_out` is in plant units, NaN where a row was not held out."""
    values, rows = sample.values, np.flatnonzero(np.isfinite(held_out))
    if len(rows) < 2:
        return Report(model, len(values), "not usable", "Too few rows can be held out to check it. Add batches.")
    off = values - values.mean()
    if sample.blocks is not None:
        # Knowing the block explains nothing about the inputs. A row is left out of its own block's mean.
        sizes = np.bincount(sample.blocks)[sample.blocks]
        in_block = (values - group_means(values, sample.blocks)[sample.blocks]) * sizes / np.maximum(sizes - 1, 1)
        off = min(off, np.where(sizes > 1, in_block, off), key=lambda part: part @ part)
    squared, spread = float(np.mean((values - held_out)[rows] ** 2)), float(np.mean(off[rows] ** 2))
    r2 = 1 - squared / spread if spread else math.nan
    verdict = verdict_of(r2, independent_rows(sample, off), odds)
    wild = "" if verdict == "good" else _wild_batches(values[rows], held_out[rows])
    advice = wild or advice_on(verdict, r2, sample, noise_sd**2 / (squared or 1))
    kept = rows[spread_over(len(rows), _KEPT_ROWS)]
    return Report(
        *(model, len(values), verdict, advice, math.sqrt(squared), r2, values[kept], held_out[kept], kept),
        pinned=int((~sample.held).sum()),
        metrics=measure(values, held_out, int(sample.encoding.owner.max()) + 1),
        noise_sd=noise_sd,
    )


def unlearnable(sample: Sample) -> Report | None:
    """The report of a response whose rows allow no model; None if they do allow one."""
    count, distinct = len(sample.values), sample.distinct
    if distinct < FEWEST_ROWS:
        advice = f"It is measured at {distinct} different conditions; a model needs {FEWEST_ROWS - distinct} more."
        return Report("mean", count, "not usable", advice)
    if not np.ptp(sample.values):
        return Report("mean", count, "not usable", "It is the same in every batch. Add batches in which it differs.")
    return None
