"""A process given its cells, and each group as it would have been predicted without it."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack
from scipy.special import logsumexp, softmax

from fruitcore.models.chunks import spread_over
from fruitcore.models.gp.cells import Cells
from fruitcore.models.gp.prior import Variances
from fruitcore.models.gp.process import Doubt, Process, inverse_factors
from fruitcore.models.gp.sampling import covariances, wander
from fruitcore.models.gp.tuning import Peak, cholesky, climb, inverted

_WHOLE_DOUBT, DOUBT_CELLS = 250, 150
_KEPT_CENTRES = 280
"""Settings kept, times cells: what a prediction costs."""


@dataclass(frozen=True)
class Posterior:
    process: Process
    doubt: Doubt
    doubt_factor: float
    """`doubt` may rest on only some of the cells; this scales it to all."""
    blank: np.ndarray
    """The doubt that a blank in each input adds."""
    batch_variance: float
    dof: float
    """How well `batch_variance` is known, in degrees of freedom."""
    block_effect: np.ndarray
    held_mean: np.ndarray
    held_doubt: np.ndarray
    held_score: np.ndarray
    """For each cell, the log density of its whole group when held out."""


def conditioned(cells: Cells, settings: np.ndarray, duals: np.ndarray) -> Process:
    variances = cells.prior.variances(settings)
    smooth, rough = variances.smooth[:, None] * duals, variances.rough[:, None] * duals
    coefficients = variances.basis * (duals @ cells.basis)
    return Process(cells.prior.basis, cells.features, variances.metric, coefficients, smooth, rough)


def _doubt(cells: Cells, settings: np.ndarray, duals: np.ndarray) -> Doubt:
    variances, size = cells.prior.variances(settings), len(cells)
    scatter = [cells.add_scatter(np.zeros((size, size)), Variances(*each)) for each in zip(*variances, strict=True)]
    heights = np.column_stack([variances.smooth, variances.rough])
    return Doubt(conditioned(cells, settings, duals), variances.basis, heights, np.array(scatter))


def _doubted(cells: Cells) -> np.ndarray:
    return spread_over(len(cells), DOUBT_CELLS if len(cells) > _WHOLE_DOUBT else len(cells))


def partial_doubt(cells: Cells, settings: np.ndarray) -> Doubt:
    """From a few hundred cells, since its cost grows with their square. More cells change its size, not its shape."""
    some = cells.take(_doubted(cells))
    factor = cholesky(some.covariance(cells.prior.variances(settings)))
    return _doubt(some, settings[None], lapack.dpotrs(factor, some.mean, lower=True)[0][None])


def _left_out(cells: Cells, settings: np.ndarray, inverse: np.ndarray) -> np.ndarray:
    """Mean, doubt and score of each cell (last axis) under each setting, with the cell's group left out."""
    variances, duals = cells.prior.variances(settings), inverse @ cells.mean
    noise, shared = variances.noise[:, None, None], (variances.lot + variances.run)[:, None, None]
    result = np.full((3, *duals.shape), np.nan)
    for groups in cells.held_groups:
        covariance = np.linalg.inv(inverse[:, groups[:, :, None], groups[:, None, :]])
        errors = np.einsum("sgij,sgj->sgi", covariance, duals[:, groups])
        within = (cells.count[groups] - 1) * np.log(noise) + cells.scatter[groups] / noise
        misfit = np.sum(errors * duals[:, groups] + within, axis=2) + np.linalg.slogdet(covariance)[1]
        result[0][:, groups] = cells.mean[groups] - errors
        result[1][:, groups] = np.maximum(np.einsum("sgii->sgi", covariance) - noise / cells.count[groups] - shared, 0)
        result[2][:, groups] = -misfit[:, :, None] / 2
    return result


def left_out_at(cells: Cells, peak: Peak) -> np.ndarray:
    """The same under one setting."""
    inverse = inverted(cholesky(cells.covariance(cells.prior.variances(peak.settings))))
    return _left_out(cells, peak.settings[None], inverse[None])[:, 0]


def _block_effect(cells: Cells, weighted_dual: np.ndarray) -> np.ndarray:
    if "block" not in cells.labels:
        return np.zeros(len(cells))
    return np.bincount(cells.labels["block"], weighted_dual)[cells.labels["block"]]


def _inverses(cells: Cells, settings: np.ndarray) -> np.ndarray:
    lower = np.zeros((len(settings), len(cells), len(cells)))
    lower[:, *np.tril_indices(len(cells))] = covariances(cells)(settings)
    whitening = inverse_factors(lower)
    return whitening.transpose(0, 2, 1) @ whitening


def _mixed(left_out: np.ndarray, *, reweight: bool) -> np.ndarray:
    """The average over settings. Those drawn with a group in sight are reweighted as if it had not been."""
    means, doubts, scores = left_out
    logs = -scores if reweight else 0 * scores
    weights = softmax(logs, axis=0)
    mean = np.sum(weights * means, axis=0)
    score = logsumexp(scores + logs, axis=0) - logsumexp(logs, axis=0)
    return np.array([mean, np.sum(weights * (doubts + (means - mean) ** 2), axis=0), score])


