"""What the model expects at given conditions."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np
import pandas as pd

from fruitcore.models.predictor import Predictor
from fruitcore.study.aim import Aim, Limit
from fruitcore.study.digits import with_interval
from fruitcore.study.points import Conditions, to_conditions, to_point, to_points
from fruitcore.study.study import Study
from fruitcore.study.variable import Variable

CURVE_POINTS = 13


@dataclass(frozen=True)
class Reading:
    """One response at one set of conditions. A number has a 90% interval; a category has a chance."""

    response: Variable
    verdict: str
    value: float | str
    low: float = np.nan
    high: float = np.nan
    chance: float = np.nan
    limit: Limit | None = None

    @property
    def margin(self) -> float:
        return (self.high - self.low) / 2

    @property
    def standing(self) -> Literal["inside", "unsure", "outside"]:
        """Where the whole interval lies against the limit."""
        low, high = (self.limit or Limit()).ends
        if low <= self.low and self.high <= high:
            return "inside"
        return "outside" if self.high < low or self.low > high else "unsure"


@dataclass(frozen=True, eq=False)
class Profile:
    """The responses along one input, with the other inputs held."""

    input: Variable
    current: float
    positions: np.ndarray
    outside: np.ndarray
    curves: dict[str, tuple[np.ndarray, np.ndarray, np.ndarray]]
    """Prediction, low and high, by response."""


def todays_conditions(predictor: Predictor) -> dict[str, float | str]:
    """Each input's declared setpoint or, without one, its usual value in the batches."""
    study, usual = predictor.study, predictor.typical
    if predictor.support.excess(usual[None])[0] > 0:
        # Medians of separate columns can fall between the clusters that were really run.
        points = predictor.points
        usual = points[np.argmin(np.sum(((points - usual) / (points.std(axis=0) + 1e-12)) ** 2, axis=1))]
    dialled = np.array([v.on_dial(x) if v.low != v.high else x for v, x in zip(study.inputs, usual, strict=True)])
    return to_conditions(study, dialled) | {v.name: v.today for v in study.inputs if v.today is not None}


def starting_conditions(predictor: Predictor, aim: Aim) -> dict[str, float | str]:
    """Today's conditions, with whatever the aim holds fixed."""
    held = {name: sum(value) / 2 if isinstance(value, tuple) else value for name, value in aim.fixed.items()}
    return todays_conditions(predictor) | held


def is_outside(predictor: Predictor, conditions: Conditions) -> bool:
    return bool(predictor.support.excess(to_point(predictor.study, conditions)[None])[0] > 0)


def readings_at(predictor: Predictor, aim: Aim, conditions: Conditions) -> list[Reading]:
    point = to_point(predictor.study, conditions)[None]
    values, intervals = predictor.predict(point), predictor.interval(point)
    readings = []
    for response in predictor.responses:
        name, verdict = response.name, predictor.reports[response.name].verdict
        if response.category:
            chance = float(predictor.probabilities(point, name).max())
            readings.append(Reading(response, verdict, response.levels[int(values[name][0])], chance=chance))
        else:
            value, low, high = (float(x[0]) for x in (values[name], *intervals[name]))
            readings.append(Reading(response, verdict, value, low, high, limit=aim.limits.get(name)))
    return readings


def profiles_at(
    predictor: Predictor, conditions: Conditions, inputs: Sequence[Variable], responses: Sequence[str]
) -> list[Profile]:
    study = predictor.study
    here = to_point(study, conditions)
    columns = [study.inputs.index(v) for v in inputs]
    sweeps = [_positions(v) for v in inputs]
    ends = np.cumsum([len(sweep) for sweep in sweeps])
    parts = [slice(end - len(sweep), end) for sweep, end in zip(sweeps, ends, strict=True)]
    points = np.tile(here, (ends[-1], 1))
    for column, sweep, part in zip(columns, sweeps, parts, strict=True):
        points[part, column] = sweep
    values, intervals = predictor.predict(points, responses), predictor.interval(points, names=responses)
    outside = predictor.support.excess(points) > 0
    return [
        Profile(
            variable,
            here[column],
            sweep,
            outside[part],
            {name: (values[name][part], intervals[name][0][part], intervals[name][1][part]) for name in responses},
        )
        for variable, column, sweep, part in zip(inputs, columns, sweeps, parts, strict=True)
    ]


