"""Finding a window, and judging one whose edges a user has moved."""

from collections.abc import Mapping

import numpy as np

from fruitcore.errors import UserError, quoted
from fruitcore.models.predictor import Predictor
from fruitcore.optimise.window.box import Box, evaluate
from fruitcore.optimise.window.growth import Growth
from fruitcore.optimise.window.judge import Judge, Ruling
from fruitcore.optimise.window.reach import out_of_reach
from fruitcore.optimise.window.refusal import NoWindow, check_question, only_noise, outside_the_data
from fruitcore.optimise.window.seeds import Seeds
from fruitcore.optimise.window.window import Window, describe
from fruitcore.study.aim import Aim
from fruitcore.study.points import Conditions, as_number
from fruitcore.study.variable import Variable
from fruitcore.threads import one_blas_thread

_REGIONS = 3


@one_blas_thread()
def find_window(predictor: Predictor, aim: Aim, near: Conditions | None = None) -> Window | NoWindow:
    """The largest window found, or one around the settings in `near`, backed off as far as it needs room."""
    check_question(predictor, aim)
    judge = Judge(predictor, aim)
    seeds = Seeds(judge)
    if refusal := only_noise(seeds):
        return refusal
    points, costs = seeds.safest()
    rulings = [(judge.rule(judge.around(point)), point) for point in points[seeds.inside(costs)]]
    if not (rulings := [(ruling, point) for ruling, point in rulings if ruling.supported]):
        return outside_the_data(seeds)
    ruling, safest = max(rulings, key=lambda pair: (pair[0].holds, pair[0].holds or pair[0].assured.together))
    if not ruling.holds:
        return out_of_reach(seeds, ruling, safest)
    wanted = _wanted(judge, near or {})
    if np.isnan(wanted).all():
        ruling = _largest(seeds, safest, ruling)
    else:
        starts = (seeds.nearest(wanted, safest), safest)
        ruling = next(filter(None, (Growth(judge, start, wanted).run() for start in starts)), ruling)
    return describe(judge, ruling, _setpoint(judge, ruling.box, np.where(np.isnan(wanted), ruling.box.centre, wanted)))


def edge_ranges(predictor: Predictor, aim: Aim) -> list[tuple[Variable, tuple[float, float]]]:
    """The settings whose edges can move, and how far."""
    judge = Judge(predictor, aim)
    ends = np.column_stack([judge.whole.low, judge.whole.high]).tolist()
    return [(predictor.study.inputs[i], tuple(ends[i])) for i in np.flatnonzero(judge.dials)]


def with_edges(predictor: Predictor, window: Window, edges: Mapping[str, tuple[float, float]]) -> Window:
    """`window` with some settings' edges moved, judged afresh. See `Window.holds`."""
    judge, box = Judge(predictor, window.study.aim), window.box
    for i, variable in enumerate(window.study.inputs):
        if variable.name in edges:
            box.low[i], box.high[i] = variable.on_dial(sorted(edges[variable.name]))
    box = Box(judge.whole.clip(box.low), judge.whole.clip(box.high))
    return describe(judge, judge.rule(box), _setpoint(judge, box, np.array(window.target)))


def _wanted(judge: Judge, near: Conditions) -> np.ndarray:
    """A point with NaN for each input that is not both named and free."""
    study = judge.space.study
    if others := [name for name in near if study[name].role != "setting"]:
        raise UserError(f"{quoted(others)} is not a setting, so a window cannot lie near it. Fix a given instead.")
    wanted = np.array([as_number(v, near[v.name]) if v.name in near else np.nan for v in study.inputs])
    return np.where(judge.space.free, judge.whole.clip(wanted), np.nan)


def _largest(seeds: Seeds, safest: np.ndarray, smallest: Ruling) -> Ruling:
    """Grows a box in each separate region, or choice of categories, that could hold a larger one."""
    judge, best = seeds.judge, smallest
    categories = judge.space.free & ~judge.dials
    passing = np.flatnonzero(seeds.costs <= -seeds.needed)
    sample = seeds.points[passing[np.argsort(seeds.costs[passing])]]
    left = np.vstack([safest, sample])
    for _ in range(_REGIONS):
        _, choice, counts = np.unique(left[:, categories], axis=0, return_inverse=True, return_counts=True)
        seed = left[counts[choice].argmax()]
        grown = Growth(judge, seed, np.full(len(seed), np.nan)).run()
        if grown and _volume(judge, grown.box) > _volume(judge, best.box):
            best = grown
        same = (left == seed)[:, categories].all(axis=1)
        between = seed + np.array([0.25, 0.5, 0.75])[:, None, None] * (left[same] - seed)
        same[same] = evaluate(seeds.cost, between).max(axis=0) <= 0.3 - seeds.needed
        left = left[~same]
        if len(left) <= max(2, best.box.contains(sample).sum()):
            break
    return best


def _volume(judge: Judge, box: Box) -> float:
    """Half a step more keeps one setting held at a single position from making all boxes equal."""
    return float(np.prod((box.width + judge.space.steps / 2)[judge.dials] / judge.whole.width[judge.dials]))


def _setpoint(judge: Judge, box: Box, wanted: np.ndarray) -> np.ndarray:
    """The dial positions nearest to `wanted` that leave the line room to wander."""
    target = np.round(box.centre, 12)
    for i, variable in enumerate(judge.space.study.inputs):
        if variable.role == "setting" and box.width[i] > 0:
            inset = judge.insets[i]
            low, high = variable.on_dial(box.low[i] + inset, "up"), variable.on_dial(box.high[i] - inset, "down")
            target[i] = variable.on_dial(np.clip(wanted[i], low, high) if low <= high else target[i])
    return box.clip(target)
