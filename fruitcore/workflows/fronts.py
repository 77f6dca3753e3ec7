"""Reading a study's front: what it assumed, and one of its points against today."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from fruitcore.models.predictor import Predictor
from fruitcore.optimise.front import Front
from fruitcore.study.digits import decimals, quantity
from fruitcore.study.points import Conditions, to_point
from fruitcore.study.variable import Variable
from fruitcore.workflows.predicting import todays_conditions


def notices(front: Front) -> list[str]:
    """What was assumed or left out, which whoever reads the front must know."""
    return [*assumptions(front), *omissions(front)]


def assumptions(front: Front) -> list[str]:
    study, held = front.space.study, front.conditions(0)

    def held_at(names: Sequence[str]) -> str:
        return ", ".join(f"{study[name].caption} {quantity(study[name], held[name])}" for name in names)

    banded = [
        v.name
        for v, width in zip(study.inputs, front.space.high - front.space.low, strict=True)
        if v.role == "given" and width
    ]
    return [
        *([f"Held at the usual value: {held_at(front.space.assumed)}."] if front.space.assumed else []),
        *([f"Held at the middle of its band: {held_at(banded)}."] if banded else []),
    ]


def omissions(front: Front) -> list[str]:
    study = front.space.study
    return [
        *(f'{study[name].caption} is left out of the goals: its verdict is "not usable".' for name in front.unusable),
        *(
            f"The limit on {study[name].caption} is not checked: add batches that measure it."
            for name in front.unchecked
        ),
    ]


def outcome_at(predictor: Predictor, conditions: Conditions) -> dict[str, float | str]:
    """The conditions together with every prediction there."""
    study = predictor.study
    predicted = predictor.predict(to_point(study, conditions))
    return {**conditions, **{name: _value(study[name], values[0]) for name, values in predicted.items()}}


def _value(response: Variable, predicted: float) -> float | str:
    return response.levels[int(predicted)] if response.category else float(predicted)


def today_for(predictor: Predictor, conditions: Conditions) -> dict[str, float | str]:
    """Today's settings on the same incoming fruit as `conditions`, so that a difference is the settings' doing."""
    return todays_conditions(predictor) | {v.name: conditions[v.name] for v in predictor.study.givens}


def landmarks(predictor: Predictor, front: Front) -> dict[str, dict[str, float | str]]:
    """Today's settings and the study's marks, on the front's incoming fruit, each with its predictions."""
    today = today_for(predictor, front.conditions(0))
    places = {"Today": today} | {mark.title: today | mark.at for mark in predictor.study.marks}
    return {title: outcome_at(predictor, at) for title, at in places.items()}


def against_today(predictor: Predictor, conditions: Conditions) -> list[pd.DataFrame]:
    """The results and the settings at `conditions`, each beside today's, in words."""
    picked, today = outcome_at(predictor, conditions), outcome_at(predictor, today_for(predictor, conditions))

    def row(variable: Variable) -> tuple[str, ...]:
        bare, after, before = variable.but(unit=""), picked[variable.name], today[variable.name]
        return variable.title, quantity(bare, after), quantity(bare, before), _change(bare, before, after)

    usable = [v for v in predictor.responses if predictor.reports[v.name].verdict != "not usable"]
    return [
        pd.DataFrame(map(row, variables), columns=[kind, "This point", "Today", "Change"])
        for kind, variables in (("Result", usable), ("Setting", predictor.study.settings))
    ]


def _change(variable: Variable, before: float | str, after: float | str) -> str:
    if isinstance(before, str) or isinstance(after, str) or np.isclose(before, after, rtol=1e-9, atol=0):
        return "same" if quantity(variable, before) == quantity(variable, after) else "changed"
    change = abs(after - before)
    size = quantity(variable, change) if variable.step else f"{change:,.{decimals(after)}f}"
    return f"{'+' if after > before else '−'}{size}"
