"""Wild results: a few upset or mistyped batches must not drag the prediction for all the others."""

from dataclasses import replace

import numpy as np
import pandas as pd

from fruitcore.models.gp.learning import Reference, learn_processes
from fruitcore.models.tails import HEAVY

_FEWEST_CONDITIONS = 15
_FAR = 3 / 1.15
"""Three standard deviations, in upper quartiles of the errors' sizes."""


def tamed(measured: Reference) -> Reference:
    """Processes for the same rows with the wild values pulled in, or `measured` itself where they weigh little."""
    if measured.sample.distinct < _FEWEST_CONDITIONS:
        return measured
    values, share = _pulled_in(measured.sample.values, measured)
    if share < HEAVY:
        return measured
    # The wild values had a say in the first predictions, which may have hidden others.
    values, _ = _pulled_in(measured.sample.values, _on_values(measured, values))
    return _on_values(measured, values)


def _on_values(reference: Reference, values: np.ndarray) -> Reference:
    return learn_processes(replace(reference.sample, values=values), [each.target.scale for each in reference.attempts])


def _pulled_in(values: np.ndarray, reference: Reference) -> tuple[np.ndarray, float]:
    """The farther a value lies from its held-out prediction, the closer it is put. Also the share of error removed."""
    attempt, posterior, scale = reference.attempt, reference.attempt.posterior, reference.scale
    predicted = attempt.learned.held_out_on(scale)
    held = np.argsort(predicted)[: np.isfinite(predicted).sum()]
    if len(held) < _FEWEST_CONDITIONS:
        return values, 0
    errors = scale.forward(values[held]) - predicted[held]
    sizes = np.abs(errors) / np.sqrt(posterior.batch_variance + posterior.held_doubt[attempt.cell[held]])
    # Scatter often grows with the level, so an error must also stand out among those of similar predictions.
    nearby = pd.Series(sizes).rolling(max(21, len(held) // 10), center=True, min_periods=1).quantile(0.75)
    limit = _FAR * np.maximum(nearby.to_numpy(), np.quantile(sizes, 0.75)) + 1e-6
    kept = (limit / np.maximum(sizes, limit)) ** 2
    pulled = values.copy()
    pulled[held] = np.where(kept < 1, scale.inverse(predicted[held] + kept * errors), values[held])
    return pulled, float((1 - kept**2) @ sizes**2 / (sizes @ sizes + 1e-300))
