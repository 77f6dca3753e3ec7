"""Where a search may go: the free settings, their dial positions, and what is held."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from fruitcore.errors import UserError, quoted
from fruitcore.models.predictor import Predictor
from fruitcore.study.aim import Aim, Constraint, Fixed, Limit
from fruitcore.study.digits import exact, limit_text
from fruitcore.study.points import as_number
from fruitcore.study.study import Study
from fruitcore.study.variable import Variable


@dataclass(frozen=True, eq=False)
class Space:
    """Arrays have an entry for each of the study's inputs, as in a matrix of points."""

    study: Study
    low: np.ndarray
    high: np.ndarray
    """A free setting's ends, on its dial and within its hard bounds; a given's band; or twice a fixed value."""
    free: np.ndarray
    constraints: tuple[Constraint, ...]
    assumed: tuple[str, ...]
    """The givens that nobody fixed, which stand at their median or commonest value."""

    @classmethod
    def of(cls, predictor: Predictor, aim: Aim) -> Self:
        return cls.for_study(predictor.study, aim, predictor.typical)

    @classmethod
    def for_study(cls, study: Study, aim: Aim, usual: np.ndarray) -> Self:
        ends = [
            _setting_ends(v, aim, typical) if v.role == "setting" else _held_ends(v, aim.fixed.get(v.name), typical)
            for v, typical in zip(study.inputs, usual, strict=True)
        ]
        low, high = np.array(ends, dtype=float).T
        free = np.array([v.role == "setting" for v in study.inputs]) & (low < high)
        assumed = tuple(v.name for v in study.givens if v.name not in aim.fixed)
        return cls(study, low, high, free, aim.constraints, assumed)

    @property
    def centre(self) -> np.ndarray:
        """The middle of each band; only the entries that are not free have a meaning."""
        return (self.low + self.high) / 2

    @property
    def steps(self) -> np.ndarray:
        """Each input's dial step: 1 for a category, 0 where it has none."""
        return np.array([1.0 if v.category else v.step or 0.0 for v in self.study.inputs])

    def points(self, unit: np.ndarray) -> np.ndarray:
        """Rows of the unit cube, a column per free setting, as points on the dials."""
        points = np.tile(self.centre, (len(unit), 1))
        # Half a step of slack gives the end positions the same share of the cube as the others.
        start, width = self._slackened()
        points[:, self.free] = start + unit * width
        return self.on_dials(points)

    def unit(self, points: np.ndarray) -> np.ndarray:
        """The inverse of `points`."""
        start, width = self._slackened()
        return np.clip((points[:, self.free] - start) / width, 0, 1)

    def _slackened(self) -> tuple[np.ndarray, np.ndarray]:
        steps = self.steps
        return (self.low - steps / 2)[self.free], (self.high - self.low + steps)[self.free]

    def on_dials(self, points: np.ndarray) -> np.ndarray:
        """The nearest points of the space."""
        moved = points.copy()
        for i, variable in enumerate(self.study.inputs):
            if self.free[i]:
                moved[:, i] = np.round(points[:, i]) if variable.category else variable.on_dial(points[:, i])
        return np.clip(moved, self.low, self.high)

    def weights(self, constraint: Constraint) -> np.ndarray:
        return np.array([constraint.weights.get(v.name, 0.0) for v in self.study.inputs])

    def excess(self, points: np.ndarray) -> np.ndarray:
        """How far each point breaks each constraint, as a share of that sum's range; zero or less where met."""
        excess = np.empty((len(points), len(self.constraints)))
        for i, constraint in enumerate(self.constraints):
            weights = self.weights(constraint)
            reach = np.abs(weights) @ (self.high - self.low) or 1.0
            # Rounded, so that 0.1 + 0.2 meets a limit of 0.3.
            excess[:, i] = np.round(constraint.excess(points @ weights) / reach, 12)
        return excess


def _held_ends(variable: Variable, fixed: Fixed | None, typical: float) -> tuple[float, float]:
    if isinstance(fixed, tuple):
        return min(fixed), max(fixed)
    value = typical if fixed is None else as_number(variable, fixed)
    return value, value


def _setting_ends(variable: Variable, aim: Aim, typical: float) -> tuple[float, float]:
    fixed = aim.fixed.get(variable.name)
    if variable.category:
        return (0, len(variable.levels) - 1) if fixed is None else _held_ends(variable, fixed, typical)
    if variable.low is None or variable.high is None:
        raise UserError(f"{quoted(variable.name)} has no range. Give it a low and a high end in the study's setup.")
    low, high = (variable.low, variable.high) if fixed is None else _held_ends(variable, fixed, typical)
    bound = aim.limits.get(variable.name, Limit())
    if low < high:
        ends = (
            float(variable.on_dial(max(low, variable.low, bound.ends[0]), "up")),
            float(variable.on_dial(min(high, variable.high, bound.ends[1]), "down")),
        )
        if ends[0] <= ends[1]:
            return ends
    elif bound.excess(low) <= 0:
        return low, high
    asked = [] if fixed is None else [exact(low) if low == high else f"{exact(low)} to {exact(high)}"]
    if fixed is None or low < high:
        asked.append(f"within its range ({limit_text(variable, Limit(low=variable.low, high=variable.high))})")
    if bound != Limit():
        asked.append(f"within its bounds ({limit_text(variable, bound)})")
    raise UserError(f"{quoted(variable.name)} has no dial position that is {' and '.join(asked)}. Widen one of them.")
