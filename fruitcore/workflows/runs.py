"""Run sheets for a study, whatever it knows so far."""

import hashlib
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from fruitcore.errors import UserError
from fruitcore.models.predictor import Predictor
from fruitcore.optimise.runs.confirmation import confirmation_sheet
from fruitcore.optimise.runs.designs import (
    DESIGNS,
    MOST_RUNS,
    first_design,
    planning_space,
    usual_design,
    usual_runs,
)
from fruitcore.optimise.runs.sheet import run_sheet
from fruitcore.optimise.runs.widening import next_runs
from fruitcore.optimise.window.window import Window
from fruitcore.study.aim import Aim, Limit
from fruitcore.study.digits import limit_text, quantity
from fruitcore.study.study import Study
from fruitcore.tables.matching import ACCEPT
from fruitcore.workflows.studies import OpenStudy

USUAL_RUNS = 10


@dataclass(frozen=True, eq=False)
class Sheet:
    rows: pd.DataFrame
    purpose: str
    titles: dict[str, str] = field(default_factory=dict)
    """What pages call the columns that are not variables."""


def first_sheet(opened: OpenStudy, aim: Aim, design: str | None = None, runs: int | None = None) -> Sheet:
    """Needs no model. A number of `runs` asks for a space-filling design."""
    space = planning_space(opened.study, aim)
    design = design or ("space-filling" if runs is not None else usual_design(space))
    if runs is not None and design != "space-filling":
        raise UserError(f"A {design} design has its own number of runs. Leave the number out, or choose space-filling.")
    runs = _checked(usual_runs(space) if runs is None else runs)
    random = _random(opened, aim, design, runs)
    rows = run_sheet(opened.study, first_design(space, design, runs, random), random)
    purpose = f"A {design} design of {len(rows)} run{'s' * (len(rows) > 1)}. {DESIGNS[design]}"
    return Sheet(rows, purpose + _beyond_ranges(opened.study, aim))


def suggested_sheet(opened: OpenStudy, predictor: Predictor, aim: Aim, runs: int | None = None) -> Sheet:
    runs = _checked(USUAL_RUNS if runs is None else runs)
    random = _random(opened, aim, "suggested", runs)
    points, purpose = next_runs(predictor, aim, runs, random)
    return Sheet(run_sheet(opened.study, points, random), purpose + _beyond_ranges(opened.study, aim))


def confirming_sheet(opened: OpenStudy, predictor: Predictor, window: Window) -> Sheet:
    """`predictor` is the model behind `window`."""
    rows = confirmation_sheet(predictor, window, _random(opened, window))
    titles = {f"{name} {end}": f"{window.study[name].caption}: {end}" for name in window.limits for end in ACCEPT}
    purpose = "Runs at the setpoint and the worst corners. Accept a result that lies in its interval."
    return Sheet(rows, purpose, titles | {"purpose": "Purpose"})


def _beyond_ranges(study: Study, aim: Aim) -> str:
    """Runs beyond a range are how it is widened, but so is a slip of the finger, and someone will dial it in."""
    return "".join(
        f" Check {v.caption}: {quantity(v, value)} lies outside its range, {limit_text(v, allowed)}."
        for v in study.settings
        if isinstance(value := aim.fixed.get(v.name), float)
        and (allowed := Limit(low=v.low, high=v.high)).excess(value) > 0
    )


def _checked(runs: int) -> int:
    if not 1 <= runs <= MOST_RUNS:
        raise UserError(f"A sheet cannot have {runs} runs. Ask for 1 to {MOST_RUNS}.")
    return runs


def _random(opened: OpenStudy, *request: object) -> np.random.Generator:
    """The same request on the same batches gives the same sheet; once that is uploaded, the next has new ids."""
    return np.random.default_rng(list(hashlib.sha256(repr((opened.data_hash, request)).encode()).digest()))
