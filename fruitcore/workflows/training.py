"""A study's current models: from memory, from the workspace, as shipped, or fitted now."""

import threading
from collections import OrderedDict
from dataclasses import replace
from pathlib import Path
from weakref import WeakValueDictionary

from fruitcore.errors import UserError, quoted
from fruitcore.models.predictor import Predictor
from fruitcore.models.recipes import TooFewRows as TooFewRows
from fruitcore.models.recipes import check, fit_key
from fruitcore.progress import Progress, silent
from fruitcore.store import fits
from fruitcore.study.study import Sensor, Study
from fruitcore.study.variable import Recipe
from fruitcore.workflows.changes import save_study
from fruitcore.workflows.examples import example_folders
from fruitcore.workflows.studies import OpenStudy

_IN_MEMORY = 24
_recent: OrderedDict[tuple[Path, str], Predictor] = OrderedDict()
_fitting: WeakValueDictionary[str, "threading.RLock"] = WeakValueDictionary()
_guard = threading.Lock()


def fitted(opened: OpenStudy, progress: Progress = silent, sensor: Sensor | None = None) -> Predictor:
    """Those who ask for the same fit at the same time share it."""
    study = opened.study.for_sensor(sensor) if sensor else opened.study
    key = fit_key(study, opened.rows)
    place = (opened.workspace.path, key)
    with _guard:
        lock = _fitting.setdefault(key, threading.RLock())
    with lock:
        predictor = _recent.get(place) or _kept(opened, study, key) or _fit_and_keep(opened, study, progress)
        predictor = predictor if predictor.study == study else replace(predictor, study=study)
        with _guard:
            _recent[place] = predictor
            _recent.move_to_end(place)
            if len(_recent) > _IN_MEMORY:
                _recent.popitem(last=False)
    return predictor


def shipped_file(example: str, key: str) -> Path:
    return example_folders()[example] / f"fit-{key}.npz"


def _kept(opened: OpenStudy, study: Study, key: str) -> Predictor | None:
    if opened.bundled and (file := shipped_file(opened.id, key)).exists():
        return Predictor.from_bytes(file.read_bytes(), study)
    with opened.workspace.read() as db:
        data = fits.find(db, key)
    return Predictor.from_bytes(data, study) if data else None


def _fit_and_keep(opened: OpenStudy, study: Study, progress: Progress) -> Predictor:
    # Imported here, so that a command which only predicts starts sooner.
    from fruitcore.models.fitting import fit

    predictor = fit(study, opened.rows, progress)
    data = predictor.to_bytes()
    with opened.workspace.write() as db:
        fits.keep(db, opened.id, predictor.key, data)
    return predictor


def choose_recipe(
    opened: OpenStudy, recipe: Recipe, response: str | None = None, progress: Progress = silent
) -> OpenStudy:
    """Keeps `recipe` for one response, or for all. One that cannot be fitted is refused, and changes nothing.

    An example stays as it is: only what is returned has the recipe.
    """
    check(recipe)
    study = opened.study
    if response is None:
        study = study.but(recipe=recipe, variables=[v.but(recipe=None) for v in study.variables])
    elif study[response].role != "response" or study[response].rule:
        raise UserError(f"{quoted(response)} has no model of its own. Choose a measured response.")
    else:
        study = study.with_variable(response, recipe=recipe)
    chosen = replace(opened, study=study)
    fitted(chosen, progress)
    return chosen if opened.bundled or study == opened.study else save_study(opened, study)
