"""Has the process moved away from its model?

The alarm is a two-sided CUSUM, in the form that allows for errors which batches share: those made at like
conditions share the model's own error there, those of one lot share its fruit, and a plain CUSUM would take
either for drift.
"""

import numpy as np
import pandas as pd
from scipy import special
from scipy.linalg import solve_triangular

from fruitcore.models.predictor import Predictor
from fruitcore.models.regressor import Belief
from fruitcore.models.stretches import slow_stretches
from fruitcore.study.points import to_points
from fruitcore.threads import one_blas_thread

SHIFT = 1.5
"""The shift, in noise SDs, that the alarm is built to catch."""
THRESHOLD = 3.4
LARGEST_STEP = 3.5
"""One mistyped lab value is an outlier, and must not sound the drift alarm by itself."""
_MEMORY = 96
"""The most batches weighed together, which keeps the work linear in their number."""


@one_blas_thread()
def judge(predictor: Predictor, rows: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Scores and alarms for `rows` in order, a column for each measured response.

    A score is the distance from the prediction as a standard normal value, NaN where nothing was measured.
    An alarm is 1 for a rise, -1 for a fall, else 0.
    """
    names = [v.name for v in predictor.responses if not v.category and not v.rule]
    points = to_points(predictor.study, rows)
    places = predictor.encoding(points)
    lots = _lots(predictor, rows, places)
    scores, alarms = {}, {}
    for name, belief in predictor.belief(points, names).items():
        error = predictor.scale(name).forward(rows[name].to_numpy(dtype=float)) - belief.mean
        t = error / np.maximum(np.hypot(belief.model_sd, belief.noise_sd), 1e-100)
        scores[name] = -np.sign(t) * special.ndtri(np.maximum(special.stdtr(belief.noise_dof, -np.abs(t)), 1e-15))
        alarms[name] = drift_alarms(error, belief, places, lots)
    return pd.DataFrame(scores, rows.index), pd.DataFrame(alarms, rows.index)


def _lots(predictor: Predictor, rows: pd.DataFrame, places: np.ndarray) -> np.ndarray:
    """As declared or, where the model found stretches that act as lots, those among `rows`; else -1."""
    if lot := predictor.study.column("lot"):
        return np.asarray(pd.factorize(rows[lot])[0])
    stretched = predictor.record.lots is not None and len(rows)
    found = slow_stretches(places[:, predictor.encoding.numeric]) if stretched else None
    return np.full(len(rows), -1) if found is None else found


def drift_alarms(error: np.ndarray, belief: Belief, places: np.ndarray, lots: np.ndarray) -> np.ndarray:
    """`places` are standardised conditions, `lots` codes or -1. After an alarm, the evidence starts afresh."""
    measured = np.flatnonzero(~np.isnan(error))
    noise = np.maximum(belief.noise_sd[measured], 1e-100)
    doubt, places = np.minimum(belief.model_sd[measured] / noise, 1e3), places[measured]
    spread = np.hypot(1, doubt)
    steps = np.clip(error[measured] / noise, -LARGEST_STEP * spread, LARGEST_STEP * spread)
    lots = np.where(lots < 0, -1 - np.arange(len(lots)), lots)[measured]
    shared = _shared_in_lots(steps, lots)
    sides, start = np.zeros(len(measured), dtype=int), 0
    while start < len(measured):
        part = slice(start, start + _MEMORY)
        covariance = _covariance(doubt[part], places[part], lots[part], shared)
        sounding = _sounding(steps[part], covariance, belief.noise_dof)
        if not sounding.any():
            start += _MEMORY // 2 if part.stop < len(measured) else _MEMORY
            continue
        first = int(np.argmax(sounding != 0))
        sides[start + first] = side = sounding[first]
        start += first + 1
        # It stays on for as long as each batch shows the shift by itself.
        while start < len(measured) and side * steps[start] > SHIFT * spread[start]:
            sides[start], start = side, start + 1
    alarms = np.zeros(len(error), dtype=int)
    alarms[measured] = sides
    return alarms


def _shared_in_lots(steps: np.ndarray, lots: np.ndarray) -> float:
    """The share of the noise that is common to a lot: what the scatter within lots leaves over."""
    by_lot = pd.Series(steps).groupby(lots)
    freedom = len(steps) - by_lot.ngroups
    within = np.sum((steps - by_lot.transform("mean").to_numpy()) ** 2)
    return float(np.clip(1 - (within + 1) / (freedom + 1), 0, 0.95))


def _covariance(doubt: np.ndarray, places: np.ndarray, lots: np.ndarray, shared: float) -> np.ndarray:
    lengths = np.sum(places**2, axis=1)
    alike = np.exp((2 * places @ places.T - lengths - lengths[:, None]) / places.shape[1])
    return alike * np.outer(doubt, doubt) + shared * (lots == lots[:, None]) + (1 - shared) * np.eye(len(lots))


def _sounding(steps: np.ndarray, covariance: np.ndarray, noise_dof: float) -> np.ndarray:
    """For each batch: the side on which a shift from any earlier batch on has become likely enough, or 0."""
    count, root = len(steps), np.linalg.cholesky(covariance)
    news = solve_triangular(root, steps, lower=True, check_finite=False)[:, None]
    # Entry [t, s] is about batch t and a shift that began at batch s.
    traces = solve_triangular(root, np.tri(count), lower=True, check_finite=False)
    evidence, information = np.cumsum(traces * news, axis=0), np.cumsum(traces**2, axis=0)
    # The batches also tell how large the noise is, which matters after a small experiment.
    unexplained = np.cumsum(news**2, axis=0) - evidence**2 / np.maximum(information, 1e-12)
    evidence /= np.sqrt((noise_dof + unexplained) / (noise_dof + np.arange(count)[:, None]))
    rise, fall = ((side * evidence - SHIFT / 2 * information).max(axis=1) > THRESHOLD for side in (1, -1))
    return np.where(rise, 1, -fall.astype(int))


def as_predicted(scores: pd.DataFrame) -> pd.Series:
    """True where every measured value lies where 99 batches in 100 would; blank where none was measured."""
    measured = scores.notna().sum(axis=1)
    bound = -special.ndtri(0.005 / measured.clip(lower=1))
    return (scores.abs().max(axis=1) <= bound).astype("boolean").mask(measured == 0)
