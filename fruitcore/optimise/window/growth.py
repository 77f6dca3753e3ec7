"""Grows a box to the largest volume that keeps the promise.

Each step finds the box's weak points, models how they answer to each edge, and moves all edges to the best
trade between volume and odds within a trusted distance.
"""

from collections.abc import Iterator

import numpy as np
from scipy.special import ndtri

from fruitcore.optimise.window.box import Box, Field, along_axes, evaluate_moves
from fruitcore.optimise.window.cuts import NUDGE, Cuts
from fruitcore.optimise.window.judge import Judge, Ruling

_STEPS = 14
_RECALIBRATE_AT = (5, 9)
_REPAIRS = 3
_BISECTIONS = 3
_PAST = 0.05
_FEW = 6
_RETREATS = (0.02, 0.05, 0.1, 0.2, 0.35, 0.55, 0.8)


class Growth:
    def __init__(self, judge: Judge, seed: np.ndarray, wanted: np.ndarray) -> None:
        """`seed` is a point that keeps the promise. The box is drawn towards `wanted`, where that is not NaN."""
        self.judge, self.seed = judge, seed
        self.axes = np.flatnonzero(judge.dials)
        self.origin, self.span = judge.whole.low[self.axes], judge.whole.width[self.axes]
        self.steps = judge.space.steps[self.axes] / self.span
        self.start = self._edges(judge.around(seed))
        room = 1.5 * judge.insets[self.axes] / self.span + self.steps
        self.wanted = np.clip((wanted[self.axes] - self.origin) / self.span + [-room, room], 0, 1)
        self.needed = float(ndtri(judge.aim.pass_rate))
        self.buffer = min(0.0005 * len(self.axes), float(judge.inside(self.seed[None])[0]) / 4)
        """Room for corners further from the data than any that the search has met."""
        self.weakest = self.outermost = self.seed[None]
        self.gaps = np.empty((0, len(self.seed)))
        """Every point met outside the data. Unlike weak corners, these stay put as the box moves."""
        self.last = judge.around(seed)

    def run(self) -> Ruling | None:
        if not len(self.axes):
            return ruling if (ruling := self.judge.rule(self._box(self.start))).holds else None
        edges = safe = np.clip(self.start + np.array([[-NUDGE], [NUDGE]]), 0, 1)
        reach, last = np.full(edges.shape, 0.15), np.zeros(edges.shape)
        for step in range(_STEPS):
            if step in _RECALIBRATE_AT:
                self._learn(self._box(edges))
            cuts = self._cuts(edges)
            safe = edges if cuts.slack.min() > -1e-3 else safe
            moved = cuts.best_move(reach, self.wanted)
            if moved is None:
                moved, reach = (edges + safe) / 2, reach / 2
            move = moved - edges
            reach = reach * np.where(move * last < 0, 0.5, np.where(np.abs(move) > 0.9 * reach, 1.4, 0.9))
            reach = reach.clip(max=min(0.2, 0.01 * 2 ** (_STEPS - 2 - step)))
            edges, last = moved, move
            if step > _RECALIBRATE_AT[0] and np.abs(move).max() < 0.002:
                break
        return next((ruling for ruling in self._on_dials(edges) if ruling.holds), None)

    def _box(self, edges: np.ndarray) -> Box:
        box = self.judge.around(self.seed)
        box.low[self.axes], box.high[self.axes] = self.origin + edges * self.span
        return box

    def _edges(self, box: Box) -> np.ndarray:
        return (np.array([box.low, box.high])[:, self.axes] - self.origin) / self.span

    def _learn(self, box: Box) -> Ruling:
        """Takes the judge's weak points, and sets the guide's threshold to where the judge would just agree."""
        ruling = self.judge.rule(box)
        self.weakest = np.vstack([self._carried(self.weakest, box), ruling.weakest])
        self.outermost = np.vstack([self._carried(self.outermost, box), ruling.outermost])
        self.gaps = np.vstack([self.gaps, ruling.outermost[: int(not ruling.supported)]])
        self.last = box
        gap = ndtri(self.judge.aim.pass_rate) - ndtri(np.clip(ruling.assured.together, 1e-9, 1 - 1e-9))
        if -1 < gap < 3:
            self.needed = ruling.lowest_guide + gap + 0.01
        return ruling

    def _cuts(self, edges: np.ndarray) -> Cuts:
        box, judge = self._box(edges), self.judge
        probes = box.probes()[: 1 + 2 ** min(len(box.axes), 5) + 16]
        points = np.vstack([self._carried(self.weakest, box), probes])
        self.weakest, _ = judge.weakest(box, points, (1,) if len(box.axes) <= _FEW else ())
        points = np.vstack([self._carried(self.outermost, box), box.clip(self.gaps), box.probes()])
        self.outermost, room = judge.outermost(box, points, (1, 1) if len(box.axes) > _FEW else (1, 0.2))
        self.gaps = np.vstack([self.gaps, self.outermost[room < 0]])
        self.last = box
        parts = [
            self._linearise(lambda points: judge.odds.guide(points) - self.needed, self.weakest, edges),
            self._linearise(lambda points: judge.inside(points) - self.buffer, self.outermost, edges),
        ]
        if judge.space.constraints:
            corners = judge.tightest_corners(box)
            parts.append(self._linearise(lambda points: -judge.space.excess(points).max(axis=1), corners, edges))
        slack, jumps, slopes, stay = (np.concatenate(part) for part in zip(*parts, strict=True))
        # With many dials a descent costs too much; the jumps show for nothing where to look next.
        worse, own = self.weakest.copy(), jumps[: len(self.weakest)]
        ends = np.where(own[:, 0] < own[:, 1], box.low[self.axes], box.high[self.axes])
        worse[:, self.axes] = np.where(own.min(axis=1) < 0, ends, worse[:, self.axes])
        self.weakest = np.vstack([self.weakest, worse])
        size = np.abs(slopes).max(axis=(1, 2)).clip(0.1)
        return Cuts(edges, slack / size, jumps / size[:, None, None], slopes / size[:, None, None], stay)

    def _carried(self, points: np.ndarray, box: Box) -> np.ndarray:
        """Points found in the last box, at the same places in this one."""
        width = self.last.width
        return box.clip(box.low + (points - self.last.low) / np.where(width > 0, width, 1) * box.width)

    def _linearise(self, field: Field, points: np.ndarray, edges: np.ndarray) -> tuple[np.ndarray, ...]:
        inward = np.where(edges + np.array([[NUDGE], [-NUDGE]]) > 1, -1, np.array([[1], [-1]])) * NUDGE
        inward = np.where(edges + inward < 0, NUDGE, inward)
        places = (self.origin + np.vstack([edges, edges + inward]) * self.span).T
        trials = along_axes(points, self.axes, np.broadcast_to(places, (len(points), *places.shape)))
        slack = field(points)
        values = evaluate_moves(field, trials, points, slack).transpose(0, 2, 1)
        here = (points[:, None, self.axes] - self.origin) / self.span
        on_edge = np.abs(here - edges).min(axis=1, keepdims=True) < 1e-9
        return slack, values[:, :2] - slack[:, None, None], (values[:, 2:] - values[:, :2]) / inward, on_edge * 1e9

    def _on_dials(self, edges: np.ndarray) -> Iterator[Ruling]:
        """The judge's rulings on boxes on the dial steps, the largest first."""
        ruling = self._learn(self._rounded(edges))
        for _ in range(_REPAIRS):
            if ruling.holds:
                break
            moved = self._cuts(edges).best_move(np.full(edges.shape, 0.04), self.wanted)
            edges = self._peeled(edges, ruling) if moved is None else moved
            ruling = self._learn(self._rounded(edges))
        # Rounding inward leaves slack. Bisection finds how much of it the judge lets the edges take back.
        pushed = self._cuts(self._edges(ruling.box)).pushes(self.steps, self.wanted)
        for _ in range(_BISECTIONS):
            if pushed:
                half = len(pushed) // 2
                trial = self.judge.rule(self._rounded(pushed[half]))
                ruling, pushed = (trial, pushed[half + 1 :]) if trial.holds else (ruling, pushed[:half])
        yield ruling
        middle = edges.mean(axis=0)
        retreats = [*((middle, share) for share in _RETREATS), *((self.start, share) for share in (0.5, 0.8, 1))]
        for toward, share in retreats:
            box = self._rounded(edges + share * (toward - edges))
            # The weak points met so far refute most of these boxes, at a tenth of the cost of a ruling.
            if self.judge.odds.assured(self._carried(self.weakest, box)).together >= self.judge.aim.pass_rate:
                yield self.judge.rule(box)

    def _peeled(self, edges: np.ndarray, ruling: Ruling) -> np.ndarray:
        """Moves the cheapest edge past a pocket of bad points that no slope leads away from."""
        point = (ruling.weakest if ruling.supported else ruling.outermost)[0]
        past = (point[self.axes] - self.origin) / self.span + np.array([[_PAST], [-_PAST]])
        loss = np.abs(past - edges) / (edges[1] - edges[0] + NUDGE)
        return np.where((loss == loss.min()) & (loss < 0.9), past, edges)

    def _rounded(self, edges: np.ndarray) -> Box:
        """Inward to the dial steps; to the nearest step where none lies between the edges."""
        box = self._box(edges)
        for i in self.axes:
            dial = self.judge.space.study.inputs[i].on_dial
            low, high, middle = dial(box.low[i], "up"), dial(box.high[i], "down"), dial(box.centre[i])
            box.low[i], box.high[i] = (low, high) if low <= high else (middle, middle)
        return Box(self.judge.whole.clip(box.low), self.judge.whole.clip(box.high))
