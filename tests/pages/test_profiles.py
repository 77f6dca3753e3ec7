import re
from base64 import b64decode
from xml.etree import ElementTree

import numpy as np

from fruitcore.study.aim import Limit
from fruitcore.study.variable import Variable
from fruitcore.workflows.predicting import Profile
from pages.charts import theme
from pages.charts.profiles import profile_grid

HEAT = Variable(name="heat", role="setting", low=0, high=4)
YIELD = Variable(name="yield", role="response")


def profile(heights, *, variable=HEAT, current=1.0, outside=(), response="yield"):
    y, positions = np.array(heights, dtype=float), np.arange(len(heights), dtype=float)
    return Profile(variable, current, positions, np.isin(positions, outside), {response: (y, y - 1, y + 1)})


def strokes(html):
    """By colour, each unbroken line as its points, in shares of the picture from the top left."""
    picture = ElementTree.fromstring(b64decode(re.search(r'base64,([^"]*)', html)[1]))
    assert not any("nan" in path.get("d") for path in picture)
    return {
        path.get("stroke"): [
            np.array(re.findall(r"(\d+) (\d+)", line), dtype=float) / 1000 for line in path.get("d").split("M")[1:]
        ]
        for path in picture
    }


def test_the_dot_lies_on_the_curve_and_a_limit_at_its_value():
    drawn = strokes(profile_grid([profile([1, 3, 5, 7, 9], current=2.0)], [YIELD], {"yield": Limit(high=5)}))
    [curve], [[dot]], [[limit]] = drawn[theme.MAIN], drawn[theme.ACCENT], drawn[theme.LIMIT]
    assert dot.tolist() == [0.5, 0.5] and limit[1] == 0.5
    assert np.allclose(np.polyval(np.polyfit(*curve.T, 1), curve[:, 0]), curve[:, 1], atol=0.002)
    assert curve[0, 1] > curve[-1, 1], "A rising response is drawn rising."


def test_only_what_lies_inside_the_data_is_a_solid_line():
    drawn = strokes(profile_grid([profile([1, 2, 3, 4, 5], outside=[2])], [YIELD], {}))
    assert [len(drawn[theme.MAIN]), len(drawn[theme.MUTED])] == [2, 1]


def test_undefined_values_and_a_value_beyond_the_range_are_left_out():
    assert len(strokes(profile_grid([profile([1, 2, np.nan, 4, 5])], [YIELD], {}))[theme.MAIN]) == 2
    assert not strokes(profile_grid([profile([np.nan] * 5)], [YIELD], {}))[theme.MAIN]
    assert not strokes(profile_grid([profile([1, 2, 3, 4, 5], current=9.0)], [YIELD], {}))[theme.ACCENT]


def test_levels_are_separate_steps_and_names_stay_text():
    kind = Variable(name="<i>kind", role="given", category=True, levels=("<u>a", "b"))
    response = Variable(name="<s>yield", role="response")
    html = profile_grid([profile([1, 2], variable=kind, response=response.name)], [response], {})
    assert len(strokes(html)[theme.MAIN]) == 2
    assert not re.search("<[ius]>", html) and "&lt;u&gt;a" in html
