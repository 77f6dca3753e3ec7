import numpy as np

from fruitcore.store.workspace import Workspace
from fruitcore.workflows.changes import create_study
from fruitcore.workflows.importing import add_rows
from fruitcore.workflows.studies import open_study
from tests.models.tables import noise, scattered, study_of


def stored(workspace):
    rows = scattered(60).rename(columns={"x0": "Heat", "x1": "Time"})
    rows["Energy"] = 5 + 2 * rows.Heat + noise(60, 0.2)
    rows["Colour [*a.b*]"] = noise(60, 1, 3)
    rows["Grade"] = np.where(rows.Time > 0.3, "First", np.where(rows.Heat > 0, "Second", "Juice"))
    study = study_of(rows, ["Energy", "Colour [*a.b*]", "Grade"], Energy={"unit": "MJ/kg"})
    return add_rows(create_study(workspace, study.but(name="models-dryer")), rows)


def test_verdicts_are_read_and_another_model_is_chosen(visitor, served_workspace):
    workspace = Workspace(served_workspace)
    stored(workspace)
    visitor.open("study-models-dryer", "Models")
    assert "2 predicted well, 1 not usable" in visitor.text and "To improve Colour [*a.b*]" in visitor.text
    assert visitor.page.locator(".st-key-models-parity .mark-symbol.role-mark path").count() == 60

    visitor.choose("Kind of model", "Linear regression").click("Use for this result")
    assert open_study(workspace, "models-dryer").study["Energy"].recipe.kind == "linear"
    assert "The equation, in plant units" in visitor.text

    visitor.choose("Look closer at", "Grade")
    assert "% right" in visitor.text and "Precision" in visitor.text
