"""A table's cells in a study's own names, types and units."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from fruitcore.errors import UserError, quoted
from fruitcore.study.study import Study
from fruitcore.study.variable import Variable
from fruitcore.tables.cells import as_numbers, as_text, is_bound, kind_of, recorded, study_rows
from fruitcore.tables.findings import gathered, in_words
from fruitcore.tables.matching import Chosen, Matching, match
from fruitcore.tables.numbers import tidy
from fruitcore.tables.parsed import Parsed
from fruitcore.tables.table import Table, as_levels
from fruitcore.tables.threads import each
from fruitcore.tables.units import conversion, split_header


@dataclass(frozen=True, eq=False)
class Conformed:
    cells: pd.DataFrame
    """A column for each variable that the file has, and a row for each of the file's, by position."""
    matching: Matching
    problems: pd.DataFrame
    """Row, Column and Problem, by position."""
    notices: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Rows:
    rows: pd.DataFrame
    """A column for each of the study's variables, blank where the file lacks it. The index is the file's row number."""
    notices: tuple[str, ...]


def conform(table: Table, study: Study, chosen: Chosen | None = None) -> Conformed:
    """May raise a Question."""
    matching = match(table, study, chosen)
    cells, problems, notices = {}, [("", table.problems)], list(table.notices)
    found = [(matching.headers[v.name], v) for v in recorded(study) if v.name in matching.headers]
    for (header, variable), parsed in zip(
        found, each(lambda pair: read_as(table, *pair), found, len(table)), strict=True
    ):
        cells[variable.name] = parsed.values
        problems.append((header, parsed.problems))
        notices += parsed.notices
    frame = pd.DataFrame(cells, pd.RangeIndex(len(table)), copy=False)
    return Conformed(frame, matching, gathered(table, problems), tuple(notices))


def rows_for(table: Table, study: Study) -> Rows:
    """For predicting and checking, which store nothing: every input must be there, and every cell readable."""
    conformed = conform(table, study)
    if absent := [v.name for v in study.inputs if v.name not in conformed.cells]:
        raise UserError(
            f"{quoted(table.filename)} has no column for {quoted(absent)}; it has {quoted(table.names[:30])}. "
            "Add it, or correct its header."
        )
    if len(conformed.problems):
        raise UserError(in_words(conformed.problems))
    if not len(table):
        raise UserError(f"{quoted(table.filename)} has column names but no rows. Add a row for each batch.")
    return Rows(study_rows(study, conformed.cells).set_axis(table.lines), conformed.notices)


def read_as(table: Table, header: str, variable: Variable) -> Parsed:
    column, kind = table[header], kind_of(variable)
    parsed = table.parse(header, kind)
    if kind == "number":
        parsed = _in_unit(parsed, header, variable)
    elif kind == "text" and variable.role != "id":
        parsed = replace(parsed, values=as_levels(parsed.values, variable.levels))
    if variable.role not in ("setting", "given"):
        return parsed
    if kind == "number" and (bound := is_bound(parsed.values).to_numpy()).any():
        problems = column.problems(bound, f"is not an exact value, which a {variable.role} needs. Give a number.")
        parsed = replace(parsed, values=as_numbers(parsed.values), problems=pd.concat([parsed.problems, problems]))
    return replace(
        parsed, notices=parsed.notices + column.notice(~column.cells.filled, f"leaves a {variable.role} unknown")
    )


def _in_unit(parsed: Parsed, header: str, variable: Variable) -> Parsed:
    # The unit that the study shows may have been put right by hand; the sheet's own spelling still means it.
    own = (split_header(variable.name)[1], variable.sheet_unit)
    if not parsed.unit or any(conversion(parsed.unit, unit) == (1, 0) for unit in own):
        return parsed
    # "Air Velocity M S" is the name air_velocity_m_s, spelt with spaces.
    respelt = "_" in variable.name and header.casefold().split() == variable.name.casefold().split("_")
    if respelt and parsed.unit == split_header(header)[1]:
        return parsed
    numbers = as_numbers(parsed.values)
    if not variable.unit:
        _check_same_scale(numbers, parsed.unit, header, variable)
        notice = f"{quoted(header)} is in {parsed.unit}; the study names no unit for it, so it is taken as it is."
        return replace(parsed, notices=(*parsed.notices, notice))
    steps = conversion(parsed.unit, variable.unit)
    if steps is None:
        raise UserError(
            f"{quoted(header)} is in {parsed.unit}, but {quoted(variable.name)} is kept in {variable.unit}, and one "
            "cannot be converted to the other. Convert the column, or correct the unit in its header."
        )
    if np.allclose(steps, (1, 0), rtol=1e-12, atol=1e-12):
        return parsed
    values = pd.Series(tidy(numbers.to_numpy() * steps[0] + steps[1]))
    if (bound := is_bound(parsed.values)).any():
        limit = pd.to_numeric(parsed.values.str[1:], errors="coerce").to_numpy(float, na_value=np.nan)
        moved = parsed.values.str[0] + as_text(pd.Series(tidy(limit * steps[0] + steps[1])))
        values = as_text(values).mask(bound, moved.fillna(parsed.values))
    notice = f"{quoted(header)} was converted from {parsed.unit} to {variable.unit}."
    return replace(parsed, values=values, notices=(*parsed.notices, notice))


def _check_same_scale(numbers: pd.Series, unit: str, header: str, variable: Variable) -> None:
    low, high = variable.low, variable.high
    if (
        low is not None
        and high is not None
        and (numbers.min() > high + (high - low) / 2 or numbers.max() < low - (high - low) / 2)
    ):
        raise UserError(
            f"{quoted(header)} is in {unit} and lies far from the {low:g} to {high:g} of {quoted(variable.name)}, "
            "which has no unit. Give it one in the study's Setup, so that the file can be converted."
        )
