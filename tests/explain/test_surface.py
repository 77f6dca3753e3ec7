from itertools import product

import numpy as np
import pandas as pd
import pytest

from benchmarks.methods import CHEMREACT, chemreact_surface, tyre_optimum
from fruitcore.errors import UserError
from fruitcore.explain.desirability import Desire, merit, overall, proposed_desire
from fruitcore.explain.near_best import near_best
from fruitcore.explain.surface import fit_surface
from fruitcore.study.aim import Limit
from fruitcore.study.study import Study
from fruitcore.study.variable import Variable

ROLES = {"a": "setting", "b": "setting", "moisture": "given", "y": "response"}
STUDY = Study(name="s", title="S", variables=[Variable(name=name, role=role) for name, role in ROLES.items()])
GRID = pd.DataFrame(product(np.linspace(-2, 2, 7), np.linspace(-2, 2, 7), [0.0, 1, 2]), columns=["a", "b", "moisture"])


def test_chemreact(shared_data):
    surface = chemreact_surface()
    np.testing.assert_allclose(surface.fit.coefficients, CHEMREACT, atol=6e-7)
    assert surface.fit.lack_of_fit.p == pytest.approx(0.6851, abs=5e-5)
    np.testing.assert_allclose(surface.stationary.point, [86.86148, 176.67190], atol=1e-5)
    assert (surface.stationary.kind, surface.stationary.inside) == ("maximum", True)


def test_derringer_and_suichs_optimum(shared_data):
    point, score = tyre_optimum()
    assert score == pytest.approx(0.583, abs=5e-4)
    np.testing.assert_allclose(point, [-0.053, 0.144, -0.872], atol=0.005)


def test_ranges_of_a_dome_meet_the_closed_form():
    best = near_best(fit_surface(STUDY, GRID.eval("y = 50 - a**2 - 4 * b**2"), "y", ["a", "b"]), "max")
    assert (best.value, best.slack) == pytest.approx((50, 2))
    np.testing.assert_allclose(best.alone, np.outer([2**0.5, 0.5**0.5], [-1, 1]), atol=0.01)
    np.testing.assert_allclose(best.together, np.outer([1, 0.5], [-1, 1]), atol=0.03)


def test_a_target_is_met_at_the_most_central_point():
    best = near_best(fit_surface(STUDY, GRID.eval("y = a + b"), "y", ["a", "b"]), 1.0)
    np.testing.assert_allclose(best.point, [0.5, 0.5], atol=0.02)


def test_a_given_is_held_and_gets_no_range():
    surface = fit_surface(STUDY, GRID.eval("y = (a - moisture)**2 - 9 * moisture"), "y", ["a", "moisture"])
    best = near_best(surface, "min")
    np.testing.assert_allclose(best.point, [1, 1], atol=1e-3)
    assert best.table["input"].tolist() == ["a"]


def test_a_correlated_input_outside_the_surface_does_not_bias_it():
    rows = GRID.assign(moisture=GRID["moisture"] + GRID["a"]).eval("y = 5 * moisture - a**2")
    assert fit_surface(STUDY, rows, "y", ["a"]).stationary.point[0] == pytest.approx(0, abs=1e-9)


def test_the_best_point_stays_among_the_batches():
    rows = GRID.query("abs(a - b) < 1").eval("y = a - b")
    best = near_best(fit_surface(STUDY, rows, "y", ["a", "b"]), "max")
    assert best.value == pytest.approx(2 / 3, abs=0.06)


def test_inputs_that_move_together_give_a_point_on_their_line():
    best = near_best(fit_surface(STUDY, GRID.eval("b = 2 * a").eval("y = 9 - (a - 1)**2"), "y", ["a", "b"]), "max")
    np.testing.assert_allclose(best.point, [1, 2], atol=0.12)


def test_the_best_is_never_an_impossible_value():
    rows = GRID.assign(y=np.maximum(GRID["a"], 0) ** 3)
    assert near_best(fit_surface(STUDY, rows, "y", ["a", "b"]), "min").value == 0


def test_a_square_that_two_levels_cannot_show_is_named():
    surface = fit_surface(STUDY, GRID.query("abs(b) == 2").eval("y = a**2 + b"), "y", ["a", "b"])
    assert (surface.fit.dropped, surface.stationary, surface.fit.lack_of_fit) == (["b²"], None, None)


def test_too_few_batches_are_refused():
    with pytest.raises(UserError, match="needs 7 complete batches"):
        fit_surface(STUDY, GRID.sample(6, random_state=0).eval("y = a"), "y", ["a", "b"])


def test_scores_and_their_weighted_mean():
    desires = [Desire("cost", "min", 2, 6, shape=2), Desire("brix", 23, 22, 27, importance=3)]
    columns = {"cost": [1, 4, 4, 7, 9], "brix": [23, 22.5, 25, 23, 23]}
    middling = (0.25 * 0.5**3) ** 0.25
    np.testing.assert_allclose(overall(desires, columns), [1, middling, middling, 0, 0])
    assert merit(desires, columns)[3] > merit(desires, columns)[4]


def test_a_proposed_ramp_starts_at_the_limit():
    assert proposed_desire("y", "max", Limit(low=4), [1, 9]) == Desire("y", "max", 4, 9)
    assert proposed_desire("y", "min", Limit(high=0.5), [1, 9]) == Desire("y", "min", -7.5, 0.5)
    assert proposed_desire("y", "min", Limit(), [3, 3]) is None


def test_a_slipped_input_is_left_out_of_the_surface():
    rows = GRID.eval("y = 50 - (a - 1)**2 - 4 * b**2")
    rows.loc[rows.index[3], "a"] = 200
    surface = fit_surface(STUDY, rows, "y", ["a", "b"])
    assert len(surface.points) == len(rows) - 1 and surface.stationary.point == pytest.approx([1, 0], abs=1e-9)
