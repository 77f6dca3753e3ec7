import re

import numpy as np
import pytest

from tests.browser.driver import Visitor


@pytest.fixture
def visitor(browser, address):
    visitor = Visitor(browser, address, dark=True)
    yield visitor
    visitor.context.close()


def luminance(element, colour):
    """As WCAG defines it."""
    text = element.evaluate("(element, colour) => getComputedStyle(element)[colour]", colour)
    shares = np.array(re.findall(r"[\d.]+", text)[:3], dtype=float) / 255
    return np.where(shares <= 0.04045, shares / 12.92, ((shares + 0.055) / 1.055) ** 2.4) @ [0.2126, 0.7152, 0.0722]


def test_a_filled_button_can_be_read_and_the_map_is_dark(visitor):
    page = visitor.open("study-blueberry", "Window").page
    button = page.get_by_role("button", name="Download the window").first
    assert (luminance(button, "color") + 0.05) / (luminance(button, "backgroundColor") + 0.05) >= 4.5
    lowest_odds = page.locator(".st-key-window-map .mark-line.role-mark path").first
    assert 0 < luminance(lowest_odds, "fill") < 0.05
