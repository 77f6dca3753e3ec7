"""From the rows of a categorical response to its classifier and its report."""

from dataclasses import replace

import numpy as np
from scipy.special import log_softmax, softmax

from fruitcore.models.blending import blend_weights
from fruitcore.models.chunks import spread_over
from fruitcore.models.classifier import Classifier, Lift
from fruitcore.models.encoding import STRAIGHT
from fruitcore.models.gp.process import Basis
from fruitcore.models.polynomial import exponents
from fruitcore.models.report import Report, advice_on, independent_rows, verdict_of
from fruitcore.models.sample import Sample
from fruitcore.models.trees import randomised

_CENTRES = 200
_MOST_ROWS, _MOST_TO_CHOOSE = 30_000, 3000
_STEPS = np.linspace(-1.5, 1.5, 4)
_ABSENT = -30.0
_LEVELS_FOR_TREES = 20
"""Each leaf stores a share for each level."""
# Prior standard deviations of the scores' linear, stepped and bumpy parts.
_LINEAR = [(1, 0, 0), (3, 0, 0), (9, 0, 0)]
_FLEXIBLE = [(3, 1, 2), (6, 3, 6), (3, 3, 20), (20, 15, 20)]


def shares(values: np.ndarray, levels: int) -> Classifier:
    counts = np.bincount(values.astype(int), minlength=levels)
    return Classifier(None, np.empty((0, levels)), np.where(counts > 0, np.log(np.maximum(counts, 1)), _ABSENT))


def classify(kind: str, sample: Sample, levels: int) -> tuple[Classifier, Report]:
    rows = spread_over(len(sample.values), _MOST_ROWS)
    (model, held_out), held = _smooth(kind, sample, rows, levels), sample.held[rows]
    rows, held_out = rows[held], held_out[held]
    parts = {"logistic regression" if kind == "linear" else "kernel logistic regression": 1.0}
    if kind != "linear" and 1 < levels <= _LEVELS_FOR_TREES and sample.fold.max() > 0:
        model, held_out = _with_trees(model, held_out, sample, rows)
        parts = {"kernel logistic regression": 1 - model.forest_weight, "extra trees": model.forest_weight}
        parts = {name: weight for name, weight in parts.items() if weight}
    report = replace(_judged(" + ".join(parts), sample, rows, held_out), parts=parts)
    return shares(sample.values, levels) if report.verdict == "not usable" else model, report


def _with_trees(
    smooth: Classifier, held_out: np.ndarray, sample: Sample, rows: np.ndarray
) -> tuple[Classifier, np.ndarray]:
    """Trees join as far as they lower the error on `rows`: they find thresholds, and the few inputs that matter."""
    wanted, fold = np.eye(held_out.shape[1])[sample.values.astype(int)], sample.fold[rows]
    _, forest, voted = randomised(sample, wanted)
    chances, worth = np.array([held_out, voted[rows]]), len(np.unique(sample.groups[rows]))
    errors, blended = chances - wanted[rows], np.empty_like(held_out)
    for out in (fold == each for each in np.unique(fold)):
        blended[out] = np.tensordot(blend_weights(errors[:, ~out].reshape(2, -1), worth), chances[:, out], 1)
    weight = float(blend_weights(errors.reshape(2, -1), worth)[1])
    return replace(smooth, forest=forest if weight else None, forest_weight=weight), blended


def _smooth(kind: str, sample: Sample, rows: np.ndarray, levels: int) -> tuple[Classifier, np.ndarray]:
    """Averages the scores of several strengths of regularisation by held-out likelihood. Also the held-out chances."""
    truth, fold = sample.values[rows].astype(int), sample.fold[rows]
    lift, design, back, part = _design(sample, rows)
    sizes = np.array(_LINEAR if kind == "linear" else _LINEAR + _FLEXIBLE)[:, part]
    scores = np.zeros((len(sizes), len(rows), levels))
    for each in np.unique(fold[fold >= 0]):
        inside, last = np.flatnonzero(fold != each)[spread_over(int((fold != each).sum()), _MOST_TO_CHOOSE)], None
        for i, size in enumerate(sizes):
            last = _logistic(design[inside], truth[inside], levels, size, last)
            scores[i, fold == each] = design[fold == each] @ last[:-1] + last[-1]
    fits = np.maximum(log_softmax(scores, axis=2)[:, np.arange(len(rows)), truth], -8) * (fold >= 0)
    held_out = np.zeros((len(rows), levels))
    for each in np.unique(fold[fold >= 0]):
        weights = _weights(fits[:, fold != each])
        held_out[fold == each] = softmax(np.tensordot(weights, scores[:, fold == each], 1), axis=1)
    weights = _weights(fits)
    weights[weights < 0.05] = 0
    final = sum(w * _logistic(design, truth, levels, size) for w, size in zip(weights, sizes, strict=True) if w)
    final /= weights.sum()
    return Classifier(lift, back @ final[:-1], final[-1]), held_out


