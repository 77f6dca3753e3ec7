"""Whether the conditions of a batch account for how it came out."""

import numpy as np
import pandas as pd

from fruitcore.explain.drivers import Effects
from fruitcore.models.predictor import Predictor
from fruitcore.monitor.capability import meets_limits
from fruitcore.optimise.window.odds import response_limits
from fruitcore.study.aim import Aim, Limit
from fruitcore.study.digits import exact, limit_text, number, quantity, with_unit
from fruitcore.study.study import Study
from fruitcore.study.variable import Variable


def missed_limits(study: Study, aim: Aim, rows: pd.DataFrame) -> list[list[Variable]]:
    """For each row, the results that were measured beyond their limit."""
    missed = meets_limits(rows, response_limits(study, aim)).eq(False).fillna(False)
    return [[study[name] for name in missed.columns[row]] for row in missed.to_numpy(bool)]


def measured_words(response: Variable, measured: float | str, limit: Limit | None) -> str:
    # More digits than a prediction gets, so that a near miss is not rounded onto its limit.
    value = measured if isinstance(measured, str) else with_unit(response, exact(float(f"{measured:.5g}")))
    if limit is None:
        return f"{response.caption} measured {value}."
    outcome = "misses" if limit.excess(measured) > 0 else "meets"
    return f"{response.caption} measured {value}, which {outcome} its limit of {limit_text(response, limit)}."


def diagnosis(predictor: Predictor, effects: Effects, measured: float, limit: Limit | None) -> str:
    """For the `effects` on a numeric result at one point. `measured` is NaN where there is no measurement."""
    response, name, at = effects.response, effects.response.name, effects.points
    value, low, high = (
        float(x[0]) for x in (predictor.predict(at, [name])[name], *predictor.interval(at, names=[name])[name])
    )
    margin = (high - low) / 2
    expected = (
        f"The model expects {quantity(response, value, margin)} at these conditions, and 9 batches in 10 "
        f"from {number(low, margin)} to {with_unit(response, number(high, margin))}."
    )
    missed = limit is not None and limit.excess(measured) > 0
    if limit and missed and limit.excess(value) > 0 and (value > limit.ends[1]) == (measured > limit.ends[1]):
        cause = _main_cause(effects, too_high=value > limit.ends[1])
        return f"The conditions explain the miss. {expected}{cause}"
    if measured < low or measured > high:
        return f"The conditions do not explain it. {expected} Look at the fruit, the line and the lab."
    if missed:
        return f"The conditions leave too little room, so ordinary scatter crosses the limit. {expected}"
    return expected


def _main_cause(effects: Effects, too_high: bool) -> str:
    pushes = effects.values[0, :, 0] * (1 if too_high else -1)
    if pushes.max() <= 0:
        return " The average batch misses this limit too."
    way, size = "raises" if too_high else "lowers", quantity(effects.response, pushes.max())
    cause, value = effects.inputs[pushes.argmax()], effects.points[0, pushes.argmax()]
    at = "" if np.isnan(value) else f" at {quantity(cause, cause.levels[int(value)] if cause.category else value)}"
    return f" {cause.caption}{at} {way} it most, by {size}."
