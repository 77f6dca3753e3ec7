"""Conditions as the matrix that models and optimisers work on.

A matrix of points has a row for each set of conditions and a column for each of `study.inputs`, in plant
units. A category stands as the index of its level, and a blank as NaN.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from fruitcore.study.study import Study
from fruitcore.study.variable import Variable

Conditions = Mapping[str, float | str]
"""A value for each input, by name."""


def to_points(study: Study, rows: pd.DataFrame) -> np.ndarray:
    return np.column_stack([as_numbers(v, rows[v.name]) for v in study.inputs])


def to_point(study: Study, conditions: Conditions) -> np.ndarray:
    """One row of a matrix of points."""
    return np.array([as_number(v, conditions[v.name]) for v in study.inputs])


def to_rows(study: Study, points: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame({v.name: _as_values(v, points[:, i]) for i, v in enumerate(study.inputs)})


def to_conditions(study: Study, point: np.ndarray) -> dict[str, float | str]:
    return {
        v.name: v.levels[int(number)] if v.category else float(number)
        for v, number in zip(study.inputs, point, strict=True)
    }


def as_number(variable: Variable, value: float | str) -> float:
    return variable.level_index(str(value)) if variable.category else float(value)


def as_numbers(variable: Variable, column: pd.Series) -> np.ndarray:
    if not variable.category:
        return column.to_numpy(dtype=float, na_value=np.nan)
    codes, seen = pd.factorize(column)
    # A blank's code is -1, which picks the NaN at the end.
    return np.array([*(as_number(variable, level) for level in seen), np.nan])[codes]


def _as_values(variable: Variable, numbers: np.ndarray) -> np.ndarray | pd.Series:
    if not variable.category:
        return numbers
    levels = np.array([*variable.levels, None], dtype=object)
    return pd.Series(levels[np.nan_to_num(numbers, nan=-1).astype(int)], dtype="str")


def batch_names(study: Study, rows: pd.DataFrame) -> pd.Series:
    """Each row's id or, without one, its number, which is its index: the same whichever other rows are there."""
    numbers = rows.index.to_series().astype(str)
    return rows[column].fillna(numbers) if (column := study.column("id")) else numbers
