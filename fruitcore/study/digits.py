"""Numbers in words that a plant reads: sensible digits, with their unit."""

import math
from decimal import Decimal

from fruitcore.study.aim import Limit
from fruitcore.study.variable import Variable


def decimals(size: float, digits: int = 3) -> int:
    """The decimal places that show `digits` significant digits of `size`."""
    if not size or not math.isfinite(size):
        return 0
    return max(0, digits - 1 - math.floor(math.log10(abs(size))))


def number(value: float, error: float | None = None) -> str:
    """Three significant digits or, where its `error` is known, as many places as that error can tell apart."""
    if not math.isfinite(value):
        return "–"
    places = (
        min(max(decimals(2 * error, 2), decimals(max(abs(value), error), 2)), decimals(value, 6) or 3)
        if error
        else decimals(value)
    )
    return f"{value:z,.{places}f}"


def with_interval(value: float, low: float, high: float) -> str:
    return "{} ({} to {})".format(*(number(x, (high - low) / 2) for x in (value, low, high)))


def exact(value: float) -> str:
    """A value that someone chose, such as a limit or a dial position, with every digit it has."""
    return f"{Decimal(f'{value:z.10g}'):,f}"


def with_unit(variable: Variable, text: str) -> str:
    return f"{text} {variable.unit}".rstrip()


def quantity(variable: Variable, value: float | str, error: float | None = None) -> str:
    """`value` with its unit: a dial position in full, anything else to sensible digits."""
    if isinstance(value, str):
        return value
    if variable.step is None or not math.isfinite(value):
        return with_unit(variable, number(value, error))
    dialled = float(variable.on_dial(value))
    on_dial = abs(dialled - value) < 1e-6 * variable.step
    return with_unit(variable, exact(dialled) if on_dial else number(value, variable.step))


def limit_text(variable: Variable, limit: Limit) -> str:
    if limit.low is not None and limit.high is not None:
        return with_unit(variable, f"{exact(limit.low)} to {exact(limit.high)}")
    if limit.low is not None:
        return with_unit(variable, f"at least {exact(limit.low)}")
    return "no limit" if limit.high is None else with_unit(variable, f"at most {exact(limit.high)}")


def limit_signs(limit: Limit) -> str:
    """The short form, for where the unit stands beside it."""
    if limit.low is not None and limit.high is not None:
        return f"{exact(limit.low)} to {exact(limit.high)}"
    return f"≥ {exact(limit.low)}" if limit.low is not None else f"≤ {exact(limit.ends[1])}"


def p_words(p: float) -> str:
    return "–" if math.isnan(p) else "<\u00a00.001" if p < 0.001 else f"{p:.3f}"
