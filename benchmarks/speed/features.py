"""Every feature of a table study, at six sizes, through Python, the command line and the browser."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.common import timed
from benchmarks.speed import made_up
from benchmarks.speed.stopwatch import page_load, until_painted
from fruitcore.errors import UserError
from fruitcore.optimise.front import find_front
from fruitcore.optimise.window.search import find_window
from fruitcore.store.workspace import Workspace
from fruitcore.tables.read import read_file
from fruitcore.workflows.explaining import importance_table
from fruitcore.workflows.importing import create_from_table
from fruitcore.workflows.monitoring import check
from fruitcore.workflows.predicting import prediction_table
from fruitcore.workflows.studies import open_study
from fruitcore.workflows.training import fitted
from tests.browser.driver import Visitor, chromium, serve

PANELS = ("Trade-offs", "Window", "Drivers", "Models", "Batches", "Monitor")

Times = Iterator[tuple[str, float]]


def _seconds(work: Callable[[], object]) -> float:
    """A refusal, such as "no window" on 20 rows, is an answer too."""

    def answer() -> None:
        with suppress(UserError):
            work()

    return timed(answer)[0]


def _python(workspace: Workspace, file: Path, inputs: int) -> Times:
    yield "import", _seconds(lambda: create_from_table(workspace, made_up.study("plant", inputs), read_file(file)))
    opened = open_study(workspace, "plant")
    seconds, predictor = timed(partial(fitted, opened))
    yield "train", seconds
    yield "predict every row", _seconds(partial(prediction_table, predictor, opened.rows))
    yield "explain", _seconds(partial(importance_table, predictor, predictor.responses))
    yield "front", _seconds(partial(find_front, predictor, made_up.AIM))
    yield "window", _seconds(partial(find_window, predictor, made_up.AIM))
    yield "check 100 batches", _seconds(partial(check, opened, predictor, made_up.batches(100, inputs, seed=1)))


def _command_line(workspace: Workspace, file: Path, inputs: int) -> Times:
    made_up.batches(1, inputs, seed=1).to_csv(one := file.with_name("one.csv"), index=False)
    made_up.batches(100, inputs, seed=1).to_csv(hundred := file.with_name("hundred.csv"), index=False)
    commands: dict[str, list[Any]] = {
        "predict one row (target 1.5)": ["predict", "plant", one],
        "predict every row (target 10)": ["predict", "plant", file],
        "explain": ["explain", "plant"],
        "pareto": ["pareto", "plant"],
        "window": ["window", "plant"],
        "suggest": ["suggest", "plant"],
        "check 100 batches": ["check", "plant", hundred],
        "import the same file again": ["import", "plant", file],
        "rows": ["rows", "plant"],
        "backup": ["backup", f"{workspace.path}.backup"],
    }
    for name, arguments in commands.items():
        command = [sys.executable, "-m", "fruitcore", "--workspace", workspace.path, *arguments]
        seconds, done = timed(partial(subprocess.run, command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE))
        if done.returncode not in (0, 2):
            raise RuntimeError(done.stderr)
        yield name, seconds


def _browser(workspace: Workspace, browser: Any) -> Times:
    with serve(workspace.path) as address:
        visitor = Visitor(browser, address)
        page_load(visitor, "study-plant")
        for panel in PANELS:
            yield panel, until_painted(visitor, partial(visitor.panel, panel))
        visitor.context.close()


def measure(folder: Path) -> Iterator[dict[str, object]]:
    table: dict[str, dict[str, object]] = {}
    with chromium() as browser:
        for rows, inputs in made_up.SIZES:
            made_up.batches(rows, inputs).to_csv(file := folder / "batches.csv", index=False)
            workspace = Workspace(folder / f"{rows}x{inputs}")
            ways = {
                "Python": _python(workspace, file, inputs),
                "Command line": _command_line(workspace, file, inputs),
                "Browser": _browser(workspace, browser),
            }
            for way, times in ways.items():
                for feature, seconds in times:
                    table.setdefault(f"{way}: {feature}", {})[f"{rows:,} × {inputs}"] = f"{seconds:.2f}"
                    print(f"{rows} × {inputs}, {way}: {feature} {seconds:.2f} s", file=sys.stderr)
    return ({"Seconds": feature} | times for feature, times in table.items())
