"""Defining a response that is computed from others: an index, a ratio, a loss or a remainder."""

from dataclasses import replace

import numpy as np
import pandas as pd

from fruitcore.errors import UserError, quoted
from fruitcore.study.derived import Index, IndexPart, Rule, index_class
from fruitcore.study.study import Study
from fruitcore.study.variable import Variable, folded
from fruitcore.tables.cells import study_rows
from fruitcore.workflows.changes import save_study
from fruitcore.workflows.importing import own_copy
from fruitcore.workflows.studies import OpenStudy


def _dependants(study: Study, name: str) -> set[str]:
    """`name`, and whatever is computed from it."""
    found = {name}
    while more := {v.name for v in study.responses if v.rule and found & set(v.rule.needs)} - found:
        found |= more
    return found


def ingredients(study: Study, name: str) -> list[Variable]:
    """What the rule of `name` may be computed from."""
    barred = _dependants(study, name)
    return [v for v in (*study.responses, *study.inputs) if not v.category and v.name not in barred]


def proposed_part(study: Study, rows: pd.DataFrame, name: str) -> dict[str, float | str | None]:
    """An attribute with the study's goal for it, if any, and the range of today's batches as its scale."""
    low, high = (None if np.isnan(end) else float(f"{end:.4g}") for end in (rows[name].min(), rows[name].max()))
    return {"name": name, "goal": study.aim.goals.get(name), "low": low, "high": high, "weight": 1.0}


def index_of(study: Study, parts: list[dict]) -> Index:
    """From attributes as the user has filled them in so far."""
    if not parts:
        raise UserError("An index needs attributes. Choose those that make a batch good.")
    for part in parts:
        if lacking := [field for field in ("goal", "low", "high") if part[field] is None]:
            what = "Say when it is better." if "goal" in lacking else "Give both ends of its scale."
            raise UserError(f"{quoted(study[part['name']].caption)} cannot be scored yet. {what}")
    return Index(kind="index", parts=tuple(map(IndexPart.checked, parts)))


def with_derived(study: Study, name: str, rule: Rule, *, new: bool) -> Study:
    if not new:
        return study.with_variable(name, rule=rule)
    name = name.strip()
    if not name or folded(name) in {folded(text) for v in study.variables for text in (v.name, v.caption)}:
        problem = f"The study already has {quoted(name)}" if name else "The new result has no name"
        raise UserError(f"{problem}. Give it one of its own.")
    bounds = {"low": 0, "high": 1} if rule.kind == "index" else {}
    unit = "%" if rule.kind == "loss" else study[rule.before].unit if rule.kind == "remainder" else ""
    return study.but(variables=[*study.variables, Variable(name=name, role="response", unit=unit, rule=rule, **bounds)])


def without_derived(study: Study, name: str) -> Study:
    users = [study[other].caption for other in _dependants(study, name) - {name}]
    users += [sensor.title for sensor in study.sensors if name in (*sensor.inputs, *sensor.responses)]
    if users:
        raise UserError(f"{quoted(study[name].caption)} is needed by {quoted(users)}, so it has to stay.")
    aim = study.aim.but(
        **{
            part: {n: entry for n, entry in getattr(study.aim, part).items() if n != name}
            for part in ("goals", "limits")
        }
    )
    return study.but(variables=[v for v in study.variables if v.name != name], aim=aim)


def values_of(rule: Rule, rows: pd.DataFrame) -> pd.Series:
    return pd.Series(rule.compute({name: rows[name].to_numpy() for name in rule.needs}), rows.index)


def class_shares(scores: pd.Series) -> pd.Series:
    """The share of the scored batches in each class, from 1 to 5."""
    return pd.Series(index_class(scores.dropna())).value_counts(normalize=True).reindex(range(1, 6), fill_value=0)


def tried_out(opened: OpenStudy, name: str, rule: Rule) -> OpenStudy:
    """`opened` with one rule changed, and nothing stored."""
    study = opened.study.with_variable(name, rule=rule)
    return replace(
        opened, study=study, rows=study_rows(study, opened.rows), published=study_rows(study, opened.published)
    )


def keep_rule(opened: OpenStudy, name: str, rule: Rule, *, new: bool) -> OpenStudy:
    """An example's goes to the user's copy."""
    target = own_copy(opened) if opened.bundled else opened
    absent = name not in (v.name for v in target.study.variables)
    return save_study(target, with_derived(target.study, name, rule, new=new or absent))
