"""A window must not promise more than a line with upset batches can keep."""

import numpy as np
import pytest
from scipy import stats
from scipy.special import ndtr

from fruitcore.models.predictor import Predictor
from fruitcore.models.tails import Tail, tails_of
from fruitcore.optimise.window.odds import Odds
from fruitcore.optimise.window.refusal import NoWindow
from fruitcore.optimise.window.search import find_window
from fruitcore.study.aim import Aim, Limit
from fruitcore.study.derived import Ratio
from tests.models.tables import fitted, noise, scattered
from tests.optimise.window.known import Known, dials

HERE = np.array([[0.5]])


def expected(limits, **known):
    known = Known(dials(1), {"y": lambda x: 0 * x[:, 0] + 5, "z": lambda x: 0 * x[:, 0] + 5}, limits, **known)
    known.reports["y"].tails = (Tail(sign=1, upsets=3, among=100, size=50, spread=5),)
    return Odds(known, limits).expected(HERE)[0]


def test_upsets_count_against_the_limits_that_they_reach():
    assert expected({"y": Limit(high=5.6)}) == pytest.approx(0.97)
    assert expected({"y": Limit(high=10)}) == pytest.approx(0.985, abs=1e-3)
    assert expected({"y": Limit(high=15)}) == pytest.approx(1)
    assert expected({"y": Limit(low=4.8)}) == pytest.approx(ndtr(2), abs=1e-5)
    rules = {"ratio": Ratio(kind="ratio", numerator="z", denominator="y")}
    assert expected({"ratio": Limit(low=0.8)}, rules=rules) == pytest.approx(0.97, abs=1e-3)


@pytest.mark.parametrize("count", [20, 80, 1000])
def test_a_bell_shaped_scatter_seldom_has_a_tail(count):
    assert sum(bool(tails_of(noise(count, 1, seed))) for seed in range(400)) <= 20


def test_a_skewed_scatter_gets_the_tail_of_its_gamma_distribution():
    truth, margins = stats.gamma(3, -(3**0.5), 3**-0.5), np.array([1.3, 2, 3])
    [tail] = tails_of(-truth.rvs(20_000, random_state=0))
    assert (tail.sign, tail.upsets) == (-1, 0)
    np.testing.assert_allclose(tail.beyond(margins, 0), truth.sf(margins), rtol=0.08)


def test_a_line_that_spoils_one_batch_in_25_gets_a_window_for_90_percent_and_none_for_99():
    rows = scattered(300)
    rows["y"] = 50 + 3 * rows.x0 + noise(300, 0.4) - 10 * (np.arange(300) % 25 == 0)
    dial = {"low": -1, "high": 1, "step": 0.02}
    predictor = fitted(rows, x0=dial, x1=dial)
    predictor = Predictor.from_bytes(predictor.to_bytes(), predictor.study)
    window = find_window(predictor, Aim(limits={"y": Limit(low=47)}))
    assert window.holds and window.pass_rate == pytest.approx(0.96, abs=0.015) and window.worst_pass_rate < 0.96
    refusal = find_window(predictor, Aim(limits={"y": Limit(low=47)}, pass_rate=0.99))
    assert isinstance(refusal, NoWindow) and "goes far wrong" in refusal.message
    scatter = predictor.belief(np.array([[-1, -1], [-1, 1], [1, -1], [1, 1.0]]), ["y"])["y"].noise_sd
    assert scatter.max() < 1.5 * scatter.min()
