"""A local model of how a box's weak points answer to its edges, and the moves that it allows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

NUDGE = 0.004
"""A small share of a range."""

_SOFTNESS = 0.003
_PULL = 14
"""Backing off by a hundredth of a range must gain about this many per cent of volume."""


@dataclass(frozen=True, eq=False)
class Cuts:
    """Each weak point's slack as a function of the edges, which are (2, dials) shares of the ranges.

    Along each dial the point may stay or jump to either edge, whichever is worst. One cut so speaks for all
    corners, and thirty settings need no more cuts than three.
    """

    edges: np.ndarray
    slack: np.ndarray
    jumps: np.ndarray
    """(cuts, 2, dials): the change in slack on jumping to that edge."""
    slopes: np.ndarray
    stay: np.ndarray
    """(cuts, 1, dials): zero where the point lies between the edges; huge where it sits on one."""

    def at(self, edges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The slacks and their gradients."""
        worst, shares = self._worst(edges)
        return self.slack + worst - self._worst_now, shares[:, :2] * self.slopes

    @cached_property
    def _worst_now(self) -> np.ndarray:
        return self._worst(self.edges)[0]

    def _worst(self, edges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        options = np.concatenate([self.jumps + self.slopes * (edges - self.edges), self.stay], axis=1)
        least = options.min(axis=1, keepdims=True)
        weights = np.exp((least - options) / _SOFTNESS)
        total = weights.sum(axis=1, keepdims=True)
        return (least - _SOFTNESS * np.log(total)).sum(axis=(1, 2)), weights / total

    def best_move(self, reach: np.ndarray, wanted: np.ndarray) -> np.ndarray | None:
        """The best edges within `reach` that leave every cut its slack, if any do.

        Best is large, and containing the `wanted` edges (NaN: anything). They pull hard but do not bind: a box that
        had to touch a point on a curved limit would have no width in some settings.
        """
        from scipy.optimize import minimize

        edges, count = self.edges, self.edges.shape[1]
        # An edge may take at most its share of the width, so that the two never cross.
        inward = np.minimum(reach, 0.45 * (edges[1] - edges[0]))
        lower, upper = edges - np.array([reach[0], inward[1]]), edges + np.array([inward[0], reach[1]])
        lower, upper = lower.clip(0, 1).ravel(), upper.clip(0, 1).ravel()

        def smallness(flat: np.ndarray) -> tuple[float, np.ndarray]:
            width = flat[count:] - flat[:count] + NUDGE
            short = flat - wanted.ravel()
            short = np.concatenate([np.fmax(short[:count], 0), np.fmin(short[count:], 0)])
            distance, pull = np.hypot(np.linalg.norm(short), NUDGE), _PULL * np.sqrt(count)
            gradient = np.concatenate([1 / width, -1 / width]) + pull * short / distance
            return (pull * distance - np.log(width).sum()) / 20, gradient / 20

        found = minimize(
            smallness,
            edges.ravel(),
            jac=True,
            method="SLSQP",
            bounds=np.column_stack([np.minimum(lower, upper), upper]),
            constraints={
                "type": "ineq",
                "fun": lambda flat: self.at(flat.reshape(2, -1))[0],
                "jac": lambda flat: self.at(flat.reshape(2, -1))[1].reshape(-1, 2 * count),
            },
            options={"maxiter": 25, "ftol": 1e-4},
        )
        moved = np.clip(found.x, lower, upper).reshape(2, -1)
        return moved if self.at(moved)[0].min() > min(-2e-3, 0.6 * self.slack.min()) else None

    def pushes(self, steps: np.ndarray, wanted: np.ndarray) -> list[np.ndarray]:
        """Spends the slack that rounding left, a dial step at a time on the edge that gains most for it."""
        edges, history = self.edges, list[np.ndarray]()
        moves = np.zeros((2, len(steps), *edges.shape))
        for i, step in enumerate(steps):
            moves[0, i, 0, i], moves[1, i, 1, i] = -step, step
        options = [move for move in moves.reshape(-1, *edges.shape) if move.any()]
        for _ in range(4):
            gradients = self.at(edges)[1]
            short = np.array([edges[0] > wanted[0], edges[1] < wanted[1]])
            gain = 1 / (edges[1] - edges[0] + steps + NUDGE) + _PULL * short
            options.sort(key=lambda move: (-(gradients * move).sum(axis=(1, 2))).max() / (np.abs(move) * gain).sum())
            for move in options:
                trial = edges + move
                if trial.min() > -1e-9 and trial.max() < 1 + 1e-9 and self.at(trial)[0].min() >= -1e-9:
                    edges = trial
                    history.append(edges)
        return history
