from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.linalg import hadamard

from fruitcore.models.support import Support
from tests.models.tables import composite, noise, scattered


def inside(rows, points, levels=None):
    rows = np.asarray(rows, dtype=float)
    return Support.of(rows, levels or [0] * rows.shape[1]).excess(np.asarray(points, dtype=float)) <= 0


def test_hot_and_long_is_outside_though_each_is_in_range():
    rows = pd.read_csv(Path(__file__).parents[1] / "tables/inputs/hot_short_or_cool_long.csv")[["temp", "minutes"]]
    assert inside(rows, [[88, 310], [52, 105], [70, 195]]).tolist() == [False, False, True]
    assert inside(rows, rows).all()


@pytest.mark.parametrize("inputs", [2, 3, 5])
@pytest.mark.parametrize("jitter", [0, 0.005])
def test_all_of_a_factorial_or_composite_design_is_inside(inputs, jitter):
    corners, cube = np.array(list(product([-1, 1], repeat=inputs)) * 2), scattered(500, inputs).to_numpy()
    for design in (corners, composite(inputs)):
        assert inside(design + noise(design.shape, jitter), np.vstack([cube, corners, 0 * cube[:1]])).all()


def test_the_corners_around_a_composite_design_are_outside():
    assert not inside(composite(2), [[1.41, 1.41], [0, 1.6]]).any()


def test_a_screening_design_covers_the_corners_that_it_did_not_run():
    assert inside(hadamard(16)[:, 1:14], np.sign(scattered(200, 13))).all()


@pytest.mark.parametrize(("inputs", "apart"), [(2, 1), (2, 2), (13, 2), (30, 1)])
def test_the_gap_between_two_clusters_is_outside(inputs, apart):
    rows = noise((120, inputs), 1)
    rows[60:, :apart] += 12
    between, home = np.zeros((2, inputs))
    between[:apart] = 6
    assert inside(rows, [between, home]).tolist() == [False, True]


def test_the_hollow_of_a_curved_log_is_outside():
    angle = np.linspace(0, 1.5 * np.pi, 150)
    assert not inside(np.column_stack([np.cos(angle), np.sin(angle)]) + noise((150, 2), 0.04), [[0, 0]]).any()


@pytest.mark.parametrize(("count", "inputs"), [(40, 2), (144, 13), (200, 30), (5000, 3), (5000, 30)])
def test_new_batches_like_the_old_are_inside_and_broken_correlations_are_not(count, inputs):
    rows = noise((count + 500, inputs), 1)
    rows[:, 1] = rows[:, 0] + 0.15 * rows[:, 1]
    odd = np.zeros((1, inputs))
    odd[0, :2] = 1.2, -1.2
    found = inside(rows[:count], np.vstack([rows, odd]))
    assert found[:count].all() and found[count:-1].mean() > 0.85 and not found[-1]


@pytest.mark.parametrize(("count", "inputs"), [(40, 2), (80, 3), (200, 4), (100, 8)])
def test_an_evenly_filled_box_has_no_holes_and_has_its_corners(count, inputs):
    points = 0.9 * scattered(5000, inputs, seed=2)
    assert inside(scattered(count, inputs), points).all()
    assert inside(scattered(count, inputs), 0.9 * np.sign(points)).mean() > 0.9


def test_a_cultivar_is_outside_where_only_the_other_was_run():
    rows = scattered(100, 1).assign(cultivar=lambda rows: rows.x0 > 0)
    assert inside(rows, [[0.8, 1], [0.8, 0], [0.8, 2]], [0, 3]).tolist() == [True, False, False]


def test_an_input_that_never_varied_may_not_move():
    assert inside(scattered(30, 1).assign(pressure=2), [[0, 2], [0, 2.5], [0, np.nan]]).tolist() == [True, False, True]


def test_replicates_that_were_read_off_anew_cover_what_exact_ones_do():
    runs, fresh = np.repeat(scattered(30, 3).to_numpy(), 3, axis=0), 0.7 * scattered(300, 3, seed=5).to_numpy()
    assert inside(runs + noise(runs.shape, 0.008), fresh).mean() >= inside(runs, fresh).mean() - 0.03 > 0.9