@lru_cache(maxsize=16)
def by_swing(predictor: Predictor, inputs: tuple[Variable, ...], responses: tuple[str, ...]) -> list[Variable]:
    """`inputs`, first those that move `responses` most from today's conditions."""
    profiles = profiles_at(predictor, todays_conditions(predictor), inputs, responses)
    swings = np.nan_to_num([[np.ptp(profile.curves[name][0]) for name in responses] for profile in profiles])
    shares = swings / (swings.sum(axis=0) + 1e-300)
    return [inputs[i] for i in np.argsort(-shares.sum(axis=1), kind="stable")]


def _positions(variable: Variable) -> np.ndarray:
    if variable.category:
        return np.arange(len(variable.levels), dtype=float)
    return np.linspace(variable.low or 0, variable.high or 0, CURVE_POINTS)


def prediction_table(predictor: Predictor, rows: pd.DataFrame) -> pd.DataFrame:
    """The inputs; each response with its 90% interval and measured value; `extrapolated`; id, lot and time."""
    study = predictor.study
    points = to_points(study, rows)
    values, intervals = predictor.predict(points), predictor.interval(points)
    columns = [(v.name, rows[v.name].to_numpy()) for v in study.inputs]
    for response in predictor.responses:
        name = response.name
        if response.category:
            columns.append((name, np.array(response.levels)[values[name].astype(int)]))
            columns.append((f"{name}_probability", predictor.probabilities(points, name).max(axis=1)))
        else:
            columns += zip((name, f"{name}_low", f"{name}_high"), (values[name], *intervals[name]), strict=True)
        if name in rows and rows[name].notna().any():
            columns.append((f"{name}_measured", rows[name].to_numpy()))
    columns.append(("extrapolated", predictor.support.excess(points) > 0))
    columns += [(v.name, rows[v.name].to_numpy()) for v in _names_of(study, rows)]
    return pd.concat([pd.Series(data, name=name, index=rows.index) for name, data in columns], axis=1)


def _names_of(study: Study, rows: pd.DataFrame) -> list[Variable]:
    return [v for v in study.with_role("id", "lot", "time") if v.name in rows and rows[v.name].notna().any()]


def comparison_table(predictor: Predictor, rows: pd.DataFrame, names: Sequence[str], whose: str) -> pd.DataFrame:
    """For reading: each response as "prediction (90% interval)", beside the value that `whose` names."""
    study = predictor.study
    points = to_points(study, rows)
    values, intervals = predictor.predict(points), predictor.interval(points)
    columns = {v.name: rows[v.name] for v in _names_of(study, rows)}
    for name in names:
        response = study[name]
        if rows[name].notna().any():
            columns[f"{whose.capitalize()} {response.title}"] = rows[name]
        columns[f"Predicted {response.title}"] = (
            [response.levels[int(index)] for index in values[name]]
            if response.category
            else list(map(with_interval, values[name], *intervals[name]))
        )
    if (outside := predictor.support.excess(points) > 0).any():
        columns["Outside the data"] = np.where(outside, "yes", "")
    return pd.DataFrame(columns | {v.name: rows[v.name] for v in study.inputs})


def cautions(predictor: Predictor) -> list[str]:
    return [
        f'{v.caption} is "not usable": its average stands in for a prediction. {predictor.reports[v.name].advice}'
        for v in predictor.responses
        if predictor.reports[v.name].verdict == "not usable"
    ]
