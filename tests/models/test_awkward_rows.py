"""What plant logs hold and designed experiments do not: upsets, slips, long tails and columns that move together."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fruitcore.models.gp.steepness import steepness_of
from fruitcore.models.predictor import Predictor
from fruitcore.models.slips import slipped
from tests.models.tables import fitted, noise, rmse, scattered, study_of

FRESH = scattered(500, seed=9).to_numpy()


def plane(points):
    return 50 + 6 * points[:, 0] - 3 * points[:, 1]


def log_of(count):
    rows = scattered(count)
    return rows.assign(y=plane(rows.to_numpy()) + noise(count, 0.3))


@pytest.mark.parametrize("count", [50, 400])
def test_upset_batches_leave_the_prediction_alone_and_still_count_in_the_error(count):
    rows = log_of(count)
    assert not fitted(rows).reports["y"].tamed
    rows.loc[::25, "y"] -= 10
    predictor = fitted(rows)
    report = predictor.reports["y"]
    # The upsets move a plain average by 0.4, and give it a scatter of 2.
    assert rmse(predictor.predict(FRESH)["y"], plane(FRESH)) < 0.15
    assert report.tamed >= count // 25 and report.n == count
    assert report.rmse_cv == pytest.approx(2, rel=0.1) and report.noise_sd > 1.2


def test_scatter_that_grows_with_the_level_is_not_taken_for_upsets():
    rows = scattered(400)
    level = np.maximum(20 * rows.x0, 0)
    assert not fitted(rows.assign(y=level + noise(400, 0.1) * level)).reports["y"].tamed


def test_several_slipped_decimal_points_are_counted_and_the_worst_is_named():
    rows = log_of(100)
    rows.loc[[3, 40, 77], "y"] = 503.2, 611.5, 480.9
    assert "3 batches make up 100% of the error; the worst was measured at 611.5" in fitted(rows).reports["y"].advice


@pytest.mark.parametrize("count", [30, 250])
@pytest.mark.parametrize("slip", [650, 6.5, -999])
def test_a_slipped_input_spoils_neither_the_model_nor_what_counts_as_inside(count, slip):
    rows, shift = log_of(count), np.array([65, 0])
    rows["x0"] += 65
    rows.loc[4, "x0"] = slip
    predictor = fitted(rows)
    assert predictor.reports["y"].verdict == "good" and predictor.reports["y"].n == count
    assert rmse(predictor.predict(FRESH + shift)["y"], plane(FRESH)) < 0.25
    assert (predictor.support.excess(np.array([[slip, 0], [68, 0], [62, 0]])) > 0).all()


def test_trials_long_tails_and_written_out_models_keep_their_far_values():
    rows = log_of(100).assign(held=np.where(np.arange(100) < 2, 120.0, 60), tail=np.geomspace(1, 50, 100))
    rows.loc[99, "tail"], rows.loc[0, "x0"] = 400, 90
    points = rows.drop(columns="y").to_numpy()
    assert np.argwhere(slipped(study_of(rows), points)).tolist() == [[0, 0]]
    assert not slipped(study_of(rows, kind="quadratic"), points).any()


@given(st.integers(20, 500), st.integers(0, 1000), st.sampled_from(["normal", "uniform", "gumbel"]))
def test_ordinary_scatter_holds_no_slip(count, seed, shape):
    points = getattr(np.random.default_rng(seed), shape)(size=(count, 2))
    assert not slipped(study_of(log_of(1)), points).any()


@pytest.mark.parametrize("count", [60, 400])
def test_a_response_may_be_proportional_to_a_long_tailed_input(count):
    rows = scattered(count, 1).assign(mass=np.exp(noise(count, 1.2, seed=4)))
    predictor = fitted(rows.assign(y=10 + rows.x0 + 3 * rows.mass + noise(count, 0.3)))
    assert predictor.encoding.knee.any()
    masses = np.linspace(0.1, 1.2, 12) * rows.mass.max()
    found = predictor.predict(np.column_stack([0 * masses, masses]))["y"]
    np.testing.assert_allclose(found, 10 + 3 * masses, rtol=0.03)


@pytest.mark.parametrize("count", [18, 60])
def test_the_gap_between_two_inputs_that_move_together_is_found(count):
    def weighed(count, seed):
        rows = scattered(count, 3, seed).assign(loss=noise(count, 0.01, seed + 1))
        return rows.assign(x1=rows.x0 - rows.loss, y=20 + 300 * rows.loss + rows.x2).drop(columns="loss")

    rows, fresh = weighed(count, 0), weighed(300, 5)
    predictor = fitted(rows.assign(y=rows.y + noise(count, 0.3, 9)))
    assert rmse(predictor.predict(fresh.drop(columns="y").to_numpy())["y"], fresh.y) < 0.35


def test_chance_seldom_makes_a_plane_steep():
    features = noise((30, 1), 1) + noise((30, 6), 0.02, seed=2)
    assert sum(steepness_of(features, noise(30, 1, seed)) > 1 for seed in range(3, 503)) <= 3


def test_a_grade_set_by_two_of_many_inputs_brings_in_trees_which_are_stored():
    def graded(count, seed):
        rows = scattered(count, 20, seed)
        return rows.assign(y=np.where(rows.x3 * rows.x11 > 0.1, "A", np.where(rows.x3 > 0, "B", "C")))

    predictor, fresh = fitted(graded(400, 0)), graded(500, 1)
    points = fresh.drop(columns="y").to_numpy()
    right = np.mean(predictor.predict(points)["y"] == fresh.y.map("ABC".index))
    assert predictor.reports["y"].parts["extra trees"] > 0.5 and right > 0.9
    assert predictor.reports["y"].confusion.trace() / 400 == pytest.approx(right, abs=0.05)
    chances = Predictor.from_bytes(predictor.to_bytes(), predictor.study).probabilities(points, "y")
    np.testing.assert_array_equal(chances, predictor.probabilities(points, "y"))
    np.testing.assert_allclose(chances.sum(axis=1), 1, atol=1e-6)
