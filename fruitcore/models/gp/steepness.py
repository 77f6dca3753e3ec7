"""Inputs that move together, where only the small gap between them matters: weight in and out, or wet and dry bulb."""

import numpy as np
from scipy.special import stdtrit

from fruitcore.models.chunks import spread_over

_MOST_ROWS = 1000
_NARROW = 0.1
"""A direction's variance, as a share of the widest one's."""
_WORTH = 0.1
"""A steep plane extrapolates badly, so it must explain this share of the response."""


def steepness_of(features: np.ndarray, values: np.ndarray) -> float:
    """How many times the usual variance a plane needs to follow the standardised `values`. Chance seldom raises it."""
    rows = spread_over(len(values), _MOST_ROWS)
    x, y = features[rows] - features[rows].mean(axis=0), values[rows] - values[rows].mean()
    variances, directions = np.linalg.eigh(x.T @ x / len(y))
    varying = np.flatnonzero(variances > 1e-9)
    # A third of the rows are left to show the scatter.
    widest = varying[::-1][: 2 * len(y) // 3 - 1]
    variances, directions = variances[widest], directions[:, widest]
    if not (narrow := variances < _NARROW * variances.max(initial=0)).any():
        return 1
    slopes, freedom = y @ x @ directions / (len(y) * variances), len(y) - len(widest) - 1
    explained = len(y) * variances * slopes**2
    by_chance = stdtrit(freedom, 0.0005 / narrow.sum()) ** 2 * (y @ y - explained.sum()) / freedom
    clear = narrow & (explained > by_chance)
    if explained[clear].sum() <= _WORTH * (y @ y):
        return 1
    return max(1, len(varying) * float(np.mean(slopes[clear] ** 2)))
