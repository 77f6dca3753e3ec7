import io
import runpy

import numpy as np
import pandas as pd
import pytest

from fruitcore.papers.printed import folder
from fruitcore.store.workspace import Workspace
from fruitcore.workflows.studies import open_study


def downloaded(visitor, name):
    return pd.read_csv(io.BytesIO(visitor.download(name)))


def results(visitor, key="results"):
    return visitor.page.locator(f".st-key-{key}").inner_text()


def move_a_condition(visitor, study, slider):
    before = results(visitor.open(f"study-{study}"))
    assert results(visitor.nudge(slider, "PageDown")) != before


def the_window(visitor):
    window = downloaded(visitor.panel("Trade-offs").click("Get its operating window"), "Download the window")
    assert (window["data_source"] == "simulated").all()
    assert window["worst_pass_rate"].min() >= 0.9
    return window.set_index("name")


def test_blueberry_from_conditions_to_a_window_a_weight_log_and_the_claims(visitor):
    move_a_condition(visitor, "blueberry", "Infrared temperature")
    assert the_window(visitor).loc["drying_time_min", "spec_high"] == 620
    visitor.panel("Lab").upload(folder("lab") / "drying.csv")
    assert downloaded(visitor, "Download the results")["drying_time_min"].tolist() == [480, 620, 420]
    checks = downloaded(visitor.panel("Paper"), "Download the checks")
    assert "7 are dominated" in visitor.text
    assert set(checks.loc[checks["rests_on"] != "printed numbers", "finding"]) == {"No evidence"}


def test_date_juice_from_conditions_to_a_window_and_from_lab_values_to_a_class(visitor):
    move_a_condition(visitor, "date-juice", "Water temperature")
    visitor.panel("Trade-offs").expand("Change the goals").choose("Cultivar", "Khlass")
    window = the_window(visitor)
    assert window.loc["cultivar", "target"] == "Khlass"
    assert 22 < float(window.loc["tss_brix", "target"]) < 24
    assert "Class 3 of 5" in results(visitor.panel("Soft sensor"), "sensed")
    visitor.fill("HMF (mg/100 g)", 2.3).expand("Quality index and other").fill("HMF weight", 1000)
    assert "Class 5 of 5" in results(visitor.click("Try it on the example"), "sensed")


def test_jujube_from_conditions_to_a_window_and_the_optimal_ranges(visitor):
    move_a_condition(visitor, "jujube", "Leaf chlorophyll")
    assert (the_window(visitor)["kind"] == "setting").sum() == 13
    ranges = downloaded(visitor.panel("Paper").click("Optimal ranges", "radio"), "Download the ranges")
    assert ranges["printed_low"].count() == ranges["low"].count() == 16


def test_tomato_from_a_fresh_lot_to_a_ranking(visitor):
    move_a_condition(visitor, "tomato", "Phenolics")
    assert "Vitamin C in the sauce" in results(visitor)
    before = downloaded(visitor.panel("Ranking"), "Download the ranking")
    after = downloaded(visitor.nudge("Lycopene lost", "End"), "Download the ranking")
    assert after["variety"][0] == "Paipai" != before["variety"][0]
    visitor.click("Pareto view", "radio").click_mark("ranking", 2)
    assert results(visitor, "candidate").startswith(after["variety"][2])


@pytest.mark.parametrize("name", ["blueberry", "date-juice", "jujube", "tomato"])
def test_another_seeds_file_becomes_the_users_own_study(visitor, served_workspace, tmp_path, name):
    rows = runpy.run_path(str(folder(name) / "simulate.py"))["simulate"](np.random.default_rng(7))[:45]
    rows.to_csv(tmp_path / "mine.csv", index=False)
    visitor.open(f"study-{name}", "Batches").upload(tmp_path / "mine.csv").click(f"Store {len(rows)} batches")
    mine = open_study(Workspace(served_workspace), f"my-{name}")
    measured = [v.name for v in mine.study.responses if not v.rule]
    assert mine.source == "measured"
    assert np.array_equal(mine.rows[measured], rows[measured])
    panels = visitor.panels
    assert "Setup" in panels and "Paper" not in panels
    for panel in panels:
        assert "simulated" not in visitor.panel(panel).text
        assert not visitor.page.get_by_test_id("stAlertContentError").count(), visitor.text
