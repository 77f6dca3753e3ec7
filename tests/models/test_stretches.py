"""Lots that nobody declared: the reported error and the intervals must hold for the next stretch of batches."""

import numpy as np
import pandas as pd
import pytest
from numpy.random import default_rng

from benchmarks.plant_logs import deliveries, logged_runs, season, trial
from fruitcore.models.network.trial import examples_of
from fruitcore.models.recipes import fit_key
from fruitcore.monitor.drift import judge
from fruitcore.workflows.scorecards import stretch_words
from tests.models.tables import fitted, noise, scattered, study_of


@pytest.mark.parametrize("log", [logged_runs, deliveries, season])
def test_the_reported_error_is_that_of_the_next_stretch(log):
    # One history of a few dozen stretches is off by 15% through chance alone.
    trials = pd.DataFrame([trial(log, 320, seed) for seed in range(5)]).mean()
    assert trials["reported"] == pytest.approx(trials["auto"], rel=0.15) and 0.85 < trials["covered"] < 0.95
    assert "counts as a lot" in stretch_words(fitted(log(320, default_rng(0)), made={"role": "time"}))


def test_a_grade_that_follows_the_delivery_is_not_learnt_by_heart():
    def graded(count, seed):
        return deliveries(count, default_rng(seed), shared=4).assign(y=lambda rows: np.where(rows.y > 49, "A", "B"))

    predictor, later = fitted(graded(400, 0)), graded(4000, 1)
    right = np.mean(predictor.predict(later.drop(columns="y").to_numpy())["y"] == (later.y == "B"))
    assert predictor.reports["y"].confusion.trace() / 400 == pytest.approx(right, abs=0.07)
    assert predictor.record.lots is not None


def test_a_new_stretch_with_an_error_of_its_own_is_no_drift():
    predictor, later = fitted(logged_runs(320, default_rng(0))), logged_runs(400, default_rng(1))
    assert (judge(predictor, later)[1].y != 0).sum() <= 6
    assert judge(predictor, later.assign(y=later.y + 2.5 * (later.index >= 380)))[1].y[380:].any()
    assert judge(predictor, later[:0])[1].empty and not judge(predictor, later[:1])[1].y.any()


def test_the_network_lab_keeps_a_stretch_in_one_part():
    rows = logged_runs(120, default_rng(0))
    runs = [set(places // 4) for places in examples_of(study_of(rows), rows, ["y"]).parts.values()]
    assert sum(map(len, runs)) == 30 and all(runs)


def curves():
    rows = pd.DataFrame({"cultivar": np.repeat(list("abcdefgh"), 50), "minutes": np.tile(np.arange(50.0), 8)})
    return rows.assign(y=np.repeat(noise(8, 3), 50) + 20 * np.exp(-rows.minutes / 20) + noise(400, 0.3, 2))


@pytest.mark.parametrize(
    "rows",
    [
        deliveries(200, default_rng(0), shared=0),
        deliveries(200, default_rng(0), shared=0).sort_values("y"),
        scattered(40, 1).sort_values("x0").assign(y=lambda rows: rows.x0 + noise(40, 0.1)),
        curves(),
    ],
    ids=["no shared error", "sorted by result", "sorted by its one input", "a curve for each cultivar"],
)
def test_order_alone_makes_no_lots(rows):
    predictor = fitted(rows)
    assert predictor.record.lots is None and predictor.reports["y"].verdict == "good" and not stretch_words(predictor)


def test_declaring_the_dates_makes_another_fit():
    rows = season(30, default_rng(0))
    assert fit_key(study_of(rows, made={"role": "time"}), rows) != fit_key(study_of(rows.drop(columns="made")), rows)
