import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import ndtr, ndtri

from fruitcore.errors import UserError
from fruitcore.optimise.window.odds_map import odds_map
from fruitcore.optimise.window.proposal import proposed_limits
from fruitcore.optimise.window.record import Record
from fruitcore.optimise.window.refusal import NoWindow
from fruitcore.optimise.window.search import find_window, with_edges
from fruitcore.optimise.window.words import cautions
from fruitcore.store.log import now
from fruitcore.study.aim import Constraint, Limit
from fruitcore.study.variable import Variable
from tests.optimise.window.known import Known, dials

MARGIN = 0.1 * ndtri(0.9)
"""How far inside its limit a mean must lie, at the noise that Known has by default."""


def window_of(known, near=None):
    return find_window(known, known.aim, near)


def widths(window):
    return window.box.width


def total(points):
    return points.sum(axis=1)


@pytest.mark.parametrize("count", [1, 2, 4, 13, 30])
def test_under_a_plane_the_box_is_the_largest_cube(count):
    window = window_of(Known(dials(count), {"y": total}, {"y": Limit(high=0.5 * count + MARGIN + 1e-3)}))
    assert sum(window.high) <= 0.5 * count + 2e-3
    assert np.prod(widths(window)) ** (1 / count) > 0.485


@pytest.mark.parametrize("count", [2, 3, 13, 30])
def test_inside_a_ball_the_box_is_the_inscribed_cube(count):
    def bowl(points):
        return 20 * ((points - 0.45) ** 2).sum(axis=1)

    window = window_of(Known(dials(count), {"y": bowl}, {"y": Limit(high=20 * count * 0.09 + MARGIN + 1e-3)}))
    furthest = np.where(window.box.centre > 0.45, window.high, window.low)
    assert bowl(furthest[None])[0] <= 20 * count * 0.09 + 2e-3
    assert np.prod(widths(window)) ** (1 / count) > 0.57


def test_a_setting_without_effect_keeps_its_whole_range():
    window = window_of(Known(dials(13), {"y": lambda p: 2 * p[:, 0] + p[:, 1]}, {"y": Limit(high=1.2)}, doubt=0.02))
    assert widths(window)[2:].tolist() == [1] * 11


def test_a_dip_between_good_corners_stays_outside():
    def dented(points):
        return 1 - np.exp(-((points - [0.35, 0.6]) ** 2).sum(axis=1) / 0.02)

    known = Known(dials(2), {"y": dented}, {"y": Limit(low=0.5)})
    window = window_of(known)
    assert dented(window.box.filled(4000)).min() > 0.5 + MARGIN - 0.005
    assert np.prod(widths(window)) > 0.4
    assert not with_edges(known, window, {"x0": (0, 1), "x1": (0, 1)}).holds


def test_the_larger_of_two_regions_wins():
    def humps(points):
        return np.maximum(3 - 200 * (points[:, 0] - 0.15) ** 2, 1 - 15 * (points[:, 0] - 0.7) ** 2)

    window = window_of(Known(dials(2), {"y": humps}, {"y": Limit(low=0)}))
    assert window.ends("x0") == pytest.approx((0.46, 0.94), abs=0.011)


def test_the_best_level_of_a_category_is_chosen():
    tray = Variable(name="tray", role="setting", category=True, levels=("mesh", "foil", "steel"))
    means = {"y": lambda p: p[:, 0] + np.array([0.4, 0, 0.2])[p[:, 1].astype(int)]}
    window = window_of(Known([*dials(1), tray], means, {"y": Limit(high=0.8)}))
    assert window.setpoint["tray"] == "foil"
    assert window.ends("x0") == (0, 0.67)


def test_a_givens_band_counts_at_its_worst_even_inside():
    wet = Variable(name="wet", role="given", low=0, high=1)
    means = {"y": lambda p: p[:, 0] - 4 * (p[:, 1] - 0.4) ** 2}
    window = window_of(Known([*dials(1), wet], means, {"y": Limit(high=0.7)}, fixed={"wet": (0.1, 0.9)}))
    assert window.ends("wet") == (0.1, 0.9)
    assert window.ends("x0") == (0, 0.57)


def test_edges_round_inward_to_the_dial():
    dial = dials(1, low=60, high=90, step=1)
    by_bound = Known(dial, {"y": total}, {"y": Limit(high=100), "x0": Limit(low=72.4)})
    by_result = Known(dial, {"y": total}, {"y": Limit(low=72.4)})
    assert window_of(by_bound).ends("x0") == window_of(by_result).ends("x0") == (73, 90)


