"""Response surfaces on a response's top SHAP inputs, and the ranges that they recommend."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from fruitcore.errors import UserError, quoted
from fruitcore.explain.drivers import Effects, effects_of
from fruitcore.explain.near_best import COLUMNS, NearBest, near_best
from fruitcore.explain.surface import Surface, fit_surface
from fruitcore.models.predictor import Predictor
from fruitcore.progress import Progress, silent
from fruitcore.study.aim import Goal
from fruitcore.study.digits import number, p_words, quantity, with_unit
from fruitcore.workflows.explaining import explainable


def top_inputs(effects: Effects, rows: pd.DataFrame, most: int = 4) -> list[str]:
    """The most important numeric inputs: as many, up to `most`, as the batches can carry a quadratic in."""
    known = rows[rows[effects.response.name].notna()]
    ranked = [effects.inputs[i] for i in effects.order]
    names = [v.name for v in ranked if not v.category and known[v.name].nunique() > 1][:most]
    while len(names) > 1 and known[names].notna().all(axis=1).sum() < (len(names) + 1) * (len(names) + 2) // 2 + 2:
        names.pop()
    if not names:
        raise UserError("A response surface needs a numeric input that varies. Compare the groups instead.")
    return names


def surface_of(predictor: Predictor, rows: pd.DataFrame, response: str, names: Sequence[str] = ()) -> Surface:
    """On `names`, or else on the top SHAP inputs."""
    return fit_surface(predictor.study, rows, response, names or top_inputs(effects_of(predictor, response), rows))


def objection(surface: Surface) -> str | None:
    """Why this surface should recommend nothing, if it should not."""
    fit, name = surface.fit, quoted(surface.response.caption)
    if not any(v.role == "setting" for v in surface.inputs):
        return f"No input of the surface for {name} is a setting, so it gives no ranges to aim for."
    if fit.predicted_r2 <= 0.1 or fit.p > 0.05:
        return (
            f"A quadratic in these inputs predicts {name} no better than chance would (R² {fit.predicted_r2:.2f} on "
            "batches left out), so it gives no ranges. Choose fewer inputs, or use the operating window."
        )
    return None


def cautions(surface: Surface) -> list[str]:
    fit, texts = surface.fit, []
    if fit.lack_of_fit and fit.lack_of_fit.p < 0.05:
        texts.append(f"{surface.response.caption} bends in ways that a quadratic misses: take its surface as a sketch.")
    if fit.dropped:
        texts.append(f"These batches cannot tell {quoted(fit.dropped)} from other terms, which take the credit.")
    if surface.left_out:
        texts.append(f"There are too few batches to allow for {quoted([v.caption for v in surface.left_out])}.")
    return texts


def optimal_ranges(
    predictor: Predictor,
    rows: pd.DataFrame,
    goals: Mapping[str, Goal],
    share: float = 0.1,
    names: Sequence[str] = (),
    progress: Progress = silent,
) -> tuple[pd.DataFrame, list[str]]:
    """For each response with a goal, the ranges of its top four inputs (or `names`), and what to know about them."""
    if not 0 < share < 1:
        raise UserError(f"{share:g} is no share of a response's spread. Use one between 0 and 1, such as 0.1.")
    if not (aimed := [v.name for v in predictor.responses if v.name in goals]):
        raise UserError("No response has a goal. Say which should be as low or as high as possible, or on a target.")
    responses, notices = explainable(predictor, aimed)
    tables = []
    for i, response in enumerate(responses):
        progress(i / len(responses), response.caption)
        surface = surface_of(predictor, rows, response.name, names)
        if reason := objection(surface):
            notices.append(reason)
        else:
            tables.append(near_best(surface, goals[response.name], share).table)
            notices += cautions(surface)
    ranges = pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=COLUMNS)
    return ranges, list(dict.fromkeys(notices))


def range_words(best: NearBest) -> pd.DataFrame:
    rows = []
    for place, variable in enumerate(best.surface.inputs):
        value, *ends = best.dialled(place)[:3]
        low, high = (quantity(variable.but(unit=""), end) for end in ends)
        span = with_unit(variable, low if low == high else f"{low} to {high}")
        rows.append((variable.caption, span if variable.role == "setting" else "held", quantity(variable, value)))
    return pd.DataFrame(rows, columns=["Input", "Range", "Best"])


def stationary_words(surface: Surface) -> str:
    if (found := surface.stationary) is None:
        return "The surface has no stationary point: it is flat along some direction."
    if not found.inside:
        return f"The stationary point is a {found.kind}, outside the batches' region."
    at = ", ".join(
        f"{v.caption} {with_unit(v, number(x, np.ptp(column) / 100))}"
        for v, x, column in zip(surface.inputs, found.point, surface.points.T, strict=True)
    )
    return f"The stationary point is a {found.kind} of {quantity(surface.response, found.value)}, at {at}."


def fit_words(surface: Surface) -> str:
    fit = surface.fit
    lack = "Lack of fit cannot be tested without repeated runs that differ."
    if test := fit.lack_of_fit:
        lack = f"Lack of fit: F {number(test.f)} on {test.df:,} and {test.pure_error_df:,} degrees of freedom, "
        lack += f"p {p_words(test.p)}."
    return (
        f"Fitted to {fit.n:,} batches: R² {fit.r2:.2f}, adjusted {fit.adjusted_r2:.2f}, "
        f"and {fit.predicted_r2:.2f} on batches left out. {lack}"
    )


def coefficient_table(surface: Surface) -> pd.DataFrame:
    """The terms in coded units, then how each input is coded and where the stationary point lies."""
    rows = [("coded 0", v.name, x) for v, x in zip(surface.inputs, surface.centre, strict=True)]
    rows += [("coded step", v.name, x) for v, x in zip(surface.inputs, surface.half_range, strict=True)]
    if found := surface.stationary:
        at = zip((*surface.inputs, surface.response), (*found.point, found.value), strict=True)
        rows += [(found.kind, v.name, x) for v, x in at]
    fit = surface.fit
    rows += [("fit", "r2", fit.r2), ("fit", "adjusted_r2", fit.adjusted_r2), ("fit", "predicted_r2", fit.predicted_r2)]
    parts = [fit.table.rename(columns={"coefficient": "value"}).assign(kind="coefficient")]
    parts.append(pd.DataFrame(rows, columns=["kind", "term", "value"]))
    if test := fit.lack_of_fit:
        parts.append(pd.DataFrame([{"kind": "fit", "term": "lack_of_fit_f", "value": test.f, "p": test.p}]))
    table = pd.concat(parts, ignore_index=True).assign(response=surface.response.name)
    return table[["response", "kind", "term", "value", "standard_error", "p"]]
