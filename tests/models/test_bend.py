"""Inputs bent towards logarithms: where the truth has diminishing returns, and where it has none."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fruitcore.models import regression
from fruitcore.models.bend import Bend
from fruitcore.models.encoding import Encoding
from fruitcore.models.gp.bending import learn_bend
from fruitcore.models.predictor import Predictor
from tests.models.tables import fitted, noise, rmse, scattered


def bend_of(values, share):
    points = np.array(values, dtype=float)[:, None]
    encoding = Encoding.of(points, [0])
    bend = Bend.of(encoding, encoding(points), np.array([0]), np.array([share]))
    return lambda others: bend(encoding(np.array(others, dtype=float)[:, None]))[:, 0]


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.integers(-500, 500), min_size=3, max_size=20, unique=True), st.floats(0, 1))
def test_a_bend_keeps_the_order_everywhere_and_standardises_its_rows(values, share):
    bend = bend_of(values, share)
    assert (np.diff(bend(np.linspace(-2000, 2000, 401))) > 0).all()
    np.testing.assert_allclose([bend(values).mean(), bend(values).std()], [0, 1], atol=1e-9)


def test_a_full_bend_is_a_logarithm_and_none_is_a_line():
    minutes = np.array([0, 10, 30, 60, 100])
    assert np.corrcoef(bend_of(minutes, 1)(minutes), np.log(minutes + 5))[0, 1] == pytest.approx(1)
    assert np.corrcoef(bend_of(minutes, 0)(minutes), minutes)[0, 1] == pytest.approx(1)


def test_only_the_input_with_diminishing_returns_is_bent_and_it_is_stored():
    rows, fresh = 50 + 50 * scattered(30), 50 + 48 * scattered(300, seed=3)

    def truth(table):
        return np.log(table.x0 + 5) * (1 + table.x1 / 50)

    predictor = fitted(rows.assign(y=truth(rows) + noise(30, 0.03)))
    bend = predictor.models["y"].bend
    assert bend.share[np.argsort(bend.columns)] == pytest.approx([1, 0], abs=0.05)
    restored = Predictor.from_bytes(predictor.to_bytes(), predictor.study)
    assert rmse(restored.predict(fresh.to_numpy())["y"], truth(fresh)) < 0.03


def test_doses_in_tenfold_steps_are_interpolated_on_their_own_scale():
    rows = pd.DataFrame(product([0.1, 1, 10, 100], [40, 50, 60]), columns=["dose", "heat"], dtype=float)
    predictor = fitted(rows.assign(y=10 + np.log10(rows.dose) + rows.heat / 10 + noise(12, 0.03)))
    between = np.array([[0.3, 50], [3, 50], [30, 50]])
    np.testing.assert_allclose(predictor.predict(between)["y"], 15 + np.log10(between[:, 0]), atol=0.1)


def test_the_reported_error_is_that_of_choosing_the_bends_again_without_each_row(monkeypatch):
    tables = [50 + 50 * scattered(16, seed=seed) for seed in range(16)]
    tables = [t.assign(y=20 + np.sqrt(t.x0) + t.x1 / 20 + noise(16, 0.4, seed=100 + i)) for i, t in enumerate(tables)]
    misses = [fitted(t.drop(i)).predict(t.to_numpy()[i, :2])["y"][0] - t.y[i] for t in tables for i in t.index]
    reported = rmse([fitted(t).reports["y"].rmse_cv for t in tables], 0)
    monkeypatch.setattr(regression, "learn_bend", lambda *given: replace(learn_bend(*given), hindsight=0))
    flattered = rmse([fitted(t).reports["y"].rmse_cv for t in tables], 0)
    assert flattered < reported == pytest.approx(rmse(misses, 0), rel=0.05)