def _folds(cells: Cells) -> list[np.ndarray]:
    return [cells.fold == fold for fold in np.unique(cells.fold[cells.fold >= 0])]


def _wide(cells: Cells) -> bool:
    """With so many inputs, chance alone moves the settings far, and no short cut undoes a group's part in that."""
    return cells.blanks.shape[1] > max(8, len(cells) / 3)


def averaged(cells: Cells, peak: Peak) -> Posterior:
    """Over draws of the settings. A group is held out of the settings too."""
    settings, size = wander(cells, peak), len(cells)
    inverse = _inverses(cells, settings)
    held = _mixed(_left_out(cells, settings, inverse), reweight=True)
    for out in _folds(cells) if _wide(cells) else ():
        rest = cells.take(~out)
        blind = wander(rest, climb(rest))[::2]
        held[:, out] = _mixed(_left_out(cells, blind, _inverses(cells, blind)), reweight=False)[:, out]
    duals = inverse @ cells.mean
    kept = 2 * _representatives(_doubt(cells, settings[::2], duals[::2]), max(4, _KEPT_CENTRES // size))
    doubt, variances = _doubt(cells, settings[kept], duals[kept]), cells.prior.variances(settings)
    effect = _block_effect(cells, variances.block @ duals / len(settings))
    blank = variances.blank.mean(axis=0)
    return Posterior(doubt.process, doubt, 1, blank, *_as_estimate(variances.batch), effect, *held)


def _as_estimate(draws: np.ndarray) -> tuple[float, float]:
    """The sample variance and degrees of freedom whose chi-squared bounds match the draws' median and upper tenth."""
    median, upper = np.quantile(draws, [0.5, 0.9])
    dofs = np.geomspace(2, 1e6, 200)
    # Wilson and Hilferty's cube-root approximation to the chi-squared quantiles.
    middle, tenth = (1 - 2 / (9 * dofs)) ** 3, (1 - 2 / (9 * dofs) - 1.2816 * np.sqrt(2 / (9 * dofs))) ** 3
    best = np.abs(np.log(middle / tenth * median / upper)).argmin()
    return float(median * middle[best]), float(dofs[best])


def _representatives(doubt: Doubt, count: int) -> np.ndarray:
    """The few draws whose average best matches that of all, in mean and variance, at points among the rows."""
    centres, random = doubt.process.centres, np.random.default_rng(0)
    share = random.uniform(-0.2, 0.6, (32, 1))
    means, variances = doubt.moments(share * random.choice(centres, 32) + (1 - share) * random.choice(centres, 32))
    means -= means.mean(axis=1, keepdims=True)
    variances += means**2 + 1e-12
    total = variances.mean(axis=1, keepdims=True)
    marks = np.vstack([2 * means / np.sqrt(total), variances / total - 1])
    kept, running = [], np.zeros((len(marks), 1))
    for _ in range(count):
        kept.append(int(np.sum((running + marks) ** 2, axis=0).argmin()))
        running += marks[:, kept[-1:]]
    return np.array(kept)


def at_peak(cells: Cells, peak: Peak, *, retune: bool) -> Posterior:
    """At the likeliest settings. With `retune`, a group is held out under settings tuned again without its fold."""
    variances = cells.prior.variances(peak.settings)
    inverse = inverted(cholesky(cells.covariance(variances)))
    dual, held = inverse @ cells.mean, _left_out(cells, peak.settings[None], inverse[None])[:, 0]
    for out in _folds(cells) if retune else ():
        rest = cells.take(~out)
        blind = climb(rest) if _wide(cells) else climb(rest, peak.settings, steps=3, enough=0.3)
        held[:, out] = left_out_at(cells, blind)[:, out]
    doubt = partial_doubt(cells, peak.settings)
    others = np.delete(cells.features, _doubted(cells), axis=0)
    factor = np.nanmedian(held[1]) / np.median(doubt.variance(others) + 1e-300) if len(others) else 1
    process = conditioned(cells, peak.settings[None], dual[None])
    effect = _block_effect(cells, variances.block * dual)
    return Posterior(process, doubt, min(factor, 1), variances.blank, *batch_estimate(cells, peak), effect, *held)


def batch_estimate(cells: Cells, peak: Peak) -> tuple[float, float]:
    """The batch variance and its degrees of freedom, from the curvature at the peak."""
    variances = cells.prior.variances(peak.settings)
    lot, _, run, noise = cells.prior.loadings[-4:]
    slope = (variances.lot * lot + variances.run * run + variances.noise * noise) / variances.batch
    return float(variances.batch), max(2, 2 / float(slope @ np.linalg.solve(peak.curvature, slope)))
