"""Why a question, a model or its data can give no window."""

from dataclasses import dataclass

import numpy as np

from fruitcore.errors import UserError, quoted
from fruitcore.models.predictor import Predictor
from fruitcore.optimise.window.odds import response_limits
from fruitcore.optimise.window.seeds import Seeds
from fruitcore.optimise.window.window import Window
from fruitcore.optimise.window.words import conditions_text
from fruitcore.study.aim import Aim
from fruitcore.study.digits import number, with_unit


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
    reason = f"The data does not cover any allowed setting{stated}."
    if covered := _exceeded_ranges(seeds):
        return NoWindow(f"{reason} The batches cover about {covered}.", "Keep within that, or add batches run there.")
    return NoWindow(reason, "Narrow the bands, widen the bounds on the settings, or add batches run there.")


def _exceeded_ranges(seeds: Seeds) -> str:
    """In words, the batches' range of each input that is held beyond it."""
    space, rows = seeds.space, seeds.judge.predictor.points
    lows, highs = np.fmin.reduce(rows), np.fmax.reduce(rows)
    beyond = ~space.free & ((space.low < lows) | (space.high > highs))
    return ", ".join(
        f"{v.caption} {with_unit(v, f'{number(low, high - low)} to {number(high, high - low)}')}"
        for v, low, high, is_beyond in zip(space.study.inputs, lows, highs, beyond, strict=True)
        if is_beyond and not v.category
    )
