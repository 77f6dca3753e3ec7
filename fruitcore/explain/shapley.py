"""Shapley values of any function of points, with absent inputs taken from background rows.

Each column of the points is one player, so a category counts as one input. Values are rows x inputs x outputs.
"""

from collections.abc import Callable
from itertools import combinations
from math import comb

import numpy as np

Model = Callable[[np.ndarray], np.ndarray]
"""Points to rows x outputs."""

_CELLS_AT_ONCE = 1_000_000


def coalitions(players: int) -> np.ndarray:
    """Every subset, as a row of booleans."""
    return (np.arange(2**players)[:, None] >> np.arange(players) & 1).astype(bool)


def joining_weights(players: int) -> np.ndarray:
    """For each size, the chance that a player joins one given coalition of that size. None joins the full one."""
    return np.array([1 / (players * comb(players - 1, size)) for size in range(players)] + [0.0])


def shapley_weights(members: np.ndarray) -> np.ndarray:
    """Coalitions x players: what each coalition's worth adds to each player's value."""
    joining, sizes = joining_weights(members.shape[1]), members.sum(axis=1)
    return np.where(members, joining[sizes - 1, None], -joining[sizes, None])


def exact_values(model: Model, points: np.ndarray, background: np.ndarray) -> np.ndarray:
    members = coalitions(points.shape[1])
    taken = np.broadcast_to(members, (len(points), len(background), *members.shape))
    worth = _finite_mean(_mixed(model, points, background, taken))
    return np.einsum("nck,cd->ndk", worth, shapley_weights(members))


def sampled_values(model: Model, points: np.ndarray, background: np.ndarray, seed: int = 0) -> np.ndarray:
    """Walks from each background row to each point in a random order of the inputs, and in the reverse order.

    The values add up to the prediction. They are exact where inputs act alone or in pairs, and nothing is shrunk or
    selected, so a small effect is never set to zero.
    """
    rows, players = points.shape
    turn = np.random.default_rng(seed).random((rows, len(background), players)).argsort(axis=2)
    start, end = model(background)[None, :, None], model(points)[:, None, None]
    total = np.zeros((rows, players, end.shape[-1]))
    for order in (turn, players - 1 - turn):
        between = _mixed(model, points, background, order[:, :, None, :] < np.arange(1, players)[:, None])
        shape = (rows, len(background), 1, end.shape[-1])
        steps = np.diff(between, axis=2, prepend=np.broadcast_to(start, shape), append=np.broadcast_to(end, shape))
        total += _finite_mean(np.take_along_axis(steps, order[..., None], axis=2))
    return total / 2


def pair_values(model: Model, points: np.ndarray, background: np.ndarray, among: list[int]) -> np.ndarray:
    """The Shapley interaction index of each of `combinations(among, 2)`: rows x pairs x outputs.

    It is what two inputs do together beyond the sum of what each does; shap's matrix holds half of it on each side.
    """
    random = np.random.default_rng(0)
    rows, players = points.shape
    first, second = np.array(list(combinations(range(len(among)), 2))).T
    alone = np.eye(players, dtype=bool)[among]
    flips = np.vstack([np.zeros(players, bool), alone, alone[first] | alone[second]])
    # Members that join with a uniformly drawn chance have exactly Shapley's distribution.
    members = random.random((rows, len(background), players)) < random.random((rows, len(background), 1))
    signs = np.where(members[..., among][..., first] == members[..., among][..., second], 1, -1)[..., None]
    total = np.zeros(())
    for side in (members, ~members):
        worth = _mixed(model, points, background, side[:, :, None, :] ^ flips)
        both = worth[:, :, 1 + len(among) :] - worth[:, :, 1 + first] - worth[:, :, 1 + second] + worth[:, :, :1]
        total = total + _finite_mean(signs * both)
    return total / 2


def _mixed(model: Model, points: np.ndarray, background: np.ndarray, taken: np.ndarray) -> np.ndarray:
    """The model where `taken` (rows x background x mixes x inputs) picks the point's value over the background's."""
    step = max(1, _CELLS_AT_ONCE // max(taken[0].size, 1))
    parts = []
    for i in range(0, len(points), step):
        mixes = np.where(taken[i : i + step], points[i : i + step, None, None], background[:, None])
        parts.append(model(mixes.reshape(-1, points.shape[1])).reshape(*mixes.shape[:3], -1))
    return np.concatenate(parts)


def _finite_mean(values: np.ndarray) -> np.ndarray:
    """Over the background rows, but for those where the model is undefined, as a ratio to zero is."""
    defined = np.isfinite(values).all(axis=(2, 3), keepdims=True)
    return np.where(defined, values, 0).sum(axis=1) / np.maximum(defined.sum(axis=1), 1)


def representative(points: np.ndarray, count: int) -> np.ndarray:
    """The places of `count` rows, picked one by one so that each column's distribution stays like the whole's."""
    if len(points) <= count:
        return np.arange(len(points))
    pool = np.random.default_rng(0).permutation(len(points))[:2000]
    below = [column[:, None] <= _cuts(column) for column in points[pool].T]
    marks = np.hstack(below).astype(np.float32)
    marks = (marks - marks.mean(axis=0)) / np.sqrt(marks.var(axis=0) + 0.01)
    cost, picked = np.square(marks).sum(axis=1), []
    for _ in range(count):
        picked.append(int(cost.argmin()))
        cost += 2 * marks @ marks[picked[-1]]
        cost[picked[-1]] = np.inf
    return np.sort(pool[picked])


def _cuts(column: np.ndarray) -> np.ndarray:
    distinct = np.unique(column)
    return distinct if len(distinct) <= 20 else np.quantile(column, [0.02, *np.arange(0.1, 1, 0.1), 0.98])
