"""The kinds of model that a study can ask for, and what a fit depends on."""

import hashlib

import numpy as np
import pandas as pd

from fruitcore.errors import UserError, quoted
from fruitcore.models.network.design import Design
from fruitcore.models.report import FEWEST_ROWS
from fruitcore.study.study import Study
from fruitcore.study.variable import Recipe, Variable

ENGINE = 8
"""Raise it whenever the same rows would give another fit: kept fits are then made again."""

KINDS = {
    "auto": "Automatic (recommended)",
    "gp": "Gaussian process",
    "network": "Neural network",
    "trees": "Decision trees",
    "linear": "Linear regression",
    "quadratic": "Quadratic polynomial",
    "cubic": "Cubic polynomial",
}
ADAPTIVE = ("auto", "gp")
"""The kinds that may reshape inputs and responses. The others take them as measured, so they can be written out."""


class TooFewRows(UserError):
    def __init__(self, needed: int) -> None:
        batches = "1 more batch" if needed == 1 else f"{needed} more batches"
        super().__init__(f"A model needs results at {FEWEST_ROWS} different conditions. Add {batches} at new ones.")
        self.needed = needed


def check(recipe: Recipe) -> None:
    if recipe.kind not in KINDS:
        raise UserError(f"There is no model {quoted(recipe.kind)}. Use one of {quoted(list(KINDS))}.")
    if recipe.kind == "network":
        Design.of(recipe.options)
    elif recipe.options:
        raise UserError(f"A {recipe.kind} model takes no options; received {quoted(list(recipe.options))}.")


def recipe_of(study: Study, response: Variable) -> Recipe:
    return response.recipe or study.recipe


def adapts(study: Study) -> bool:
    """Whether the inputs, which all responses share, may be reshaped."""
    return all(recipe_of(study, v).kind in ADAPTIVE for v in study.responses if not v.rule)


def fit_key(study: Study, rows: pd.DataFrame) -> str:
    """Covers all that a fit reads, and nothing else: goals, labels, steps, prices and rules can change freely."""
    digest = hashlib.sha256(f"{ENGINE} {bool(study.column('time'))}".encode())
    for v in study.with_role("setting", "given", "response", "lot", "block"):
        if v.rule:
            continue
        facts: list[object] = [v.name, "input" if v in study.inputs else v.role, v.category]
        if v.role == "response":
            facts += [v.low, v.high, "%" in v.unit, recipe_of(study, v).model_dump()]
        if v.role in ("lot", "block") or v.category:
            numbers, seen = pd.factorize(rows[v.name])
            facts += [v.levels, list(seen)] if v.role not in ("lot", "block") else []
            digest.update(numbers.astype("<i8").tobytes())
        else:
            digest.update(np.nan_to_num(rows[v.name].to_numpy(dtype=float), nan=np.inf).astype("<f8").tobytes())
        digest.update(repr(facts).encode())
    return digest.hexdigest()[:16]
