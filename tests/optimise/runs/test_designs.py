import numpy as np
import pytest

from fruitcore.errors import UserError
from fruitcore.optimise.runs.designs import first_design, planning_space
from fruitcore.optimise.runs.sheet import run_sheet
from fruitcore.optimise.runs.widening import next_runs
from fruitcore.study.aim import Constraint, Limit
from fruitcore.study.variable import Variable
from tests.optimise.window.known import Known, dials


def design(inputs, kind, **aim):
    known = Known(inputs, {"y": np.zeros_like}, {}, **aim)
    return first_design(planning_space(known.study, known.aim), kind, 20, np.random.default_rng(0))


@pytest.mark.parametrize(
    ("kind", "count", "runs"),
    [("factorial", 3, 11), ("factorial", 11, 27), ("box-behnken", 3, 15), ("central-composite", 3, 17)],
)
def test_classical_designs_have_their_size_and_orthogonal_settings(kind, count, runs):
    coded = 2 * design(dials(count), kind) - 1
    assert coded.shape == (runs, count)
    assert set(coded.ravel()) == {-1, 0, 1}
    assert not np.triu(coded.T @ coded, 1).any()


def test_categories_are_crossed_and_an_unfixed_given_is_left_blank():
    tray = Variable(name="tray", role="setting", category=True, levels=("mesh", "foil"))
    points = design([*dials(2), tray, Variable(name="wet", role="given", low=0, high=1)], "factorial")
    assert np.bincount(points[:, 2].astype(int)).tolist() == [7, 7]
    assert np.isnan(points[:, 3]).all()


def test_only_space_filling_follows_a_constraint():
    rules = (Constraint(weights={"x0": 1, "x1": 1}, high=1),)
    points = design(dials(2), "space-filling", constraints=rules)
    assert len(np.unique(points, axis=0)) == 20 and points.sum(axis=1).max() <= 1 + 1e-9
    with pytest.raises(UserError, match="constraint"):
        design(dials(2), "factorial", constraints=rules)


def test_a_sheet_is_shuffled():
    points = np.linspace(0, 1, 11)[:, None]
    sheet = run_sheet(Known(dials(1), {"y": np.zeros_like}, {}).study, points, np.random.default_rng(0))
    assert sorted(sheet.x0) == points[:, 0].tolist() != sheet.x0.tolist()


def test_suggested_runs_gather_where_the_limit_binds():
    known = Known(dials(2), {"y": lambda p: 3 * p[:, 0]}, {"y": Limit(high=1.5)}, doubt=0.08)
    points, _ = next_runs(known, known.aim, 10, np.random.default_rng(0))
    assert np.abs(points[:, 0] - 0.45).max() < 0.15
    assert np.ptp(points[:, 1]) > 0.8


@pytest.mark.parametrize("limit", [Limit(high=1.5), Limit(low=2.95)], ids=["a window", "no window"])
def test_no_settings_are_suggested_more_than_twice(limit):
    known = Known(dials(2), {"y": lambda p: 1.5 * p.sum(axis=1)}, {"y": limit}, doubt=0.05)
    points, _ = next_runs(known, known.aim, 10, np.random.default_rng(0))
    assert np.unique(points, axis=0, return_counts=True)[1].max() <= 2


def test_a_long_sheet_over_few_dial_positions_repeats_them_evenly():
    known = Known(dials(1, step=0.25), {"y": lambda p: 3 * p[:, 0]}, {"y": Limit(high=1.2)}, doubt=0.05)
    points, _ = next_runs(known, known.aim, 30, np.random.default_rng(0))
    assert len(points) == 30
    assert np.ptp(np.unique(points, return_counts=True)[1]) <= 2
