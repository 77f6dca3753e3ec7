import io

import numpy as np
import pandas as pd

from fruitcore.store.workspace import Workspace
from fruitcore.study.aim import Aim, Limit
from fruitcore.workflows.changes import save_study
from fruitcore.workflows.history import study_log
from fruitcore.workflows.issuing import issued_windows
from tests.optimise.window.dryer import DRYER, add_batches, stored_dryer


def downloaded(visitor, name):
    data = visitor.download(name)
    assert data.startswith(b"\xef\xbb\xbf")
    return pd.read_csv(io.BytesIO(data))


def test_a_window_is_edited_issued_printed_and_looked_up(visitor, served_workspace):
    stored_dryer(Workspace(served_workspace), "window-dryer")
    visitor.open("study-window-dryer", "Window")
    assert downloaded(visitor, "Download the window").worst_pass_rate.min() >= 0.9

    visitor.expand("Move the edges").nudge("time", "Home")
    assert "Not a window" in visitor.text and "Download the window" not in visitor.text
    visitor.click("Back to the window found")

    visitor.page.locator(".st-key-window-answer").get_by_role("button", name="Issue").click()
    visitor.page.get_by_label("Name", exact=True).fill("Spring **drying**")
    assert "is in force" in visitor.click("Put in force").text
    visitor.click("Issued windows", "radio")
    assert "Spring **drying**: issued" in visitor.text and "Unconfirmed" in visitor.text
    assert len(downloaded(visitor, "Confirmation runs")) == 6
    assert b"Spring **drying**" in visitor.download("Card to print")

    visitor.choose("The lot's cultivar", "Legacy").fill("The lot's incoming (%)", 84)
    assert "covers it (issued" in visitor.text
    assert "No window covers it" in visitor.fill("The lot's incoming (%)", 87).text


def test_without_limits_the_download_is_one_click_away(visitor, served_workspace):
    opened = stored_dryer(Workspace(served_workspace), "window-unlimited")
    save_study(opened, opened.study.but(aim=Aim(goals={"moisture": "min", "vitamin": "max"})))
    visitor.open("study-window-unlimited", "Window")
    assert downloaded(visitor, "Download the window").spec_high.notna().sum() == 1
    assert "best reachable value" in visitor.fill("moisture at most", 2).text
    assert visitor.page.locator(".st-key-window-map svg, .st-key-window-map canvas").count()


def test_a_refusal_for_a_band_is_mapped_at_its_hardest_fruit(visitor, served_workspace):
    opened = stored_dryer(Workspace(served_workspace), "window-refused")
    save_study(opened, opened.study.but(aim=opened.study.aim.but(limits={"moisture": Limit(high=9)})))
    text = visitor.open("study-window-refused", "Window").text
    assert "(at incoming 85 %)" in text and "Expected odds for the band's hardest fruit" in text


def issue(visitor, name):
    visitor.page.locator(".st-key-window-answer").get_by_role("button", name="Issue").click()
    visitor.page.get_by_label("Name", exact=True).fill(name)
    visitor.click("Put in force")


def test_a_window_is_superseded_contradicted_explained_and_withdrawn(visitor, served_workspace):
    opened = stored_dryer(Workspace(served_workspace), "window-week")
    visitor.open("study-window-week", "Window")
    issue(visitor, "Spring")
    issue(visitor, "Summer")
    [summer] = issued_windows(opened)
    add_batches(opened, DRYER.run(np.tile(summer.window.target, (6, 1)), np.random.default_rng(1), 30))
    for panel in ("Monitor", "Window"):
        assert 'Newer data disagrees with "Summer"' in visitor.panel(panel).text

    visitor.click("Issued windows", "radio").click("Withdraw")
    visitor.page.get_by_label("Reason, for the log").fill("Wet fruit")
    assert "No window is in force" in visitor.click("Withdraw it now").text
    assert "Newer data disagrees" not in visitor.text and study_log(opened)["detail"][0] == "Summer: Wet fruit"
    assert "Spring: superseded" in visitor.fill("Search", "spring").text

    visitor.panel("Drivers").click("One batch", "radio").click("Batch", "combobox").click("B155 · ✕", "option")
    assert "which misses its limit" in visitor.text


def test_monitor_passes_no_batches_that_have_no_results_yet(visitor, served_workspace):
    opened = stored_dryer(Workspace(served_workspace), "window-waiting")
    add_batches(opened, DRYER.experiment(4, 1)[[v.name for v in opened.study.inputs]])
    text = visitor.open("study-window-waiting", "Monitor").text
    assert "drift cannot be judged" in text and "No drift" not in text


def test_a_window_is_found_by_the_visitors_own_date(visitor, served_workspace):
    opened = stored_dryer(Workspace(served_workspace), "window-dated")
    # A zone in which it is now another day than in UTC.
    zone = "Etc/GMT+12" if pd.Timestamp.now("UTC").hour < 11 else "Etc/GMT-14"
    visitor.context.new_cdp_session(visitor.page).send("Emulation.setTimezoneOverride", {"timezoneId": zone})
    issue(visitor.open("study-window-dated", "Window"), "Spring")
    day = pd.Timestamp(issued_windows(opened)[0].created, tz="UTC").tz_convert(zone)
    visitor.click("Issued windows", "radio")
    for asked, found in ((day, True), (day - pd.Timedelta(days=1), False)):
        visitor.page.get_by_role("spinbutton", name="year").click()
        visitor.page.keyboard.type(f"{asked:%Y%m%d}\t")
        visitor.page.keyboard.press("Escape")
        assert ("Spring: issued" in visitor.settle().text) == found
