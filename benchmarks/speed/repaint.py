"""Every study in Chromium: opening, moving a slider, and from a point of the front to its window."""

import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.speed import made_up
from benchmarks.speed.stopwatch import answering, page_load, slider_move, until_painted
from fruitcore.store.workspace import Workspace
from fruitcore.tables.read import read_file
from fruitcore.workflows.examples import example_folders
from fruitcore.workflows.importing import create_from_table
from fruitcore.workflows.studies import open_study
from fruitcore.workflows.training import fitted
from tests.browser.driver import Visitor, chromium, serve

MOVES = 16


def _studies(folder: Path) -> Iterator[tuple[str, str, Path]]:
    """Each one's title, name and workspace. The made-up ones are already fitted, as the examples are."""
    for name in example_folders():
        yield name, name, folder / name
    for rows, inputs in made_up.SIZES:
        made_up.batches(rows, inputs).to_csv(file := folder / "batches.csv", index=False)
        workspace = Workspace(folder / f"{rows}x{inputs}")
        create_from_table(workspace, made_up.study("plant", inputs), read_file(file))
        fitted(open_study(workspace, "plant"))
        yield f"{rows:,} × {inputs}", "plant", workspace.path


def _sliders(*visitors: Any) -> list[float]:
    """The pages take turns, so that whatever else the machine does weighs on all alike."""
    moves = [[slider_move(visitor, turn) for visitor in visitors] for turn in range(MOVES)]
    return list(map(median, zip(*moves, strict=True)))


def _point_to_window(visitor: Any, along: float) -> float:
    points = visitor.panel("Trade-offs").page.locator(".st-key-front .mark-symbol.role-mark").first
    points.wait_for(state="attached")
    visitor.click_mark("front", int(along * points.locator("path").count()))
    return until_painted(visitor, partial(visitor.click, "Get its operating window"))


def _times(browser: Any, bare_page: Any, name: str, workspace: Path) -> dict[str, object]:
    with serve(workspace) as address:
        visitor = Visitor(browser, address)
        first = page_load(visitor, f"study-{name}")
        slider, bare = _sliders(visitor, bare_page)
        has_front = "Trade-offs" in visitor.panels
        window = median(_point_to_window(visitor, along) for along in (0.2, 0.5, 0.8)) if has_front else "–"
    stopped = time.perf_counter()
    with serve(workspace, port=int(address.rpartition(":")[2])):
        answering(address)
        starting = time.perf_counter() - stopped
        again = page_load(visitor, f"study-{name}")
    visitor.context.close()
    return {
        "From starting the server to the first page (s, target 5)": first,
        "Server's own start (s)": starting,
        "After a restart (s, target 2)": again,
        "Slider (s)": slider,
        "Bare page (s)": bare,
        "Ratio (target 2)": slider / bare,
        "Point to window (s, target 1)": window,
    }


def measure(folder: Path) -> Iterator[dict[str, object]]:
    with chromium() as browser, serve(folder / "bare", script=Path(__file__).with_name("bare_page.py")) as address:
        bare_page = Visitor(browser, address).open()
        for title, name, workspace in _studies(folder):
            yield {"Study": title} | _times(browser, bare_page, name, workspace)