def test_coarse_dials_still_give_the_best_box():
    window = window_of(Known(dials(2, step=0.25), {"y": total}, {"y": Limit(high=1.3 + MARGIN)}))
    assert sorted(widths(window)) == [0.5, 0.75]


def test_every_corner_meets_a_constraint():
    rule = Constraint(weights={"x0": 1, "x1": 2}, high=1.2)
    window = window_of(Known(dials(2), {"y": total}, {"y": Limit(high=9)}, constraints=(rule,)))
    assert window.high[0] + 2 * window.high[1] <= 1.2 + 1e-12
    assert np.prod(widths(window)) > 0.175


def test_the_box_stays_inside_the_data():
    known = Known(dials(2), {"y": total}, {"y": Limit(high=9)}, outside=lambda p: np.abs(total(p) - 1) - 0.3)
    window = window_of(known)
    assert known.support.excess(window.box.probes()).max() <= 1e-9
    assert np.prod(widths(window)) > 0.08


def test_a_pick_on_the_limit_backs_off_and_one_with_room_stays():
    known = Known(dials(2), {"y": total}, {"y": Limit(high=1)})
    backed = window_of(known, {"x0": 0.8, "x1": 0.2})
    assert sum(backed.target) < 1 - MARGIN
    assert np.hypot(*np.subtract(backed.target, (0.8, 0.2))) < 0.16
    assert window_of(known, {"x0": 0.1, "x1": 0.6}).target == (0.1, 0.6)


def test_an_unreachable_limit_is_named_with_the_best_value():
    known = Known(dials(2), {"easy": total, "hard": total}, {"easy": Limit(low=0), "hard": Limit(low=2.5)})
    refusal = window_of(known)
    assert refusal.blocking == "hard"
    assert "best reachable value is 2.00" in refusal.message


def refusal_for_a_band(limit):
    wet = Variable(name="wet", role="given", low=0, high=1)
    return window_of(Known([*dials(1), wet], {"y": total}, {"y": limit}, fixed={"wet": (0, 1)}))


def test_a_band_that_misses_at_one_end_is_judged_there_and_not_on_average():
    refusal = refusal_for_a_band(Limit(high=0.9))
    assert "for the whole band, and the closest gives 1.00 (at wet 1)." in refusal.reason
    assert "pass rate is 15.8% for the band's hardest fruit (at wet 1)" in refusal.reason
    assert refusal.remedy.startswith('Try a narrower band of "wet"')


def test_a_refusals_map_peaks_at_the_pass_rate_that_it_quotes():
    wet = Variable(name="wet", role="given", low=0, high=1)
    known = Known([*dials(1), wet], {"y": total}, {"y": Limit(high=0.9)}, fixed={"wet": (0, 1)})
    odds = odds_map(known, window_of(known).best, cut="hardest fruit")
    assert odds.expected.max() == pytest.approx(ndtr(-1), abs=0.001)
    assert (odds.excess > 0).all()


def test_a_band_too_wide_for_a_limit_names_both_ends():
    assert "0.50 (at wet 0) and 1.50 (at wet 1)" in refusal_for_a_band(Limit(low=0.6, high=1.4)).reason


def test_a_narrower_band_is_not_advised_where_no_fruit_meets_the_limit():
    refusal = refusal_for_a_band(Limit(low=2.5))
    assert "no setting meets it, and the best reachable value is 1.00 (at wet 0)" in refusal.reason
    assert refusal.remedy == "Relax that limit."


def test_a_band_too_tight_for_the_noise_reports_the_best_pass_rate():
    refusal = window_of(Known(dials(2), {"y": total}, {"y": Limit(low=0.9, high=1.1)}))
    assert refusal.best.worst_pass_rate == pytest.approx(2 * ndtr(1) - 1, abs=0.003)


def test_the_limit_that_fails_even_alone_is_the_blocking_one():
    means = {"steep": lambda p: 4 * p[:, 0], "tight": total}
    known = Known(dials(1), means, {"steep": Limit(low=2.1), "tight": Limit(low=0.38, high=0.62)})
    assert window_of(known).blocking == "tight"


def test_limits_that_can_each_be_met_but_not_together_are_called_a_conflict():
    known = Known(dials(1), {"dry": total, "fresh": total}, {"dry": Limit(low=0.6), "fresh": Limit(high=0.4)})
    reason = window_of(known).reason
    assert "it can be met alone, but not together with" in reason and "even at the best" not in reason


