import io

import numpy as np
import pandas as pd

from fruitcore.store.workspace import Workspace
from fruitcore.study.aim import Aim
from fruitcore.study.study import Study
from fruitcore.study.variable import Variable
from fruitcore.workflows.changes import create_study
from fruitcore.workflows.importing import add_rows


def dryer(temperature, air):
    return 9 - 0.06 * temperature + 0.8 * (air - 1.5) ** 2, 95 - 0.5 * temperature + 2 * air


def picked(visitor):
    return visitor.page.locator(".st-key-picked").inner_text()


def test_from_a_sheet_to_a_downloaded_window(visitor, tmp_path):
    rng = np.random.default_rng(0)
    temperature, air = (axis.ravel() for axis in np.meshgrid(np.linspace(50, 90, 9), np.linspace(0.5, 2.5, 5)))
    energy, vitamin = dryer(temperature, air) + rng.normal(0, [[0.05], [0.5]], (2, 45))
    columns = {
        "Temperature (°C)": temperature,
        "Air speed (m/s)": air,
        "Energy (kWh)": energy,
        "Vitamin C (mg)": vitamin,
    }
    pd.DataFrame(columns).round(2).to_csv(tmp_path / "dryer 2.csv", sep=";", decimal=",", index=False)

    visitor.open().click("Start from your own table").upload(tmp_path / "dryer 2.csv")
    visitor.fill("Energy (kWh) at most", 5.4).fill("Vitamin C (mg) at least", 56).click("Create the study")
    cards = visitor.page.locator(".fc-cards")
    before = cards.inner_text()
    assert "45 measured batches" in visitor.text and "90% range" in before
    visitor.nudge("Temperature", times=6)
    assert cards.inner_text() != before

    visitor.panel("Trade-offs")
    assert "Balanced point" in picked(visitor)
    visitor.click_mark("front", 3)
    mine = picked(visitor)
    assert "Your pick" in mine
    visitor.download("Download the front")
    visitor.click("Home", "link").click("Dryer 2", "link").panel("Predict")
    assert f"Temperature (°C)\t{float(visitor.page.get_by_role('slider').first.input_value()):g}\t" in mine
    assert picked(visitor.panel("Trade-offs")) == mine

    download = visitor.click("Get its operating window").download("Download the window")
    assert download.startswith(b"\xef\xbb\xbfwindow,kind,name,unit,target,low,high,")
    window = pd.read_csv(io.BytesIO(download))
    assert window.name.tolist() == list(columns) and (window.worst_pass_rate >= 0.9).all()
    true_energy, true_vitamin = dryer(*np.meshgrid(*window[["low", "high"]].to_numpy()[:2]))
    assert true_energy.max() < 5.4 - 0.05 and true_vitamin.min() > 56 + 0.5

    visitor.panel("Trade-offs").expand("Change the goals").fill("Vitamin C at least", 58)
    assert "Balanced point" in picked(visitor), "A new front must clear the old pick."
    visitor.fill("Vitamin C at least", 90)
    assert "The best reachable is" in visitor.text and "Download the front" not in visitor.text

    report = visitor.fill("Vitamin C at least", 56).click("Report").download("Download the report").decode()
    assert report.count("data:image/svg+xml") == 4 and 'src="http' not in report and "With 90% confidence" in report


def test_names_appear_as_typed_on_every_panel(visitor, served_workspace):
    names = ["Temp [°C]", "**a** :red[b] $c$ :smile: <i>d</i> www.e.example -> ![f](//g.example/h)", 'Vit. "C"', "=A1"]
    rows = pd.DataFrame(np.random.default_rng(0).uniform(1, 9, (30, 2)).round(1), columns=names[:2]).assign(fixed=3.0)
    rows[names[2]], rows[names[3]] = rows.iloc[:, 0] * 2 + np.sin(rows.index), rows.sum(axis=1) + np.cos(rows.index)
    variables = [Variable(name=name, role="response" if name in names[2:] else "setting") for name in rows]
    aim = Aim(goals={names[2]: "max", names[3]: "min"})
    study = Study(name="awkward", title=names[1], variables=variables, aim=aim)
    add_rows(create_study(Workspace(served_workspace), study), rows)

    visitor.open("study-awkward")
    assert visitor.text.count(names[1]) >= 2 and "fixed at 3" in visitor.text
    for panel in ("Predict", "Trade-offs", "Window", "Drivers", "Models", "Monitor"):
        visitor.panel(panel)
        drawn = "[data-testid=stVegaLiteChart] .role-mark path, .fc-curves > img"
        visitor.page.locator(drawn).first.wait_for(state="attached")
        markup = "a[href*=example], i, .katex, img:not(.fc-curves > img)"
        assert not visitor.page.get_by_test_id("stMain").locator(markup).count(), panel
