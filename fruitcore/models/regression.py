"""From the rows of one numeric response to its model and its report."""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from fruitcore.models import blending
from fruitcore.models.baselines import DEGREES, learn_polynomial
from fruitcore.models.blending import Blend
from fruitcore.models.borrowing import Lender, learn_borrowed
from fruitcore.models.gp.bending import Bending, learn_bend
from fruitcore.models.gp.learning import Reference, learn_processes
from fruitcore.models.gp.taming import tamed
from fruitcore.models.member import Learned, Target
from fruitcore.models.noise import HeldOut, calibrated
from fruitcore.models.recipes import ADAPTIVE
from fruitcore.models.regressor import Average, Regressor
from fruitcore.models.report import Report, independent_rows, judged
from fruitcore.models.sample import Sample, group_means
from fruitcore.models.scale import Scale, candidates
from fruitcore.models.trees import learn_trees


@dataclass(frozen=True)
class Outcome:
    model: Regressor | Average
    report: Report
    held_out: np.ndarray
    """In plant units, by the model that is handed over."""
    errors: np.ndarray
    """Held out, in standard deviations."""


def regress(kind: str, sample: Sample, plain: Scale, network: Learned | None, lenders: list[Lender]) -> Outcome:
    """A `network` is trained beforehand, since it may serve several responses."""
    adapt = kind in ADAPTIVE
    reference = learn_processes(sample, candidates(plain, sample.values) if adapt else [plain])
    borrowed = learn_borrowed(sample, plain, lenders) if kind == "auto" else None
    # A lender bends its features in its own way, so a borrower has to hand them on as they are.
    bending = learn_bend(sample, reference.attempt) if adapt and not borrowed else Bending()
    if bending.bend:
        reference = reference.bent(bending.bend)
    # The predictions come from `calm`. Noise and doubt come from `reference`, so wild batches count there in full.
    calm = tamed(reference) if adapt else reference
    if network:
        blend = Blend((network.member,), np.ones(1), network.held_out_on(plain) + reference.block_effect)
    else:
        blend = _blend(kind, plain, calm, borrowed)
    hindsight = bending.hindsight * reference.scale.slope(sample.values)
    blend = replace(blend, held_out=Target(calm.scale).on(reference.scale, blend.held_out) - hindsight)
    held_out, parts = reference.scale.inverse(blend.held_out), defaultdict[str, float](float)
    for member, weight in blend.kept:
        parts[member.name] += weight
    if np.isfinite(held_out).sum() < 2:
        return averaged(sample, plain, judged(kind, sample, held_out))
    model, errors = _calibrated(reference, calm.sample.values, blend, bending.widening)
    typical = np.median(sample.values, keepdims=True)
    noise_sd = float(np.sqrt(model.noise.variance) / reference.scale.slope(typical)[0])
    report = replace(
        judged(" + ".join(parts), sample, held_out, noise_sd, reference.attempt.odds),
        parts=dict(parts),
        scale=reference.scale.name,
        tamed=int(np.sum(calm.sample.values != sample.values)),
    )
    if report.verdict == "not usable":
        return averaged(sample, plain, report)
    return Outcome(replace(model, bend=bending.bend), report, held_out, errors)


def averaged(sample: Sample, plain: Scale, report: Report) -> Outcome:
    # Each set of conditions counts once, or a design's many centre points would stand for the whole region.
    values, mean = sample.values, float(group_means(sample.values, sample.runs).mean())
    independent = independent_rows(sample, values)
    variance = group_means((values - mean) ** 2, sample.runs).mean()
    sd = float(np.sqrt(variance * independent / max(independent - 1, independent / 2)))
    sd = max(sd, 1e-9 * (abs(mean) or 1))
    return Outcome(Average(plain, mean, sd, independent), report, np.full(len(values), mean), (values - mean) / sd)


def _blend(kind: str, plain: Scale, reference: Reference, borrowed: Learned | None) -> Blend:
    if kind == "auto":
        return blending.auto(reference, borrowed)
    if kind == "gp":
        return blending.processes(reference)
    sample = reference.sample
    values, target = reference.without_blocks(), Target.of(plain, sample.values)
    learned = learn_polynomial(kind, sample, target, values) if kind in DEGREES else learn_trees(sample, target, values)
    return blending.alone(learned, reference)


def _calibrated(reference: Reference, calm: np.ndarray, blend: Blend, widening: float) -> tuple[Regressor, np.ndarray]:
    sample, attempt, scale = reference.sample, reference.attempt, reference.scale
    known = np.isfinite(blend.held_out) & sample.held
    posterior, unit, own = attempt.posterior, attempt.target.spread**2, attempt.learned
    errors, calm_errors = scale.forward([sample.values, calm]) - blend.held_out
    doubt = widening * unit * posterior.held_doubt[attempt.cell] + (blend.held_out - own.held_out_on(scale)) ** 2
    independent = independent_rows(sample, np.nan_to_num(errors)) * known.mean()
    mean = blend.held_out - reference.block_effect
    held = HeldOut(sample.features[known], mean[known], errors[known], calm_errors[known], doubt[known], independent)
    noise, factor = calibrated(unit * posterior.batch_variance, posterior.dof, held)
    noise = replace(noise, between_blocks=float(reference.block_effect.var()))
    members, weights = [own.member], [0.0]
    for member, weight in blend.kept:
        if member.model is own.member.model:
            weights[0] = weight
        else:
            members, weights = [*members, member], [*weights, weight]
    doubt_factor, blank = factor * widening * unit * posterior.doubt_factor, factor * unit * posterior.blank
    model = Regressor(scale, tuple(members), np.array(weights), posterior.doubt, doubt_factor, blank, factor, noise)
    return model, errors / np.sqrt(noise.sd(sample.features, mean) ** 2 + factor * doubt)
