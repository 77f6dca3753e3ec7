"""Which limit blocks a window, and what is within reach."""

from dataclasses import dataclass

import numpy as np

from fruitcore.errors import quoted
from fruitcore.optimise.window.box import Box
from fruitcore.optimise.window.judge import Ruling
from fruitcore.optimise.window.odds import CONFIDENCE
from fruitcore.optimise.window.refusal import NoWindow
from fruitcore.optimise.window.seeds import Seeds
from fruitcore.optimise.window.window import Window, describe
from fruitcore.optimise.window.words import conditions_text, percent, share
from fruitcore.study.digits import limit_text, number, quantity, with_unit
from fruitcore.study.variable import Variable

_WORTH_ASSURING = 0.3
_SHOWN = 0.001
"""A lower rate reads as 0%, and then no fruit is harder than another."""


@dataclass(frozen=True, eq=False)
class _Miss:
    """The settings that come nearest to a limit that none meets."""

    points: np.ndarray
    """Those settings with the fruit at the bands' centre, then at their ends."""
    values: np.ndarray


def out_of_reach(seeds: Seeds, ruling: Ruling, point: np.ndarray) -> NoWindow:
    """`ruling` is for `point`, the safest there is."""
    judge = seeds.judge
    misses = {name: miss for name in judge.odds.limits if (miss := _closest_miss(seeds, name))}
    if ruling.assured.together < _WORTH_ASSURING:
        # With so little to assure, the safest point is merely the best known one. The likeliest says more.
        cost = seeds.penalised(lambda points: -judge.odds.expected(points))
        starts = np.vstack([*(miss.points[0] for miss in misses.values()), point, seeds.points])
        point = seeds.lowest(cost, starts, cost(starts).round(6))[0][0]
        ruling = judge.rule(judge.around(point))
    best = describe(judge, ruling, point)
    fruit = np.vstack([seeds.across_bands(point[None])[0], ruling.weakest])
    rates = judge.odds.expected(fruit)
    rate = float(np.clip(rates.min(), best.worst_pass_rate, best.pass_rate))
    if misses:
        blocking = min(misses, key=ruling.assured.each.__getitem__)
        why, remedy = _unmet(best, blocking, misses)
    else:
        blocking, conflicts = _hardest(best, _rates_alone(seeds, point))
        why, remedy = _scatter(best, blocking, conflicts), _remedy(best, rate)
    blocks = f"The blocking limit is {quoted(blocking)} {limit_text(best.study[blocking], best.limits[blocking])}"
    if not misses and judge.predictor.reports[blocking].verdict == "not usable":
        blocks += ", which no setting is known to change"
    if not misses and judge.odds.gauge.sides.upset:
        why += " Now and then a batch goes far wrong, as Models shows, and no setting is known to prevent that."
    if held := [v.name for v in best.study.settings if v.name in {*judge.aim.fixed, *judge.aim.limits}]:
        remedy += f" Giving {quoted(held)} more room may also help."
    return NoWindow(f"{blocks}: {why} {_best_rate(best, rate, fruit[rates.argmin()])}", remedy, best, blocking)


def _closest_miss(seeds: Seeds, name: str) -> _Miss | None:
    """None where some setting meets the limit on `name` for all the fruit, whatever the other limits."""
    predictor, limit = seeds.judge.predictor, seeds.judge.odds.limits[name]
    cost = seeds.penalised(lambda points: limit.excess(predictor.predict(points, [name])[name]))
    if (costs := cost(seeds.points)).min() <= 0:
        return None
    points, costs = seeds.lowest(cost, seeds.points, costs)
    if costs[0] <= 0 or not seeds.inside(costs[0]):
        return None
    banded = seeds.across_bands(points[:1])[0]
    return _Miss(banded, predictor.predict(banded, [name])[name])


def _rates_alone(seeds: Seeds, point: np.ndarray) -> np.ndarray:
    """(points, limits): each limit's own pass rate for the hardest fruit, at `point` and then over the survey."""
    banded = seeds.across_bands(np.vstack([point, seeds.points[seeds.inside(seeds.costs)]]))
    return seeds.judge.odds.expected_each(banded.reshape(-1, len(point))).reshape(*banded.shape[:2], -1).min(axis=1)