def _weights(fits: np.ndarray) -> np.ndarray:
    return softmax(0.2 * fits.sum(axis=1))


def _design(sample: Sample, rows: np.ndarray) -> tuple[Lift, np.ndarray, np.ndarray, np.ndarray]:
    """The lift; its whitened columns; the matrix that whitens them; and which of the three parts each column is."""
    features, numeric = sample.features[rows], np.flatnonzero(sample.encoding.numeric)
    basis = Basis(exponents(sample.encoding, 1)[1:], np.repeat(numeric, len(_STEPS)), np.tile(_STEPS, len(numeric)))
    centres, inputs = features[spread_over(len(rows), _CENTRES)], sample.encoding.owner.max() + 1
    lift = Lift(basis, centres, (sample.encoding.level != STRAIGHT) * 0.4 / inputs)
    sizes, vectors = np.linalg.eigh(lift(centres)[:, len(basis) :])
    part = np.repeat([0, 1, 2], [len(basis.factors), len(basis.step_at), len(centres)])
    back = np.diag(np.where(part == 0, inputs**-0.5, (2 * inputs) ** -0.5))
    back[len(basis) :, len(basis) :] = vectors / np.sqrt(np.maximum(sizes, 0) + 1e-4)
    return lift, lift(features) @ back, back, part


def _logistic(
    design: np.ndarray, truth: np.ndarray, levels: int, sizes: np.ndarray, start: np.ndarray | None = None
) -> np.ndarray:
    """Weights for each column, then offsets. `sizes` are the weights' prior standard deviations."""
    from scipy.optimize import minimize

    sizes = np.append(sizes, 5)
    used, wanted = sizes > 0, np.eye(levels)[truth]
    x = np.column_stack([design, np.ones(len(truth))])[:, used] * sizes[used]
    # In these axes the problem is nearly round, and takes a tenth of the steps.
    curvature, axes = np.linalg.eigh(x.T @ x)
    shrink = 1 / (1 + 0.03 * np.maximum(curvature, 0)[:, None])
    turn = axes * np.sqrt(shrink.T)
    x = x @ turn

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights = flat.reshape(-1, levels)
        logs = log_softmax(x @ weights, axis=1)
        slope = x.T @ (np.exp(logs) - wanted) + shrink * weights
        return np.sum(shrink * weights**2) / 2 - np.vdot(logs, wanted), slope.ravel()

    first = np.zeros((used.sum(), levels)) if start is None else (turn / shrink.T).T @ (start[used] / sizes[used, None])
    found = minimize(loss, first.ravel(), jac=True, method="L-BFGS-B", options={"maxiter": 60, "ftol": 1e-4}).x
    weights = np.zeros((len(sizes), levels))
    weights[used] = sizes[used, None] * (turn @ found.reshape(-1, levels))
    weights[-1, wanted.sum(axis=0) == 0] = _ABSENT
    return weights


def _judged(name: str, sample: Sample, rows: np.ndarray, probabilities: np.ndarray) -> Report:
    levels, values = probabilities.shape[1], sample.values.astype(int)
    truth, guess = values[rows], probabilities.argmax(axis=1)
    wanted, counts = np.eye(levels)[truth], np.bincount(values, minlength=levels)
    r2 = float(1 - np.sum((probabilities - wanted) ** 2) / np.sum((counts / counts.sum() - wanted) ** 2))
    verdict = verdict_of(r2, independent_rows(sample, (values == counts.argmax()).astype(float)))
    confusion = np.bincount(truth * levels + guess, minlength=levels**2).reshape(levels, levels)
    kept = spread_over(len(rows), 2000)
    return Report(
        *(name, len(values), verdict, advice_on(verdict, r2, sample), np.nan, r2, truth[kept], guess[kept], rows[kept]),
        pinned=int((~sample.held).sum()),
        confusion=confusion,
    )
