import pytest

from fruitcore.optimise.window.odds_map import odds_map
from fruitcore.optimise.window.search import find_window
from fruitcore.study.aim import Limit
from fruitcore.study.study import Mark
from pages.charts.window_map import PRINTED, window_map
from tests.optimise.window.known import Known, dials


@pytest.mark.parametrize(("away", "larger"), [(0.01, True), (0.2, False)])
def test_a_mark_under_the_setpoint_shows_around_it(away, larger):
    known = Known(dials(2), {"y": lambda p: p.sum(axis=1)}, {"y": Limit(high=1)})
    mark = Mark(title="Paper", at={"x0": 0.3, "x1": 0.3 + away})
    known.study = known.study.but(marks=(mark,))
    window = find_window(known, known.aim, {"x0": 0.3, "x1": 0.3})
    sizes = window_map(odds_map(known, window), PRINTED).layer[-1].data.set_index("is")["size"]
    assert (sizes["Paper"] > 4 * sizes["Setpoint"]) == larger
