"""Runs that put a window to the test."""

import numpy as np
import pandas as pd

from fruitcore.models.predictor import Predictor
from fruitcore.optimise.runs.sheet import run_sheet
from fruitcore.optimise.window.box import distinct
from fruitcore.optimise.window.judge import Judge
from fruitcore.optimise.window.window import Window
from fruitcore.study.aim import Limit
from fruitcore.study.digits import decimals
from fruitcore.tables.matching import ACCEPT

_AT_SETPOINT = 3
_CORNERS = 3
_ALL_ACCEPTED = 0.95


def confirmation_sheet(predictor: Predictor, window: Window, random: np.random.Generator) -> pd.DataFrame:
    """The setpoint and the worst corners. A result is accepted if it is as predicted and within its limit.

    The intervals are widened for their number: a right model has 95% odds of predicting the whole sheet.
    """
    judge = Judge(predictor, window.study.aim)
    ruling, box = judge.rule(window.box), window.box
    corners = np.vstack([ruling.weakest, box.probes()[1 : 1 + 2 ** min(len(box.axes), 6)]])
    corners = box.clip(judge.space.on_dials(corners))
    corners = corners[distinct(corners, judge.odds.guide(corners), box, _CORNERS)]
    points = np.vstack([np.tile(window.target, (_AT_SETPOINT, 1)), corners])
    extra: dict[str, object] = {"purpose": ["setpoint"] * _AT_SETPOINT + ["worst corner"] * len(corners)}
    level = 1 - (1 - _ALL_ACCEPTED) / (len(points) * len(window.limits))
    for name, (low, high) in predictor.interval(points, level, list(window.limits)).items():
        places, ends = decimals(float(np.min(high - low))), window.limits.get(name, Limit()).ends
        for words, values in zip(ACCEPT, (low, high), strict=True):
            extra[f"{name} {words}"] = np.clip(values.round(places), *ends)
    return run_sheet(window.study, points, random, pd.DataFrame(extra))
