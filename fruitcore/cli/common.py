"""What the commands share: messages, and the options that say what is aimed for."""

import argparse
import math
import re
import sys
import time
from collections.abc import Iterable
from typing import TypeAlias

from fruitcore.errors import UserError, quoted
from fruitcore.models.predictor import Predictor
from fruitcore.study.aim import Fixed, Limit
from fruitcore.study.study import Study
from fruitcore.study.variable import Variable
from fruitcore.workflows.studies import OpenStudy
from fruitcore.workflows.training import fitted

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"

_AIM_OPTIONS = {
    "min": ("R", "make this as small as possible"),
    "max": ("R", "make this as large as possible"),
    "target": ("R=V", "bring this as close to V as possible"),
    "limit": ("L", "COL>=V or COL<=V; replaces that bound of that column"),
    "fix": ("F", "COL=V, or COL=LOW..HIGH"),
}


def note(*texts: str) -> None:
    for text in filter(None, texts):
        print(text, file=sys.stderr)


_last_shown = time.monotonic()


def progress(fraction: float, step: str) -> None:
    """A line every few seconds, so that quick commands stay quiet and logs stay short."""
    global _last_shown
    if time.monotonic() - _last_shown > 2:
        _last_shown = time.monotonic()
        note(f"{fraction:4.0%} {step}")


def note_source(opened: OpenStudy) -> None:
    if opened.source == "simulated":
        note(
            f"{quoted(opened.study.name)} is an example on simulated rows. Import your own before you set a line by it."
        )


def predictor_for(opened: OpenStudy) -> Predictor:
    """The study's current model, trained if need be. Says so when it rests on simulated rows."""
    note_source(opened)
    return fitted(opened, progress)


def add_aim_options(parser: argparse.ArgumentParser, names: Iterable[str] = tuple(_AIM_OPTIONS)) -> None:
    """Adds those of --min, --max, --target, --limit and --fix that `names` lists."""
    for name in names:
        metavar, text = _AIM_OPTIONS[name]
        parser.add_argument(f"--{name}", action="append", default=[], metavar=metavar, help=text)


def aimed(study: Study, args: argparse.Namespace) -> Study:
    """`study` with the aim that the options ask for. Any goal replaces all of the study's goals."""
    options = {name: getattr(args, name, []) for name in _AIM_OPTIONS}
    goals = [(study.find(text).name, way) for way in ("min", "max") for text in options[way]]
    asked: dict[str, Fixed] = {}
    for name, goal in [*goals, *assignments(study, options["target"]).items()]:
        if asked.setdefault(name, goal) != goal:
            raise UserError(f"{quoted(name)} has two goals. Keep one of --min, --max and --target.")
    aim = study.aim.but(
        goals=asked or study.aim.goals,
        limits=study.aim.limits | _limits(study, options["limit"]),
        fixed=study.aim.fixed | assignments(study, options["fix"], bands=True),
    )
    return study.but(aim=aim)


def assignments(study: Study, texts: Iterable[str], *, bands: bool = False) -> dict[str, Fixed]:
    """Each COL=V by the variable's name; with `bands`, COL=LOW..HIGH too."""
    values: dict[str, Fixed] = {}
    for text in texts:
        column, equals, value = text.rpartition("=")
        if not equals:
            raise UserError(f"{quoted(text)} has no value. Write it as COL=V.")
        variable = study.find(column.strip())
        if variable.category:
            values[variable.name] = variable.levels[variable.level_index(value)]
        elif bands and ".." in value:
            low, high = sorted(_number(variable, end) for end in value.split("..", 1))
            values[variable.name] = (low, high)
        else:
            values[variable.name] = _number(variable, value)
    return values


def _limits(study: Study, texts: Iterable[str]) -> dict[str, Limit]:
    ends: dict[str, dict[str, float]] = {}
    for text in texts:
        if not (parts := re.fullmatch(r"(.+)(>=|<=|≥|≤)(.+)", text)):
            raise UserError(f'{quoted(text)} is not a limit. Write "COL>=V" or "COL<=V", in quotes.')
        variable = study.find(parts[1].strip())
        end = "low" if parts[2] in (">=", "≥") else "high"
        ends.setdefault(variable.name, {})[end] = _number(variable, parts[3])
    limits = {}
    for name, changes in ends.items():
        try:
            limits[name] = study.aim.limits.get(name, Limit()).but(**changes)
        except UserError as error:
            raise UserError(f"{quoted(name)}: {error}") from None
    return limits


def _number(variable: Variable, text: str) -> float:
    try:
        if math.isfinite(value := float(text)):
            return value
    except ValueError:
        pass
    raise UserError(f"{quoted(variable.name)}: {quoted(text.strip())} is not a number. Write one such as 72.5.")
