"""Ten people at one dashboard on loopback: `python -m benchmarks.sessions [MINUTES]`. Needs Linux."""

import random
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from benchmarks.common import print_table
from benchmarks.speed.stopwatch import slider_move
from fruitcore.workflows.examples import example_folders
from tests.browser.driver import Visitor, chromium, serve

PEOPLE = 10
THINKING_SECONDS = (2, 8)
VISITED = ("Trade-offs", "Window", "Drivers", "Models", "Batches")


def _person(address: str, number: int, end: float) -> list[float]:
    """Mostly moves a slider, sometimes looks at another panel. Fails on a crash, or if a control moves by itself."""
    chance, moves = random.Random(number), list[float]()
    time.sleep(3 * number)
    with chromium() as browser:
        visitor = Visitor(browser, address).open(f"study-{list(example_folders())[number % 4]}")
        slider = visitor.page.get_by_role("slider").first
        visitor.nudge("", "ArrowLeft", times=number + 1)
        while time.monotonic() < end:
            mine = slider.input_value()
            time.sleep(chance.uniform(*THINKING_SECONDS))
            if chance.random() < 0.1:
                visitor.panel(chance.choice([panel for panel in visitor.panels if panel in VISITED]))
                visitor.panel("Predict")
            if slider.input_value() != mine:
                raise RuntimeError(f"Person {number}'s slider moved from {mine} to {slider.input_value()}.")
            moves.append(slider_move(visitor, len(moves)))
    return moves


def _megabytes(port: str) -> int:
    for process in Path("/proc/self/task").glob("*/children"):
        for child in process.read_text().split():
            if f"--server.port={port}" in Path(f"/proc/{child}/cmdline").read_text():
                return int(Path(f"/proc/{child}/statm").read_text().split()[1]) * 4096 // 10**6
    raise RuntimeError("The server has stopped.")


def main(minutes: int) -> None:
    with tempfile.TemporaryDirectory() as folder, serve(Path(folder) / "workspace") as address:
        end, memory = time.monotonic() + 60 * minutes, []
        with ThreadPoolExecutor(PEOPLE) as pool:
            people = [pool.submit(_person, address, number, end) for number in range(PEOPLE)]
            for _ in range(minutes):
                time.sleep(60)
                memory.append(_megabytes(address.rpartition(":")[2]))
        moves = np.concatenate([person.result() for person in people])
        errors = (Path(folder) / "workspace.log").read_text().count("Traceback")
    row = {"Slider moves": len(moves), "Median (s)": np.median(moves), "p95 (s, target 1)": np.quantile(moves, 0.95)}
    print_table([row | {"Errors": errors, "Server memory each minute (MB)": ", ".join(map(str, memory))}])


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 10)
