"""A box of settings, and what is known about the batches made in it."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from fruitcore.optimise.window.box import Box, descend
from fruitcore.optimise.window.judge import Judge, Ruling
from fruitcore.optimise.window.odds import response_limits
from fruitcore.study.aim import Limit
from fruitcore.study.declaration import Declaration
from fruitcore.study.points import Conditions, to_conditions
from fruitcore.study.study import Study
from fruitcore.study.variable import Variable

GIVEN_DIGITS = 4
"""A given held at one value is shown to this many digits, and a lot that agrees to that many has that value."""


class Outcome(Declaration):
    """One response. A category has only a target, and a response without a limit has no pass rates."""

    name: str
    target: float | str | None
    """The prediction at the setpoint."""
    low: float | None = None
    high: float | None = None
    """The span of its 90% interval over the box."""
    pass_rate: float | None = None
    worst_pass_rate: float | None = None


class Window(Declaration):
    """`low`, `high`, `target` and `worst` are rows of a matrix of points of `study`, whose aim it was judged by."""

    study: Study
    low: tuple[float, ...]
    high: tuple[float, ...]
    target: tuple[float, ...]
    worst: tuple[float, ...]
    outcomes: tuple[Outcome, ...]
    pass_rate: float
    """The expected average over the box."""
    worst_pass_rate: float
    """The confidence bound at its worst point."""
    supported: bool
    allowed: bool
    holds: bool
    """Whether it keeps the promise. Only a box whose edges a user has moved may not, and that is never exported."""
    model: str

    @property
    def box(self) -> Box:
        return Box(np.array(self.low), np.array(self.high))

    @property
    def limits(self) -> dict[str, Limit]:
        return response_limits(self.study, self.study.aim)

    @property
    def setpoint(self) -> Conditions:
        return to_conditions(self.study, np.array(self.target))

    @property
    def limiting(self) -> str:
        """The response that comes closest to failing."""
        rates = {o.name: o.worst_pass_rate for o in self.outcomes if o.worst_pass_rate is not None}
        return min(rates, key=rates.__getitem__)

    @property
    def assumed(self) -> tuple[Variable, ...]:
        """The givens that nobody stated, which stand at their median or commonest value."""
        return tuple(v for v in self.study.givens if v.name not in self.study.aim.fixed)

    @property
    def too_narrow(self) -> tuple[Variable, ...]:
        """The settings that the line cannot hold within the window."""
        return tuple(v for v in self.study.settings if v.hold and np.ptp(self.ends(v.name)) < 2 * v.hold * (1 - 1e-9))

    @property
    def without_room(self) -> tuple[Variable, ...]:
        """The settings that were free to vary and got a single dial position."""
        free = [v for v in self.study.settings if v.name not in self.study.aim.fixed and v.low != v.high]
        return tuple(v for v in free if not v.category and not np.ptp(self.ends(v.name)))

    def ends(self, name: str) -> tuple[float, float]:
        i = self.study.inputs.index(self.study[name])
        return self.low[i], self.high[i]

    @property
    def _covered(self) -> Box:
        box = self.box
        single = (box.width == 0) & np.array([v.role == "given" and not v.category for v in self.study.inputs])
        slack = single * 0.5 * 10 ** (np.floor(np.log10(np.abs(box.low).clip(1e-300))) + 1 - GIVEN_DIGITS)
        return Box(box.low - slack, box.high + slack)

    def contains(self, points: np.ndarray) -> np.ndarray:
        """Which points lie inside, givens included."""
        return self._covered.contains(points)

    def contains_rows(self, rows: pd.DataFrame, among: tuple[Variable, ...] | None = None) -> np.ndarray:
        """Which rows lie inside on the inputs `among` (all by default), whatever levels the study has gained since."""
        inside, box = np.ones(len(rows), dtype=bool), self._covered
        for i, variable in enumerate(self.study.inputs):
            if among is not None and variable not in among:
                continue
            column = rows.get(variable.name)
            if column is None or variable.category == pd.api.types.is_numeric_dtype(column):
                inside[:] = False
            elif variable.category:
                inside &= (column == variable.levels[int(box.low[i])]).to_numpy(dtype=bool, na_value=False)
            else:
                inside &= Box(box.low[[i]], box.high[[i]]).contains(column.to_numpy(dtype=float)[:, None])
        return inside


def describe(judge: Judge, ruling: Ruling, target: np.ndarray) -> Window:
    predictor, box = judge.predictor, ruling.box
    average = judge.odds.average(box.filled(200))
    predicted = predictor.predict(target[None])
    spans = predictor.interval(np.vstack([target, box.probes(), ruling.weakest, *_extremes(judge, box)]))
    outcomes = [
        Outcome(name=v.name, target=v.levels[int(predicted[v.name][0])])
        if v.category
        else Outcome(
            name=v.name,
            target=_finite(predicted[v.name][0]),
            low=_finite(spans[v.name][0].min()),
            high=_finite(spans[v.name][1].max()),
            pass_rate=average.each.get(v.name),
            worst_pass_rate=ruling.assured.each.get(v.name),
        )
        for v in predictor.responses
    ]
    return Window(
        study=predictor.study.but(aim=judge.aim),
        low=tuple(box.low),
        high=tuple(box.high),
        target=tuple(target),
        worst=tuple(ruling.weakest[0]),
        outcomes=tuple(outcomes),
        pass_rate=max(average.together, ruling.assured.together),
        worst_pass_rate=ruling.assured.together,
        supported=ruling.supported,
        allowed=ruling.allowed,
        holds=ruling.holds,
        model=" / ".join(dict.fromkeys(predictor.reports[name].model for name in judge.odds.gauge.measured)),
    )


def _extremes(judge: Judge, box: Box) -> list[np.ndarray]:
    """Where each response is least and greatest, for boxes with more corners than the probes visit."""

    def signed(name: str, sign: int) -> Callable[[np.ndarray], np.ndarray]:
        return lambda points: sign * judge.predictor.predict(points, [name])[name]

    names = [v.name for v in judge.predictor.responses if not v.category and len(box.axes) > 6]
    return [descend(signed(name, sign), box.centre[None], box, (1, 1))[0] for name in names for sign in (1, -1)]


def _finite(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None
