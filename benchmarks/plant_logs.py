"""`auto` on simulated logs with what plants bring and experiments do not. `python -m benchmarks.plant_logs`"""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.random import Generator, default_rng

from benchmarks.accuracy import RIVALS, rival_predictions
from benchmarks.common import print_table
from benchmarks.real_tables import case_of
from fruitcore.models.fitting import fit
from fruitcore.study.points import to_points
from fruitcore.study.variable import Variable

Log = Callable[[int, Generator], pd.DataFrame]
"""Inputs, `y`, and perhaps the date `made`."""
SEEDS = range(1000, 1010)


def _settings(count: int, random: Generator, inputs: int = 3) -> pd.DataFrame:
    return pd.DataFrame(random.uniform(-1, 1, (count, inputs))).add_prefix("x")


def _measured(rows: pd.DataFrame, random: Generator, more: np.ndarray | pd.Series | float = 0) -> pd.DataFrame:
    return rows.assign(y=50 + 4 * rows.x0 - 2 * rows.x1**2 + more + random.normal(0, 0.3, len(rows)))


def upsets(count: int, random: Generator) -> pd.DataFrame:
    """One batch in 25 goes wrong."""
    return _measured(_settings(count, random), random, (random.random(count) < 0.04) * random.normal(0, 6, count))


def slipped_input(count: int, random: Generator) -> pd.DataFrame:
    """One temperature lost its decimal point."""
    rows = _measured(_settings(count, random), random)
    return rows.assign(x0=(60 + 10 * rows.x0) * np.where(np.arange(count) == 7, 10, 1))


def batch_size(count: int, random: Generator) -> pd.DataFrame:
    """The result is proportional to a long-tailed input."""
    rows = _settings(count, random).assign(mass=random.lognormal(size=count))
    return _measured(rows, random, 3 * rows.mass)


def weighed_in_and_out(count: int, random: Generator) -> pd.DataFrame:
    """The result follows the small gap between two inputs."""
    before, loss = random.uniform(80, 120, count), random.normal(5, 0.4, count)
    return _measured(_settings(count, random).assign(before=before, after=before - loss), random, 6 * loss)


def many_columns(count: int, random: Generator) -> pd.DataFrame:
    """Two of forty inputs matter."""
    return _measured(_settings(count, random, 40), random)


def logged_runs(count: int, random: Generator) -> pd.DataFrame:
    """Four batches of each run, with the settings as they were read off."""
    run = np.arange(count) // 4
    rows = _settings(count, random).iloc[run].reset_index(drop=True) + random.normal(0, 0.008, (count, 3))
    return _measured(rows, random, random.normal(0, 1, count)[run])


def deliveries(count: int, random: Generator, shared: float = 1) -> pd.DataFrame:
    """Eight batches of each delivery, whose Brix is measured once."""
    brix, effect = random.normal(size=(2, count))[:, np.arange(count) // 8]
    return _measured(_settings(count, random, 2).assign(brix=brix), random, brix + shared * effect)


def season(count: int, random: Generator) -> pd.DataFrame:
    """The air and the dryer's state both wander, each on its own."""
    air, state = (np.convolve(random.normal(0, 20**-0.5, count + 19), np.ones(20), "valid") for _ in range(2))
    rows = _settings(count, random, 2).assign(air=air, made=pd.date_range("2026-01-01", periods=count))
    return _measured(rows, random, state)


def trial(log: Log, count: int, seed: int, *, rivals: bool = False) -> dict[str, float]:
    """Fitted with no lot declared, and judged on 4,000 later batches."""
    rows, later = log(count, default_rng(seed)), log(4008, default_rng([seed, 1]))[8:]
    inputs = list(rows.columns.difference(["y", "made"]))
    study = case_of("log", rows, inputs, ["y"]).study
    study = study.but(variables=[*study.variables, *(Variable(name=c, role="time") for c in rows if c == "made")])
    predictor, points = fit(study, rows), to_points(study, later)
    low, high = predictor.interval(points)["y"]
    predicted = {"auto": predictor.predict(points)["y"]}
    predicted |= rival_predictions(rows[inputs].to_numpy(), rows.y.to_numpy(), points, seed) if rivals else {}
    errors = {name: float(np.sqrt(np.mean((each - later.y) ** 2))) for name, each in predicted.items()}
    return errors | {"reported": predictor.reports["y"].rmse_cv, "covered": later.y.between(low, high).mean()}


def summary(log: Log, count: int) -> dict[str, object]:
    trials = pd.DataFrame([trial(log, count, seed, rivals=True) for seed in SEEDS])
    rms = np.sqrt((trials**2).mean())
    return {
        **{"Log": str(log.__doc__).rstrip("."), "Rows": count, "auto": rms["auto"], "Best rival": rms[[*RIVALS]].min()},
        **{"Reported / found": rms["reported"] / rms["auto"], "Covered": f"{trials['covered'].mean():.0%}"},
    }


if __name__ == "__main__":
    logs = [upsets, slipped_input, batch_size, weighed_in_and_out, many_columns, logged_runs, deliveries, season]
    print_table(summary(log, count) for log in logs for count in (60, 300))
