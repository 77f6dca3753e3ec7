"""Whole fits, on tables whose truth is known."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from fruitcore.errors import UserError
from fruitcore.models.fitting import fit
from fruitcore.models.recipes import TooFewRows
from fruitcore.study.variable import Recipe, Variable
from tests.models.tables import composite, fitted, noise, rmse, scattered, study_of

FRESH = scattered(500, seed=9).to_numpy()


def test_noise_in_triplicate_is_not_usable_and_is_predicted_by_its_mean_and_spread():
    rows = pd.read_csv(Path(__file__).parents[1] / "tables/inputs/noise_in_triplicate.csv")
    predictor = fitted(rows, ["score"])
    assert predictor.reports["score"].verdict == "not usable" and predictor.reports["score"].advice
    belief = predictor.belief(predictor.points, ["score"])["score"]
    np.testing.assert_allclose(belief.mean, rows.score.mean())
    np.testing.assert_allclose(belief.noise_sd, rows.score.std(), rtol=0.05)


def test_chance_seldom_earns_a_verdict():
    names = [f"y{i}" for i in range(30)]
    rows = scattered(14, 3).join(pd.DataFrame(noise((14, 30), 1), columns=names))
    assert sum(report.verdict != "not usable" for report in fitted(rows, names).reports.values()) <= 3


def test_a_slipped_decimal_point_is_named_and_plain_scatter_is_not():
    rows = scattered(60).assign(y=lambda rows: 50 + rows.x0 + noise(60, 0.7))
    assert "One batch" not in fitted(rows).reports["y"].advice
    rows.loc[7, "y"] = 503.2
    assert fitted(rows).reports["y"].advice.startswith("One batch, measured at 503.2 where 5")


def test_a_lot_that_the_inputs_give_away_does_not_flatter_the_model():
    lot = np.repeat(np.arange(15), 6)
    rows = scattered(15, 3).iloc[lot].reset_index(drop=True) + noise((90, 3), 0.01)
    rows = rows.assign(lot=lot.astype(str), y=noise(15, 1, 4)[lot] + noise(90, 0.05))
    assert fitted(rows, lot={"role": "lot"}).reports["y"].verdict == "not usable"


def test_blocks_are_averaged_out_and_widen_the_interval():
    rows = scattered(40).assign(day=np.tile(["Mon", "Tue"], 20))
    rows["y"] = 10 + rows.x0 + np.where(rows.day == "Mon", 2, -2) + noise(40, 0.1)
    for kind in ("auto", "linear"):
        predictor = fitted(rows, kind=kind, day={"role": "block"})
        assert rmse(predictor.predict(FRESH)["y"], 10 + FRESH[:, 0]) < 0.1
        assert predictor.reports["y"].rmse_cv < 0.15
        assert predictor.belief(FRESH, ["y"])["y"].noise_sd == pytest.approx(2, rel=0.1)
    only_day = rows.assign(y=rows.y - rows.x0)
    assert fitted(only_day, day={"role": "block"}).reports["y"].verdict == "not usable"


def test_the_centre_of_a_small_composite_design_is_never_held_out():
    rows = pd.DataFrame(composite(2)).add_prefix("x")
    rows["y"] = 80 - 3 * rows.x0**2 - 3 * rows.x1**2 + noise(13, 0.2)
    predictor = fitted(rows)
    report, belief = predictor.reports["y"], predictor.belief(np.zeros(2), ["y"])["y"]
    assert (report.pinned, report.verdict, report.rows.tolist()) == (5, "good", list(range(8)))
    assert belief.mean[0] == pytest.approx(80, abs=0.3) and 3 < belief.noise_dof < 13


def test_each_response_trains_on_the_rows_that_have_it():
    rows = scattered(30).assign(y=lambda rows: rows.x0, half=lambda rows: rows.x1[::2], few=lambda rows: rows.x1[:5])
    predictor = fitted(rows.assign(none=np.nan, same=4.0), ["y", "half", "few", "none", "same"])
    found = {name: (report.n, report.verdict == "good") for name, report in predictor.reports.items()}
    assert found == {"y": (30, True), "half": (15, True), "few": (5, False), "none": (0, False), "same": (30, False)}
    np.testing.assert_array_equal(rows.half[predictor.reports["half"].rows], predictor.reports["half"].measured)
    assert "3 more" in predictor.reports["few"].advice
    assert list(predictor.predict(FRESH)) == ["y", "half", "few", "same"]
    with pytest.raises(UserError, match='"none" has no model'):
        predictor.predict(FRESH, ["none"])


@pytest.mark.parametrize(("distinct", "needed"), [(0, 8), (7, 1)])
def test_replicates_do_not_count_towards_the_eight_rows(distinct, needed):
    with pytest.raises(TooFewRows) as shortage:
        fitted(pd.concat([scattered(distinct)] * 3).assign(y=1.0))
    assert shortage.value.needed == needed


def test_nothing_impossible_is_predicted():
    rows = scattered(40)
    rows["energy"] = np.maximum(0.02, 2 + 2 * rows.x0 + noise(40, 0.2))
    rows["kept"] = np.minimum(99.9, 95 + 6 * rows.x1 + noise(40, 0.5))
    intervals = fitted(rows, ["energy", "kept"], kept={"unit": "%"}).interval(3 * FRESH)
    assert np.min(intervals["energy"]) >= 0 and np.max(intervals["kept"]) <= 100


@pytest.mark.parametrize("offset", [0, -50])
def test_noise_that_grows_with_the_mean_is_found(offset):
    rows = scattered(95)
    rows["y"] = offset + np.exp(2 + rows.x0) * (1 + noise(95, 0.1))
    low, high = fitted(rows).interval(np.array([[-0.8, 0], [0.8, 0]]))["y"]
    assert 2.2 < (high - low)[1] / (high - low)[0] < 7


def test_misfit_counts_as_doubt_about_the_model_not_as_noise():
    rows = scattered(60)
    rows["y"] = 3 * rows.x0 + rows.x1**2 + noise(60, 0.05)
    belief = fitted(rows, kind="linear").belief(FRESH, ["y"])["y"]
    assert np.median(belief.noise_sd) < 0.08
    assert np.mean(np.abs(3 * FRESH[:, 0] + FRESH[:, 1] ** 2 - belief.mean) < 1.64 * belief.model_sd) > 0.85


def test_a_blank_in_the_main_input_spoils_only_its_own_row():
    rows = scattered(60).assign(y=lambda rows: 3 * rows.x0 + noise(60, 0.1))
    rows.loc[rows.x0.idxmax(), "x0"] = np.nan
    predictor = fitted(rows)
    assert predictor.reports["y"].verdict == "good" and rmse(predictor.predict(FRESH)["y"], 3 * FRESH[:, 0]) < 0.06
    low, high = predictor.interval(np.array([[0, 0], [np.nan, 0]]))["y"]
    assert high[0] - low[0] < 0.5 and high[1] - low[1] > 3


@pytest.mark.parametrize("count", [40, 300])
def test_a_blank_that_means_none_added_is_learnt_as_such(count):
    rows = scattered(count).assign(dose=np.where(np.arange(count) % 3, 2 + noise(count, 0.5, seed=2), np.nan))
    predictor = fitted(rows.assign(y=10 + rows.x0 + rows.dose.fillna(0) + noise(count, 0.1)))
    points = np.array([[0, 0, np.nan], [0, 0, 1.5], [0, 0, 2.5]])
    np.testing.assert_allclose(predictor.predict(points)["y"], [10, 11.5, 12.5], atol=0.12)


def test_more_inputs_than_rows():
    rows, fresh = scattered(30, 40), scattered(300, 40, seed=3).to_numpy()
    predictor = fitted(rows.assign(y=3 * rows.x0 - 2 * rows.x7 + noise(30, 0.2)))
    assert rmse(predictor.predict(fresh)["y"], 3 * fresh[:, 0] - 2 * fresh[:, 7]) < 0.7


def test_a_category_may_change_a_slope():
    rows = scattered(45, 1).assign(cultivar=np.tile(["a", "b", "c"], 15))
    rows["y"] = rows.x0 * np.tile([1, -1, 3], 15) + noise(45, 0.05)
    found = fitted(rows).predict(np.array([[0.5, 0], [0.5, 1], [0.5, 2]]))["y"]
    np.testing.assert_allclose(found, [0.5, -0.5, 1.5], atol=0.1)


def test_a_threshold_brings_in_trees_on_a_long_table():
    rows = scattered(3200)
    predictor = fitted(rows.assign(y=1.0 * (rows.x0 > 0.3) * (rows.x1 < 0) + noise(3200, 0.05)))
    assert predictor.reports["y"].parts["boosted trees"] > 0.5 and predictor.reports["y"].rmse_cv < 0.08


def test_a_derived_response_carries_correlated_noise():
    rows, shared = scattered(90), noise(90, 0.03)
    rows["sugar"] = (20 + 3 * rows.x0) * (1 + shared + noise(90, 0.01, 2))
    rows["acid"] = (2 + 0.3 * rows.x1) * (1 + shared + noise(90, 0.01, 3))
    study = study_of(rows, ["sugar", "acid"])
    ratio = Variable(name="ratio", role="response", rule={"kind": "ratio", "numerator": "sugar", "denominator": "acid"})
    predictor = fit(study.but(variables=[*study.variables, ratio]), rows)
    assert predictor.noise_correlation(["sugar", "acid"])[0, 1] == pytest.approx(0.9, abs=0.1)
    low, high = predictor.interval(np.zeros(2))["ratio"]
    # Independent noise would make it 1.47 wide; the true width is 0.47.
    assert low < 10 < high and 0.4 < high - low < 0.85
    assert predictor.draws(FRESH[:3], 50, seed=1)["ratio"].shape == (50, 3)
    assert predictor.reports["ratio"].verdict == "good"


def test_the_studys_network_is_one_network_with_many_outputs():
    rows = scattered(50).assign(y=lambda rows: rows.x0**2, z=lambda rows: (rows.x0 * rows.x1)[5:])
    recipe = Recipe(kind="network", options={"hidden": 6, "activation": "logsig", "trainer": "trainlm"})
    predictor = fit(study_of(rows, ["y", "z"]).but(recipe=recipe), rows)
    first, second = (predictor.models[name].members[-1].model.weights for name in "yz")
    assert first.hidden is second.hidden and first.hidden.shape == (6, 3) and first.activation == "logsig"
    assert rmse(predictor.predict(FRESH)["z"], FRESH.prod(axis=1)) < 0.06


def test_a_grade_is_classified_with_a_level_that_never_occurred():
    rows = scattered(150)
    rows["y"] = np.where(rows.x0**2 + rows.x1**2 < 0.5, "A", np.where(rows.x0 > 0, "B", "C"))
    predictor = fitted(rows, y={"levels": ["A", "B", "C", "D"]})
    truth = np.where((FRESH**2).sum(axis=1) < 0.5, 0, np.where(FRESH[:, 0] > 0, 1, 2))
    assert np.mean(predictor.predict(FRESH)["y"] == truth) > 0.9
    assert predictor.probabilities(FRESH, "y")[:, 3].max() < 1e-6
    assert predictor.reports["y"].confusion.sum(axis=1).tolist() == [*rows.y.value_counts().sort_index(), 0]


def test_a_random_grade_is_not_usable():
    rows = scattered(60).assign(y=np.random.default_rng(3).choice(["pass", "fail"], 60))
    assert fitted(rows).reports["y"].verdict == "not usable"


def test_noise_on_many_inputs_is_not_mistaken_for_a_signal():
    rows = scattered(30, 80).assign(y=noise(30, 1), z=noise(30, 1, 2))
    assert {report.verdict for report in fitted(rows, ["y", "z"]).reports.values()} == {"not usable"}


def test_the_only_lot_of_a_level_is_never_held_out():
    lot = np.repeat(np.arange(6), 5)
    rows = scattered(30, 1).assign(lot=lot.astype(str), cut=np.where(lot == 5, "thick", "thin"), oven=lot % 3, belt=lot)
    report = fitted(rows.assign(y=rows.x0 + 9 * (lot == 5) + noise(30, 0.1)), lot={"role": "lot"}).reports["y"]
    assert report.verdict == "good" and report.rows.max() < 25


def test_intervals_hold_where_a_small_composite_design_was_not_run():
    inside = []
    for seed in range(30):
        random = np.random.default_rng(seed)
        points = np.vstack([composite(2), random.uniform(-1, 1, (20, 2))])
        y = np.sin(points @ random.normal(size=2) + random.normal()) + random.normal(0, 0.1, len(points))
        low, high = fitted(pd.DataFrame(points[:13]).add_prefix("x").assign(y=y[:13])).interval(points[13:])["y"]
        inside.append((low <= y[13:]) & (y[13:] <= high))
    assert 0.87 < np.mean(inside) < 0.98
