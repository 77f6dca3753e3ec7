"""A study while someone is filling it in: a flat entry for each column, which need not make sense until it is saved."""

import textwrap
from dataclasses import replace
from typing import Any, Self

from fruitcore.errors import UserError, quoted
from fruitcore.study.aim import Aim, Goal, Limit
from fruitcore.study.digits import exact
from fruitcore.study.study import Study
from fruitcore.study.variable import Description, Variable
from fruitcore.tables.cells import as_numbers, as_text
from fruitcore.tables.proposal import propose, variable_for
from fruitcore.tables.read import table_of
from fruitcore.tables.table import Table, as_levels
from fruitcore.workflows.batches import ledger
from fruitcore.workflows.studies import OpenStudy

MODELLED = ("setting", "given", "response")


class Entry(Description):
    goal: Goal | None = None
    at_least: float | None = None
    at_most: float | None = None
    hint: str = ""
    """What the column holds, in a few words."""
    reason: str = ""
    """Why its role was proposed."""
    typical: float = 0
    derived: bool = False

    def unchecked(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)

    def changed(self, **changes: Any) -> Self:
        """Ranges and setpoints do not outlast a change of kind; a setting and a given may trade places."""
        after = self.unchecked(**changes)
        if "unit" in changes:
            first = self.sheet_unit or self.unit
            after = after.unchecked(sheet_unit="" if first == after.unit else first)
        if after.category != self.category or (
            {self.role, after.role} != {"setting", "given"} and after.role != self.role
        ):
            return after.unchecked(levels=(), low=None, high=None, step=None, hold=None, today=None)
        return after


def _described(column: Description) -> dict[str, Any]:
    return {name: getattr(column, name) for name in Description.model_fields}


def proposed_entries(table: Table) -> list[Entry]:
    return [_from_column(table, p.header).unchecked(role=p.role, reason=p.reason, goal=p.goal) for p in propose(table)]


def _from_column(table: Table, name: str) -> Entry:
    entry = _from_variable(variable_for(table, name, "response"))
    if entry.category:
        seen = ", ".join(as_levels(table.parse(name, "text").values[:2000]).dropna().unique()[:9])
        return entry.unchecked(hint=textwrap.shorten(seen, 26, placeholder=" …"))
    values = as_numbers(table.parse(name, "number").values)
    if not values.count():
        return entry.unchecked(hint="no values yet")
    low, high = (exact(float(f"{end:.4g}") if end % 1 else end) for end in (values.min(), values.max()))
    return entry.unchecked(
        hint=f"always {low}" if values.nunique() == 1 else f"{low} to {high}",
        typical=float(f"{values.median():.3g}"),
    )


def _from_variable(variable: Variable) -> Entry:
    return Entry(**_described(variable), derived=variable.rule is not None)


def study_entries(opened: OpenStudy) -> list[Entry]:
    """The variables, then the ignored columns."""
    study, book = opened.study, ledger(opened)
    cells = book.rows.join(book.others).iloc[:: len(book.rows) // 2000 + 1]
    table = table_of(
        cells.apply(lambda c: c.astype("str") if c.dtype == object else as_text(c)) if len(cells) else cells, ""
    )
    table = replace(table, reading=replace(table.reading, decimal="."))
    entries = []
    for variable in study.variables:
        seen, limit = _from_column(table, variable.name), study.aim.limits.get(variable.name, Limit())
        entry = _from_variable(variable).unchecked(hint=seen.hint, typical=seen.typical)
        entry = entry if variable.role in MODELLED else entry.unchecked(category=seen.category)
        entries.append(entry.unchecked(goal=study.aim.goals.get(variable.name), at_least=limit.low, at_most=limit.high))
    return entries + [_from_column(table, name).unchecked(role=None) for name in book.others]


def declared(entries: list[Entry], base: Study | None = None, **details: Any) -> Study:
    """The study that the entries describe. What `base` says of a column is kept for as long as it still applies."""
    known = {v.name: v for v in base.variables} if base else {}
    variables = [_variable(entry, known.get(entry.name)) for entry in entries if entry.role]
    _check_rules(variables)
    described = {"variables": variables, "ignored": [entry.name for entry in entries if not entry.role]}
    aim = _aim(entries, base.aim if base else Aim(), known)
    if base is None:
        return Study.checked(described | {"aim": aim} | details)
    same = {
        v.name for v in variables if v.name in known and v.role in MODELLED and v.category == known[v.name].category
    }
    inputs = {v.name for v in variables if v.name in same and v.role != "response"}
    still_apply = {
        "sensors": [sensor for sensor in base.sensors if {*sensor.inputs, *sensor.responses} <= same],
        "marks": [mark for mark in base.marks if mark.at.keys() <= inputs],
    }
    if not any(v.name == details.get("candidates", base.candidates) for v in variables):
        details["candidates"] = None
    return base.but(**described, aim=aim, **still_apply, **details)


def _variable(entry: Entry, earlier: Variable | None) -> Variable:
    values = _described(entry) | {"name": entry.name.strip()}
    if not values["name"]:
        raise UserError("A column has no name. Name it, or set its role to Ignore.")
    if entry.role not in MODELLED:
        values |= {"category": False, "levels": ()}
    if entry.role != "setting":
        values |= {"step": None, "hold": None}
    if entry.role != "response" or entry.category:
        values["price"] = None
    if (entry.step is not None and entry.step <= 0) or (entry.hold or 0) < 0:
        raise UserError(f"{quoted(entry.name)}: a dial step must be above zero, and a hold cannot be negative.")
    return earlier.but(**values) if earlier and earlier.role == entry.role else Variable.checked(values)


def _check_rules(variables: list[Variable]) -> None:
    numeric = {v.name for v in variables if v.role in MODELLED and not v.category}
    for variable in variables:
        if variable.rule and (lost := sorted(set(variable.rule.needs) - numeric)):
            raise UserError(
                f"{quoted(variable.name)} is computed from {quoted(lost)}. Keep that a number with a role, "
                f"or ignore {quoted(variable.name)} too."
            )


def _aim(entries: list[Entry], base: Aim, known: dict[str, Variable]) -> Aim:
    unmoved = {
        e.name
        for e in entries
        if e.name in known and (e.role, e.category) == (known[e.name].role, known[e.name].category)
    }
    aimed = [
        e for e in entries if not e.category and (e.role == "response" or (e.role == "setting" and e.name in unmoved))
    ]
    limits = {}
    for entry in aimed:
        if entry.at_least is not None or entry.at_most is not None:
            try:
                limits[entry.name.strip()] = Limit(low=entry.at_least, high=entry.at_most)
            except UserError as error:
                raise UserError(f"{quoted(entry.name)}: {error}") from None
    return base.but(
        goals={entry.name.strip(): entry.goal for entry in aimed if entry.goal is not None},
        limits=limits,
        fixed={name: value for name, value in base.fixed.items() if name in unmoved},
        constraints=[constraint for constraint in base.constraints if constraint.weights.keys() <= unmoved],
    )


def check_plannable(study: Study) -> None:
    """With no batches to take them from, a first run sheet needs every setting's range or choices."""
    for setting in study.settings:
        if not (setting.levels if setting.category else setting.low is not None and setting.high is not None):
            needed = "its choices, with commas between" if setting.category else "the lowest and highest value to try"
            raise UserError(f"{quoted(setting.name)} needs {needed}. Fill that in.")
