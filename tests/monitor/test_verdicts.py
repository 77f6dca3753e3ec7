from itertools import accumulate

import numpy as np
import pandas as pd
import pytest

from fruitcore.models.regressor import Belief
from fruitcore.monitor.capability import all_true, control_limits, meets_limits, ppk
from fruitcore.monitor.drift import THRESHOLD, as_predicted, drift_alarms
from fruitcore.study.aim import Limit


def test_ppk_uses_the_nearer_limit():
    values = pd.Series([9.0, 10, 11, np.nan])
    assert ppk(values, Limit(low=4, high=13)) == pytest.approx(1)
    assert ppk(values, Limit(low=4)) == pytest.approx(2)
    assert ppk(values, Limit(high=7)) == pytest.approx(-1)
    assert np.isnan(ppk(values[:1], Limit(low=4)))


def test_control_lines_are_the_textbook_2_66_moving_ranges():
    lines = control_limits(pd.Series([10.0, 12, 11, 14, 13]))
    assert (lines.centre, lines.high) == pytest.approx((12, 12 + 2.66 * 1.75), abs=0.001)


def test_a_missing_result_is_neither_a_pass_nor_hides_a_fail():
    rows = pd.DataFrame({"a": [1, 1, 9, np.nan], "b": [1, np.nan, np.nan, np.nan]})
    verdicts = all_true(meets_limits(rows, {"a": Limit(high=1), "b": Limit(low=1)}))
    assert verdicts.astype(object).fillna("open").tolist() == [True, "open", False, "open"]
    assert all_true(meets_limits(rows, {})).isna().all()


def alarms(errors, model_sd=0.0, lot_size=1):
    ones, lots = np.ones(len(errors)), np.arange(len(errors)) // lot_size
    return drift_alarms(errors, Belief(0 * ones, model_sd * ones, ones, 1e6, 1e6), np.zeros((len(errors), 1)), lots)


def test_what_the_batches_of_one_lot_share_is_no_drift():
    rng = np.random.default_rng(0)
    errors = np.repeat(rng.normal(0, 0.8, 4000), 5) + rng.normal(0, 0.6, 20_000)
    assert np.mean(alarms(errors, lot_size=5) != 0) < 1 / 200 < np.mean(alarms(errors) != 0) / 5


def test_with_a_perfect_model_the_alarm_first_sounds_where_the_textbook_cusum_does():
    for errors in np.clip(np.random.default_rng(0).normal(1, 1, (50, 60)), -3, 3):
        sums = list(accumulate(errors, lambda total, error: max(total + error - 0.75, 0), initial=0))[1:]
        assert np.argmax(alarms(errors) == 1) == np.argmax(np.array(sums) > THRESHOLD)


def test_the_alarm_is_rare_on_noise_and_quick_on_a_shift():
    rng = np.random.default_rng(0)
    assert np.mean(alarms(rng.standard_normal(40_000)) != 0) < 1 / 200
    assert np.mean([(alarms(rng.normal(-1.5, 1, 10)) == -1).any() for _ in range(1000)]) > 0.9


def test_the_models_own_error_at_one_setpoint_is_no_drift():
    rng = np.random.default_rng(0)
    assert np.mean([alarms(rng.normal(rng.normal(0, 0.7), 1, 50), model_sd=0.7) != 0 for _ in range(400)]) < 1 / 200


def test_one_wild_value_is_an_outlier_and_no_drift():
    scores = np.array([0.1, np.nan, -0.3, 8.0, 0.2])
    assert not alarms(scores).any()
    assert as_predicted(pd.DataFrame({"y": scores})).astype(object).fillna("").tolist() == [True, "", True, False, True]


def test_one_good_batch_in_a_hundred_is_called_unexpected_however_many_results_it_has():
    scores = pd.DataFrame(np.random.default_rng(0).standard_normal((50_000, 12)))
    assert as_predicted(scores).mean() == pytest.approx(0.99, abs=0.002)
