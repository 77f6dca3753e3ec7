"""A box of conditions, and the search for the lowest value of a function in it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from fruitcore.optimise.window.sampling import probes, spread

Field = Callable[[np.ndarray], np.ndarray]
"""A number for each row of a matrix of points."""

_BANDS_IN_FULL = 3
"""A search and its map must try the same ends of the bands, or they would disagree on the hardest fruit."""


@dataclass(frozen=True, eq=False)
class Box:
    """Both ends of each of the study's inputs, as in a matrix of points."""

    low: np.ndarray
    high: np.ndarray

    @property
    def width(self) -> np.ndarray:
        return self.high - self.low

    @property
    def centre(self) -> np.ndarray:
        return (self.low + self.high) / 2

    @property
    def axes(self) -> np.ndarray:
        """The inputs along which it has a width."""
        return np.flatnonzero(self.high > self.low)

    def probes(self) -> np.ndarray:
        """The centre first, then corners, edges, faces and inside."""
        return self._place(probes(len(self.axes)))

    def landmarks(self, most_axes: int = _BANDS_IN_FULL) -> np.ndarray:
        """The centre, then the corners: no more of them than a box of `most_axes` has."""
        return self.probes()[: 1 + 2 ** min(len(self.axes), most_axes) if len(self.axes) else 1]

    def filled(self, count: int) -> np.ndarray:
        return self._place(spread(count, len(self.axes)))

    def _place(self, unit: np.ndarray) -> np.ndarray:
        points = np.tile(self.low, (len(unit), 1))
        points[:, self.axes] += unit * self.width[self.axes]
        return self.clip(points)

    def clip(self, points: np.ndarray) -> np.ndarray:
        return np.clip(points, self.low, self.high)

    def contains(self, points: np.ndarray) -> np.ndarray:
        """False for a point with a blank."""
        slack = 1e-9 * np.maximum(np.abs(self.low), np.abs(self.high))
        return ((points >= self.low - slack) & (points <= self.high + slack)).all(axis=1)


def along_axes(points: np.ndarray, axes: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Copies of each point with one input changed: `values` is (points, axes, trials), and so is the result."""
    trials = np.broadcast_to(points[:, None, None, :], (*values.shape, points.shape[1])).copy()
    for place, axis in enumerate(axes):
        trials[:, place, :, axis] = values[:, place]
    return trials


def evaluate(field: Field, points: np.ndarray) -> np.ndarray:
    """`field` over points that are stacked in any shape."""
    return field(points.reshape(-1, points.shape[-1])).reshape(points.shape[:-1])


def evaluate_moves(field: Field, trials: np.ndarray, points: np.ndarray, known: np.ndarray) -> np.ndarray:
    """`field` over trials from `along_axes`, without asking again for those that did not move."""
    moved = (trials != points[:, None, None]).any(axis=-1)
    values = np.broadcast_to(known[:, None, None], moved.shape).copy()
    if moved.any():
        values[moved] = field(trials[moved])
    return values


def descend(
    field: Field,
    starts: np.ndarray,
    box: Box,
    reaches: Sequence[float],
    trials: int = 3,
    snap: Callable[[np.ndarray], np.ndarray] = np.asarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Moves each start downhill, a round for each of `reaches` (shares of the box). Returns points and values.

    A round tries each input on its own, then all the improvements together, so its cost grows with the number
    of inputs and not with the number of corners.
    """
    points, values, axes = starts.copy(), field(starts), box.axes
    settled_at = np.full(len(points), np.nan)
    for reach in reaches if len(axes) else ():
        if not len(moving := np.flatnonzero(settled_at != reach)):
            continue
        here, each = points[moving], np.arange(len(moving))
        ends = [box.clip(here + side * reach * box.width)[:, axes] for side in (-1, 1)]
        single = along_axes(here, axes, np.linspace(ends[0], ends[1], trials, axis=-1))
        single = snap(single.reshape(-1, here.shape[1])).reshape(single.shape)
        found = evaluate_moves(field, single, here, values[moving])
        best = np.take_along_axis(single, found.argmin(axis=2)[..., None, None], axis=2)[:, :, 0]
        gains = values[moving, None] - found.min(axis=2)
        move = ((best - here[:, None]) * (gains > 0)[..., None]).sum(axis=1)
        options = np.stack([best[each, gains.argmax(axis=1)], *(snap(box.clip(here + s * move)) for s in (1, 0.5))], 1)
        scores = evaluate(field, options)
        better = scores.min(axis=1) < values[moving] - 1e-9
        points[moving[better]] = options[each, scores.argmin(axis=1)][better]
        values[moving[better]] = scores.min(axis=1)[better]
        settled_at[moving[~better]] = reach
    return points, values


def distinct(points: np.ndarray, values: np.ndarray, box: Box, count: int, apart: float = 0.3) -> np.ndarray:
    """The indices of up to `count` of the lowest points, each `apart` (a share of the box) from the others."""
    unit = points[:, box.axes] / box.width[box.axes]
    left, chosen = np.argsort(values, kind="stable"), list[int]()
    while len(left) and len(chosen) < count:
        chosen.append(left[0])
        left = left[np.abs(unit[left] - unit[left[0]]).max(axis=1, initial=0) > apart]
    return np.array(chosen, dtype=int)
