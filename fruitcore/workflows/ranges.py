"""Keeping a study's ranges, dial steps and levels in step with its batches.

What the user leaves open follows the rows, so that excluding a mistyped batch also takes back the range that it
stretched. What the user sets stays.
"""

from typing import Any

import pandas as pd

from fruitcore.errors import UserError, quoted
from fruitcore.store.studies import Automatic
from fruitcore.study.points import as_numbers
from fruitcore.study.study import Study
from fruitcore.study.usual import slips_among
from fruitcore.study.variable import Variable, round_step

_MOST_LEVELS = 500
_ENOUGH_ROWS = 8
"""With fewer, an example's own ranges and levels still stand beside the rows', for planning the first runs."""


def _fields(variable: Variable) -> tuple[str, ...]:
    if variable.category:
        return ("levels",)
    return {"setting": ("low", "high", "step"), "given": ("low", "high")}.get(variable.role, ())


def left_open(study: Study, earlier: Study | None = None, automatic: Automatic | None = None) -> Automatic:
    """The fields that are blank, or that followed the rows in the `earlier` version and were not touched."""
    before = {v.name: v for v in earlier.variables} if earlier else {}
    found: Automatic = {}
    for variable in study.variables:
        followed = (automatic or {}).get(variable.name, {})
        for field in _fields(variable):
            value = getattr(variable, field)
            if value in (None, ()):
                found.setdefault(variable.name, {})[field] = None
            elif field in followed and value == getattr(before.get(variable.name), field, None):
                found.setdefault(variable.name, {})[field] = followed[field]
    return found


def borrowed(example: Study) -> Automatic:
    """For the user's copy of an example, whose ranges and levels give way to the plant's own."""
    return {
        v.name: {field: getattr(v, field) for field in _fields(v) if field != "step" or v.step is None}
        for v in example.variables
    }


def following(study: Study, automatic: Automatic, rows: pd.DataFrame, cells: pd.DataFrame) -> Study:
    """Ranges come from the `rows` that train models; levels cover all stored `cells`."""
    variables = []
    for variable in study.variables:
        start = automatic.get(variable.name, {})
        if variable.category:
            variable = variable.but(levels=_levels(variable, start, cells[variable.name]))
        elif start:
            variable = variable.but(**_range(variable, start, rows[variable.name]))
        variables.append(variable)
    return study.but(variables=variables)


def _levels(variable: Variable, start: dict[str, Any], column: pd.Series) -> list[str]:
    seen = dict.fromkeys(column.dropna().unique())
    if len(seen) > _MOST_LEVELS:
        raise UserError(
            f"{quoted(variable.name)} has {len(seen):,} different labels, and a category may have {_MOST_LEVELS}. "
            "Make it the batch id or the lot, or leave it out."
        )
    kept = variable.levels
    if "levels" in start:
        standing = (start["levels"] or ()) if len(column) < _ENOUGH_ROWS else ()
        kept = (*(level for level in kept if level in seen), *standing)
    return list(dict.fromkeys([*kept, *seen]))


def _range(variable: Variable, start: dict[str, Any], column: pd.Series) -> dict[str, float | None]:
    # A slip of the hand would stretch the range, and with it the dial's step.
    column = column[~slips_among(as_numbers(variable, column))]
    count = column.count()
    values = [float(column.min()), float(column.max())] if count else []
    if count < _ENOUGH_ROWS:
        values += [start[end] for end in ("low", "high") if start.get(end) is not None]
    values = values or [
        end for end in (variable.low, variable.high) if end is not None and not start.keys() & {"low", "high"}
    ]
    if not values:
        return dict.fromkeys(start)
    low = min(values) if "low" in start or variable.low is None else variable.low
    high = max(values) if "high" in start or variable.high is None else variable.high
    low, high = (min(low, high), high) if "low" in start else (low, max(low, high))
    # A setting that never moved still has to lie on its dial.
    step = round_step(high - low) if high > low else _last_place(low)
    return {"low": low, "high": high, "step": step if "step" in start else variable.step}


def _last_place(value: float) -> float:
    return next((10.0**-places for places in range(9) if round(value, places) == value), 1e-9)