def test_a_refusal_points_to_the_settings_that_are_held():
    known = Known(dials(2), {"y": total}, {"y": Limit(low=1.5)}, fixed={"x0": 0.2})
    assert window_of(known).remedy == 'Relax that limit. Giving "x0" more room may also help.'


def test_doubt_and_few_degrees_of_freedom_narrow_the_window():
    sure, doubtful, few = (
        window_of(Known(dials(1), {"y": total}, {"y": Limit(high=0.8)}, **belief)).high[0]
        for belief in ({}, {"doubt": 0.05}, {"dof": 5})
    )
    assert sure == 0.67
    assert doubtful == pytest.approx(0.8 - MARGIN - 1.1 * 0.05 * ndtri(0.95), abs=0.015)
    assert few == pytest.approx(0.8 - MARGIN / np.sqrt(1.145 / 5), abs=0.012)


def test_a_result_that_follows_only_the_fruit_gives_no_window():
    wet = Variable(name="wet", role="given", low=0, high=1)
    refusal = window_of(Known([*dials(1), wet], {"y": lambda p: p[:, 1]}, {"y": Limit(high=2)}, doubt=0.02))
    assert "follows the incoming fruit" in refusal.message


def test_a_window_narrower_than_the_line_can_hold_says_so():
    window = window_of(Known(dials(1, hold=0.2), {"y": total}, {"y": Limit(low=0.2, high=0.7)}))
    assert "narrower than the line can hold" in cautions(window)[0]


def test_a_result_that_never_varies_meets_a_limit_at_its_own_value():
    means, limits = {"y": total, "defects": lambda p: 0 * total(p)}, {"y": Limit(high=0.505), "defects": Limit(high=0)}
    assert window_of(Known(dials(1), means, limits, noise=0)).ends("x0") == (0, 0.5)


def test_a_single_dial_position_is_called_so():
    window = window_of(Known(dials(1, step=0.25), {"y": total}, {"y": Limit(low=0.3, high=0.7)}))
    assert window.ends("x0") == (0.5, 0.5)
    assert "leaves no room in x0" in cautions(window)[0]


def test_moved_edges_change_the_limiting_result_and_a_miss_is_never_a_record():
    means = {"wet": lambda p: -p[:, 0], "brown": total}
    known = Known(dials(1), means, {"wet": Limit(high=-0.1), "brown": Limit(high=0.9)})
    window = window_of(known)
    left, right = (with_edges(known, window, {"x0": ends}) for ends in ((0.1, 0.5), (0.5, 0.8)))
    assert (left.limiting, right.limiting) == ("wet", "brown")
    assert (left.worst_pass_rate, right.worst_pass_rate) == pytest.approx((0.5, ndtr(1)), abs=0.003)
    with pytest.raises(UserError, match="not a window"):
        Record(right, "near miss", now(), 0, "measured", "")


def test_proposed_limits_leave_a_window_around_the_point():
    known = Known(dials(2), {"a": total, "b": lambda p: p[:, 0]}, {}, doubt=0.05, dof=8, goals={"a": "min", "b": "max"})
    near = {"x0": 0.7, "x1": 0.3}
    limits = proposed_limits(known, known.aim, near)
    assert limits["a"].low is None and limits["b"].high is None
    assert find_window(known, known.aim.but(limits=limits), near).setpoint == near


@settings(max_examples=15)
@given(st.integers(0, 10**6), st.integers(1, 5), st.sampled_from([0.01, 0.05, 0.2]), st.sampled_from([0.8, 0.9, 0.99]))
def test_any_window_is_on_the_dials_and_keeps_its_promise(seed, count, step, pass_rate):
    random = np.random.default_rng(seed)
    slopes, bends = random.normal(size=count), random.normal(size=(count, count))

    def surface(points):
        return (points - 0.5) @ slopes + (((points - 0.5) @ bends) * (points - 0.5)).sum(axis=1)

    known = Known(dials(count, step=step), {"y": surface}, {"y": Limit(low=-0.6, high=0.5)}, pass_rate=pass_rate)
    window = window_of(known)
    assert not isinstance(window, NoWindow)
    means = surface(np.vstack([window.box.probes(), window.box.filled(2000)]))
    assert (ndtr((0.5 - means) / 0.1) - ndtr((-0.6 - means) / 0.1)).min() >= pass_rate - 0.002
    positions = np.array([window.low, window.target, window.high]) / step
    assert positions == pytest.approx(positions.round())
    assert window.contains(np.array([window.target]))[0]
