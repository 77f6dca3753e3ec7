"""A QA manager's work on published experiments, start to end."""

import io

import pandas as pd


def window_of(visitor):
    return pd.read_csv(io.BytesIO(visitor.download("Download the window"))).set_index("name")


def test_the_textbook_experiment_gives_a_window_only_where_13_runs_can(visitor, shared_data):
    visitor.open("new-study").upload(shared_data / "process/montgomery_chemical_ccd.csv")
    visitor.fill("Y at least", 78.5).fill("Mw at most", 4000).click("Create the study").panel("Window")
    window = window_of(visitor)
    assert window.kind.tolist() == ["setting"] * 2 + ["result"] * 3 and window.worst_pass_rate.min() >= 0.9
    assert window.low["Time"] < 85 < window.high["Time"] and window.low["Temp"] < 175 < window.high["Temp"]

    visitor.expand("Change the limits").fill("Mw at most", 3400).fill("Visc at least", 62).fill("Visc at most", 68)
    assert "No window" in visitor.text and "Download the window" not in visitor.text
    assert "Predicted means meet the limits" in visitor.page.locator(".st-key-window-map").inner_text()


def test_a_week(visitor, shared_data, tmp_path):
    runs = pd.read_csv(shared_data / "process/lecithin_fractionation_ccd.csv")
    runs.assign(PCE=runs.PCE.mask(runs.Run > 14)).to_csv(tmp_path / "lecithin.csv", index=False)
    runs.loc[runs.Run.isin([15, 16]), ["Run", "PCE"]].to_csv(tmp_path / "late.csv", index=False)

    visitor.open("new-study").upload(tmp_path / "lecithin.csv")
    visitor.choose("Run role", "Batch id").fill("Yield at least", 19).click("Create the study")
    visitor.panel("Batches").upload(tmp_path / "late.csv").click("Store")
    assert "2 updated" in visitor.text

    grid = visitor.page.locator(".st-key-batch-table canvas").first
    grid.scroll_into_view_if_needed()
    corner = grid.bounding_box()
    visitor.page.mouse.click(corner["x"] + 16, corner["y"] + 52)
    visitor.page.get_by_label("Reason for excluding").fill("The balance was off")
    assert "24 measured batches" in visitor.click("Exclude").text

    visitor.panel("Drivers").click("One batch", "radio").choose("Batch", "21 · ✕ Yield")
    assert "measured 13.4" in visitor.text

    visitor.panel("Trade-offs").click("Get its operating window")
    assert window_of(visitor).target["Yield"] > 22 and "better" in visitor.text
    visitor.page.locator(".st-key-window-answer").get_by_role("button", name="Issue").click()
    visitor.page.get_by_label("Name", exact=True).fill("March yield")
    visitor.click("Put in force").open("study-lecithin", "Window").click("Issued windows", "radio")
    assert "March yield: issued" in visitor.fill("Search", "march").text
    assert b"March yield" in visitor.download("Card to print")
