"""Why there is no window, and what is within reach."""

from dataclasses import dataclass

import numpy as np

from fruitcore.errors import UserError, quoted
from fruitcore.models.predictor import Predictor
from fruitcore.optimise.window.judge import Judge, Ruling
from fruitcore.optimise.window.odds import CONFIDENCE, response_limits
from fruitcore.optimise.window.seeds import Seeds
from fruitcore.optimise.window.window import Window, describe
from fruitcore.optimise.window.words import conditions_text, percent, share
from fruitcore.study.aim import Aim
from fruitcore.study.digits import limit_text, number, quantity, with_unit

_WORTH_ASSURING = 0.3


@dataclass(frozen=True)
class NoWindow:
    reason: str
    remedy: str
    best: Window | None = None
    """The single point with the best odds, where there is one to show."""
    blocking: str | None = None

    @property
    def message(self) -> str:
        return f"No window. {self.reason} {self.remedy}"


def check_question(predictor: Predictor, aim: Aim) -> None:
    study = predictor.study
    if not study.settings:
        raise UserError(f"{quoted(study.name)} has no settings, so it has no window. Compare its candidates instead.")
    if not (limits := response_limits(study, aim)):
        example = next((v.name for v in study.responses if not v.category), "COL")
        raise UserError(f'A window needs a limit on at least one result. Set one, such as "{example}>=V".')
    if unknown := [name for name in limits if study[name] not in predictor.responses]:
        raise UserError(
            f"{quoted(unknown)} has a limit but too few results for a model. Add results, or drop the limit."
        )


def only_noise(seeds: Seeds) -> NoWindow | None:
    """The refusal where no limited response is known to depend on the settings."""
    predictor, names = seeds.judge.predictor, list(seeds.judge.odds.limits)
    usable = [name for name in predictor.sources(names) if predictor.reports[name].verdict != "not usable"]
    if not usable:
        return NoWindow(
            f"The model of {quoted(names)} is not usable: the data does not show that the settings change it, "
            "so any window would be drawn from noise.",
            "Add batches that vary the settings more widely, or limit a result that can be predicted.",
        )
    if predictor.study.givens and not _moved_by_settings(predictor, usable, seeds.reach.centre):
        return NoWindow(
            f"{quoted(names)} follows the incoming fruit: the data does not show that the settings change it.",
            "Add batches that vary the settings more widely, or limit a result that the settings change.",
        )
    return None