def _hardest(best: Window, alone: np.ndarray) -> tuple[str, bool]:
    """A limit that no setting passes often enough even on its own; else the weakest where all come closest.

    Also whether it falls short only for the sake of the other limits.
    """
    names, asked = list(best.limits), best.study.aim.pass_rate
    if alone.max(axis=0).min() < asked:
        return names[alone.max(axis=0).argmin()], False
    return (names[alone[0].argmin()], len(names) > 1) if alone[0].min() < asked else (best.limiting, False)


def _unmet(best: Window, blocking: str, misses: dict[str, _Miss]) -> tuple[str, str]:
    """Why, and the remedy, where the prediction itself misses the limit."""
    others = "".join(
        f" Nor can {quoted(name)} be {limit_text(best.study[name], best.limits[name])}: "
        f"its best is {_nearest(best, name, miss)}."
        for name, miss in misses.items()
        if name != blocking
    )
    (low, high), values = best.limits[blocking].ends, misses[blocking].values
    nearest = f"{_nearest(best, blocking, misses[blocking])}.{others}"
    if (values < low).all() or (values > high).all():
        return f"no setting meets it, and the best reachable value is {nearest}", "Relax that limit."
    why = f"no one setting meets it for the whole band, and the closest gives {nearest}"
    return why, f"{_narrower(best)}, or relax that limit."


def _nearest(best: Window, name: str, miss: _Miss) -> str:
    """A wide band can miss a limit on both sides: too low at one end, too high at the other."""
    limit = best.limits[name]
    ends = [(miss.values.argmin(), miss.values < limit.ends[0]), (miss.values.argmax(), miss.values > limit.ends[1])]
    missed = [(miss.values[i], miss.points[i]) for i, outside in ends if outside[i]]
    return " and ".join(
        quantity(best.study[name], value, min(limit.excess(value).item(), abs(value) / 10)) + _at_fruit(best, point)
        for value, point in missed
    )


def _scatter(best: Window, blocking: str, conflicts: bool) -> str:
    outcome = next(o for o in best.outcomes if o.name == blocking)
    low, high = outcome.low or 0.0, outcome.high or 0.0
    span = with_unit(best.study[blocking], f"{number(low, high - low)} to {number(high, high - low)}")
    others = [
        o.name
        for o in best.outcomes
        if o.name != blocking and o.worst_pass_rate is not None and o.worst_pass_rate < best.study.aim.pass_rate
    ]
    spread = f"its batches range over {span}{' across the band' if _banded(best) else ''} (90% interval)."
    if conflicts:
        rivals = quoted(others) or "the other limits"
        return f"it can be met alone, but not together with {rivals}. At the best compromise, {spread}"
    also = f" {quoted(others)} {'fall' if others[1:] else 'falls'} short too." if others else ""
    return f"even at the best settings, {spread}{also}"


def _best_rate(best: Window, rate: float, worst: np.ndarray) -> str:
    """A window must hold for the `worst` fruit of a band, so its `rate` is the one to quote, not the band's average."""
    fruit = f" for the band's hardest fruit{_at_fruit(best, worst)}" if _banded(best) and rate >= _SHOWN else ""
    rest = [v for v in best.study.inputs if v not in _banded(best)]
    return (
        f"The best reachable pass rate is {percent(rate)}{fruit}, and {percent(best.worst_pass_rate)} can be "
        f"promised with {share(CONFIDENCE)} confidence; {share(best.study.aim.pass_rate)} is asked. "
        f"That is at {conditions_text(best.study, best.box, rest)}."
    )


def _remedy(best: Window, rate: float) -> str:
    first = [_narrower(best)] if _banded(best) else []
    if rate >= best.study.aim.pass_rate:
        first.append("More batches near those settings may prove a window")
    last = "relax that limit, or accept a lower pass rate."
    return f"{'. '.join(first)}; or {last}" if first else last.capitalize()


def _banded(best: Window) -> list[Variable]:
    """The inputs that were held to a band: at a single point, only they have a width."""
    return [best.study.inputs[i] for i in best.box.axes]


def _narrower(best: Window) -> str:
    return f"Try a narrower band of {quoted([v.name for v in _banded(best)])}"


def _at_fruit(best: Window, point: np.ndarray) -> str:
    return f" (at {conditions_text(best.study, Box(point, point), _banded(best))})" if _banded(best) else ""
