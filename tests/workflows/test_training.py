import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from fruitcore.errors import UserError
from fruitcore.models import fitting
from fruitcore.models.recipes import fit_key
from fruitcore.study.aim import Aim
from fruitcore.study.variable import Recipe, Variable
from fruitcore.workflows import training
from fruitcore.workflows.changes import create_study, save_study
from fruitcore.workflows.examples import example_folders
from fruitcore.workflows.importing import add_rows
from fruitcore.workflows.monitoring import counts_to_watch, latest_batches, latest_import, review_stored
from fruitcore.workflows.shipped import shipped_fits
from fruitcore.workflows.studies import open_study
from fruitcore.workflows.training import choose_recipe, fitted
from tests.models.tables import noise, scattered, study_of


def batches(count, seed=0):
    return scattered(count, seed=seed).assign(y=lambda rows: 5 + rows.x0 + noise(count, 0.1))


@pytest.fixture
def opened(workspace):
    return add_rows(create_study(workspace, study_of(batches(15))), batches(15))


@pytest.fixture
def fits(monkeypatch):
    calls, fit = [], fitting.fit
    monkeypatch.setattr(fitting, "fit", lambda *arguments: calls.append(1) or fit(*arguments))
    return calls


def test_only_new_rows_or_another_recipe_refit(opened, fits):
    fitted(opened)
    training._recent.clear()
    study = opened.study.with_variable("x0", label="Heat", step=0.5).with_variable("y", price=3)
    opened = save_study(opened, study.but(aim=Aim(goals={"y": "max"})))
    assert fitted(opened).study == opened.study and len(fits) == 1
    index = {"kind": "index", "parts": [{"name": "y", "goal": "max", "low": 0, "high": 10}]}
    opened = save_study(
        opened, study.but(variables=[*study.variables, Variable(name="score", role="response", rule=index)])
    )
    reports = fitted(opened).reports
    assert reports["score"].rmse_cv == pytest.approx(reports["y"].rmse_cv / 10) and len(fits) == 1
    opened = add_rows(opened, batches(3, seed=4))
    assert fitted(opened).reports["y"].n == 18 and len(fits) == 2
    assert fitted(choose_recipe(opened, Recipe(kind="linear"))).reports["y"].model == "linear" and len(fits) == 3


def test_those_who_ask_together_share_one_fit(opened, fits):
    with ThreadPoolExecutor(4) as pool:
        assert len({predictor.key for predictor in pool.map(fitted, [opened] * 4)}) == len(fits) == 1


def test_a_recipe_that_cannot_be_fitted_changes_nothing(opened):
    with pytest.raises(UserError, match="hidden nodes"):
        choose_recipe(opened, Recipe(kind="network", options={"hidden": 0}))
    assert open_study(opened.workspace, "test").study.recipe.kind == "auto"


@pytest.mark.parametrize("name", example_folders())
def test_shipped_fits_are_current(workspace, name):
    example = open_study(workspace, name)
    wanted = {f"fit-{fit_key(study, rows)}.npz" for study, rows in shipped_fits(example)}
    assert {file.name for file in example_folders()[name].glob("fit-*")} == wanted, "Run: python -m data.refit"


def test_an_examples_monitor_opens_without_fitting(workspace, fits):
    example = open_study(workspace, "blueberry")
    review_stored(example, latest_batches(example, counts_to_watch(example)[0]))
    assert not fits, "Run: python -m data.refit"


def test_a_shipped_fit_is_what_fitting_gives_today(workspace):
    example = open_study(workspace, "blueberry")
    again = fitting.fit(example.study, example.rows)
    for name, report in fitted(example).reports.items():
        assert report.rmse_cv == pytest.approx(again.reports[name].rmse_cv, rel=1e-3), "Raise ENGINE, and refit."


def test_predicting_imports_no_slow_library(workspace):
    script = """
import sys
from fruitcore.store.workspace import Workspace
from fruitcore.workflows.studies import open_study
from fruitcore.workflows.training import fitted
predictor = fitted(open_study(Workspace(), "blueberry"))
predictor.interval(predictor.typical)
print([name for name in ("sklearn", "scipy.stats", "scipy.optimize") if name in sys.modules])
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "[]\n"


def test_the_latest_import_is_judged_by_the_model_kept_from_before_it(opened, fits):
    fitted(opened)
    training._recent.clear()
    opened = add_rows(opened, batches(5, seed=4))
    review = review_stored(opened, latest_import(opened))
    assert len(review.scores) == 5 and len(fits) == 1
