"""A seldom measured response that follows an often measured one."""

import numpy as np
import pytest

from fruitcore.models.predictor import Predictor
from tests.models.tables import fitted, noise, rmse, scattered

FRESH = scattered(500, 3, seed=9).to_numpy()
ASSAYED = 14


def colour(x):
    return np.sin(3 * x[:, 0]) + 2 * x[:, 1] * x[:, 2] + x[:, 2] ** 2


def vitamin(x):
    return 40 - 6 * colour(x) + x[:, 1]


def table(seed, count=90, shared=0.0):
    """`shared` is scatter that both responses have in common, and that no input explains."""
    rows, common = scattered(count, 3, seed), noise(count, shared, seed + 100)
    x = rows.to_numpy()
    rows["vitamin"] = np.where(np.arange(count) < ASSAYED, vitamin(x) - 6 * common + noise(count, 0.3, seed), np.nan)
    return rows.assign(colour=colour(x) + common + noise(count, 0.05, seed + 200))


@pytest.mark.parametrize("seed", range(3))
def test_a_seldom_measured_response_gains_from_the_one_that_it_follows(seed):
    rows = table(seed)
    together, alone = fitted(rows, ["vitamin", "colour"]), fitted(rows.drop(columns="colour"), ["vitamin"])
    errors = [rmse(predictor.predict(FRESH)["vitamin"], vitamin(FRESH)) for predictor in (together, alone)]
    assert errors[0] < errors[1] / 2
    assert together.reports["vitamin"].verdict == "good" and "estimate from colour" in together.reports["vitamin"].parts
    low, high = together.interval(FRESH)["vitamin"]
    batches = vitamin(FRESH) + noise(len(FRESH), 0.3, 5)
    assert np.mean((low <= batches) & (batches <= high)) > 0.85


def test_scatter_that_both_share_does_not_flatter_the_reported_error():
    reported = [fitted(table(seed, shared=0.6), ["vitamin", "colour"]).reports["vitamin"].rmse_cv for seed in range(5)]
    assert np.mean(reported) > 6 * 0.6


def test_nothing_is_borrowed_from_an_unrelated_response_or_at_the_same_conditions():
    rows = table(0)
    for other in (rows.assign(colour=rows.x1 + noise(len(rows), 0.05)), rows.iloc[:ASSAYED]):
        assert set(fitted(other, ["vitamin", "colour"]).reports["vitamin"].parts) == {"Gaussian process"}


def test_a_borrowing_model_is_stored_whole_and_keeps_the_order_of_the_responses():
    predictor = fitted(table(0), ["vitamin", "colour"])
    loaded = Predictor.from_bytes(predictor.to_bytes(), predictor.study)
    assert list(loaded.models) == ["vitamin", "colour"]
    np.testing.assert_array_equal(loaded.interval(FRESH)["vitamin"], predictor.interval(FRESH)["vitamin"])