def _moved_by_settings(predictor: Predictor, names: list[str], held: np.ndarray) -> bool:
    setting = np.array([v.role == "setting" for v in predictor.study.inputs])
    rows = predictor.points[:: 1 + len(predictor.points) // 100]
    beliefs = predictor.belief(np.where(setting, rows, held), names).values()
    return any(np.std(belief.mean) > np.median(belief.model_sd) for belief in beliefs)


def outside_the_data(seeds: Seeds) -> NoWindow:
    judge, study = seeds.judge, seeds.space.study
    if judge.space.constraints and (judge.space.excess(seeds.points) > 0).any(axis=1).all():
        return NoWindow("No setting meets the constraints between settings and their bounds.", "Loosen one of them.")
    held = [v for v, free in zip(study.inputs, judge.space.free, strict=True) if not free]
    stated = f" with {conditions_text(study, judge.whole, held)}" if held else ""
    return NoWindow(
        f"The data does not cover any allowed setting{stated}.",
        "Narrow the bands, widen the bounds on the settings, or add batches run there.",
    )


def out_of_reach(seeds: Seeds, ruling: Ruling, point: np.ndarray) -> NoWindow:
    """`ruling` is for `point`, the safest there is."""
    judge = seeds.judge
    misses = {name: miss for name in judge.odds.limits if (miss := _closest_miss(seeds, name))}
    missed = {name: value for name, (value, _) in misses.items()}
    if ruling.assured.together < _WORTH_ASSURING:
        # With so little to assure, the safest point is merely the best known one. The likeliest says more.
        cost = seeds.penalised(lambda points: -judge.odds.expected(points))
        starts = np.vstack([*(at for _, at in misses.values()), point, seeds.points])
        point = seeds.lowest(cost, starts, cost(starts).round(6))[0][0]
        ruling = judge.rule(judge.around(point))
    best = describe(judge, ruling, point)
    blocking = min(missed, key=ruling.assured.each.__getitem__, default=None) or _hardest(seeds, best)
    variable, limit = best.study[blocking], best.limits[blocking]
    reach = (
        f"The best reachable pass rate is {percent(best.pass_rate)}, and {percent(best.worst_pass_rate)} can be "
        f"promised with {share(CONFIDENCE)} confidence; {share(judge.aim.pass_rate)} is asked. "
        f"That is at {conditions_text(best.study, best.box, best.study.inputs)}."
    )
    blocks = f"The blocking limit is {quoted(blocking)} {limit_text(variable, limit)}"
    if missed:
        others = "".join(
            f" Nor can {quoted(name)} be {limit_text(best.study[name], best.limits[name])}: "
            f"its best is {quantity(best.study[name], value)}."
            for name, value in missed.items()
            if name != blocking
        )
        closest = quantity(
            variable, missed[blocking], min(limit.excess(missed[blocking]).item(), abs(missed[blocking]) / 10)
        )
        reason = f"{blocks}: no setting meets it, and the best reachable value is {closest}.{others} {reach}"
        return NoWindow(reason, "Relax that limit.", best, blocking)
    if judge.predictor.reports[blocking].verdict == "not usable":
        blocks += ", which no setting is known to change"
    return NoWindow(f"{blocks}: {_scatter(best, blocking)} {reach}", _remedy(judge, best), best, blocking)


def _closest_miss(seeds: Seeds, name: str) -> tuple[float, np.ndarray] | None:
    """The prediction nearest to a limit that no setting meets, whatever the other limits, and where it is."""
    predictor, limit = seeds.judge.predictor, seeds.judge.odds.limits[name]
    cost = seeds.penalised(lambda points: limit.excess(predictor.predict(points, [name])[name]))
    if (costs := cost(seeds.points)).min() <= 0:
        return None
    points, costs = seeds.lowest(cost, seeds.points, costs)
    values = predictor.predict(seeds.across_bands(points[:1])[0], [name])[name]
    return (
        (float(values[limit.excess(values).argmax()]), points[0]) if costs[0] > 0 and seeds.inside(costs[0]) else None
    )


def _hardest(seeds: Seeds, best: Window) -> str:
    """A limit that no setting passes often enough even on its own; else the weakest where all come closest."""
    alone = seeds.judge.odds.expected_each(np.vstack([best.target, seeds.points[seeds.inside(seeds.costs)]]))
    rates = alone.max(axis=0) if alone.max(axis=0).min() < best.study.aim.pass_rate else alone[0]
    return list(best.limits)[rates.argmin()] if rates.min() < best.study.aim.pass_rate else best.limiting


def _scatter(best: Window, blocking: str) -> str:
    outcome = next(o for o in best.outcomes if o.name == blocking)
    low, high = outcome.low or 0.0, outcome.high or 0.0
    span = with_unit(best.study[blocking], f"{number(low, high - low)} to {number(high, high - low)}")
    others = [
        o.name
        for o in best.outcomes
        if o.name != blocking and o.worst_pass_rate is not None and o.worst_pass_rate < best.study.aim.pass_rate
    ]
    also = f" {quoted(others)} {'fall' if others[1:] else 'falls'} short too." if others else ""
    return f"even at the best settings, its batches range over {span} (90% interval).{also}"


def _remedy(judge: Judge, best: Window) -> str:
    if banded := [v.name for v in best.study.givens if np.ptp(best.ends(v.name))]:
        return f"Try a narrower band of {quoted(banded)}; or relax that limit, or accept a lower pass rate."
    if best.pass_rate >= judge.aim.pass_rate:
        return "More batches near those settings may prove a window; or relax that limit, or accept a lower pass rate."
    return "Relax that limit, or accept a lower pass rate."
