"""The papers' methods against certified values and against the stock libraries."""

import re
import time
import warnings
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.common import SHARED_DATA, print_table, timed
from fruitcore.explain.anova import anova
from fruitcore.explain.climbing import climb
from fruitcore.explain.desirability import Desire, merit
from fruitcore.explain.drivers import effects_of
from fruitcore.explain.network_shapley import network_values
from fruitcore.explain.surface import Surface, fit_surface
from fruitcore.models.network.design import Design
from fruitcore.models.network.estimator import NetworkRegressor
from fruitcore.models.network.training import train_on_all
from fruitcore.paths import dashboard_root
from fruitcore.study.study import Study
from fruitcore.study.toml import read_study
from fruitcore.study.variable import Variable

Row = dict[str, object]
NIST_ANOVA = ("SiRstv", "AtmWtAg", "SmLs01")
TYRE_DESIRES = (
    Desire("abrasion", "max", 120, 170),
    Desire("modulus", "max", 1000, 1300),
    Desire("elongation", 500, 400, 600),
    Desire("hardness", 67.5, 60, 75),
)
CHEMREACT = (84.095427, -4.457530, 0.932541, 0.577712, 0.125, -1.308555, -0.933442)


def certified_digits(name: str) -> float:
    """The fewest digits to which a sum of squares, mean square, F or R² meets NIST's."""
    text = (SHARED_DATA / "nist" / f"{name}.dat").read_text()
    certified = np.array(re.findall(r"\d\.\d{14}E[+-]\d\d", text), float)
    rows = pd.read_csv(SHARED_DATA / "nist" / f"{name}.csv")
    found = anova(rows.iloc[:, 1], rows.iloc[:, :1])
    between, within = found.table[["sum_of_squares", "mean_square", "f"]].to_numpy()
    ours = np.array([*between, *within[:2], found.r2, np.sqrt(within[1])])
    return float(-np.log10(max(np.abs(ours / certified - 1).max(), 1e-15)))


def _surface(file: str, settings: list[str], response: str, blocks: tuple[str, ...] = ()) -> Surface:
    roles = dict.fromkeys(settings, "setting") | {response: "response"} | dict.fromkeys(blocks, "block")
    study = Study(name="check", title="Check", variables=tuple(Variable(name=n, role=r) for n, r in roles.items()))
    return fit_surface(study, pd.read_csv(SHARED_DATA / "process" / file), response, settings)


def chemreact_surface() -> Surface:
    return _surface("chemreact_ccd.csv", ["Time", "Temp"], "Yield", ("Block",))


def tyre_optimum() -> tuple[np.ndarray, float]:
    settings = ["silica", "silane", "sulfur"]
    surfaces = {d.name: _surface("derringer_suich_tyre.csv", settings, d.name) for d in TYRE_DESIRES}

    def height(unit: np.ndarray) -> np.ndarray:
        return merit(TYRE_DESIRES, {name: s.predict(1.633 * (2 * unit - 1)) for name, s in surfaces.items()})

    best = climb(height, np.full((1, 3), 0.5))
    return 1.633 * (2 * best - 1), float(height(best))


def known_answers() -> Iterator[Row]:
    for name in NIST_ANOVA:
        yield {"Check": f"NIST {name}, digits", "Ours": f"{certified_digits(name):.1f}", "Target": "8 or more"}
    surface = chemreact_surface()
    assert surface.fit.lack_of_fit and surface.stationary
    miss = np.abs(surface.fit.coefficients - CHEMREACT).max()
    yield {"Check": "ChemReact coefficients, largest difference", "Ours": f"{miss:.1e}", "Target": "5e-07, as printed"}
    yield {"Check": "ChemReact lack of fit, p", "Ours": f"{surface.fit.lack_of_fit.p:.4f}", "Target": "0.6851"}
    point = ", ".join(f"{x:.5f}" for x in surface.stationary.point)
    yield {"Check": "ChemReact stationary point", "Ours": point, "Target": "86.86148, 176.67190"}
    best, score = tyre_optimum()
    ours = f"{score:.3f} at {', '.join(f'{x:.3f}' for x in best)}"
    yield {"Check": "Derringer and Suich's optimum", "Ours": ours, "Target": "0.583 at -0.053, 0.144, -0.872"}


def _tables() -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """Seven inputs each. The first 1,600 rows train, but for the wine, which has 1,599 in all."""
    random = np.random.default_rng(1)
    u = random.random((3600, 7))
    friedman = 10 * np.sin(np.pi * u[:, 0] * u[:, 1]) + 20 * (u[:, 2] - 0.5) ** 2 + 10 * u[:, 3] + 5 * u[:, 4]
    yield "Friedman 1, noise 1", u, friedman + random.normal(size=len(u))
    yield "Friedman 1, noise 0.25", u, friedman + 0.25 * random.normal(size=len(u))
    index = np.tanh(3 * u[:, 0] - 2 * u[:, 1]) + np.exp(-8 * (u[:, 2] - 0.5) ** 2) + u[:, 3:].mean(axis=1)
    yield "Saturating index, noise 0.1", u, index + 0.1 * random.normal(size=len(u))
    wine = random.permutation(pd.read_csv(SHARED_DATA / "quality" / "uci_wine_red.csv").to_numpy())
    yield "Red wine, 1,280 rows", wine[:, [1, 2, 4, 6, 8, 9, 10]], wine[:, -1]


def training_speed() -> Iterator[Row]:
    from sklearn.neural_network import MLPRegressor

    for name, x, y in _tables():
        x, y, n = (
            (x - x.mean(axis=0)) / x.std(axis=0),
            (y - y.mean()) / y.std(),
            min(1600, round(0.8 * len(y) / 10) * 10),
        )
        stock = partial(MLPRegressor, hidden_layer_sizes=(15,), activation="tanh", solver="lbfgs")
        makers: dict[str, Any] = {
            "ours": lambda seed: NetworkRegressor(hidden=15, seed=seed),
            "200": lambda seed, stock=stock: stock(random_state=seed),
            "2000": lambda seed, stock=stock: stock(random_state=seed, max_iter=2000),
        }
        found = {}
        for label, make in makers.items():
            runs = [timed(partial(make(seed).fit, x[:n], y[:n]), 2, time.process_time) for seed in range(5)]
            errors = [np.sqrt(np.mean((model.predict(x[n:]) - y[n:]) ** 2)) for _, model in runs]
            found[label] = np.array([np.mean([seconds for seconds, _ in runs]), np.mean(errors)])
        yield {
            "7-15-1 network": name,
            "Ours (ms)": 1000 * found["ours"][0],
            "Times faster (target 5)": found["200"][0] / found["ours"][0],
            "Test RMSE ratio (target 1.05)": found["ours"][1] / found["200"][1],
            "Times faster than max_iter=2000": found["2000"][0] / found["ours"][0],
            "RMSE ratio to it": found["ours"][1] / found["2000"][1],
        }


def shap_speed() -> Iterator[Row]:
    import shap

    folder = dashboard_root() / "data" / "jujube"
    study, rows = read_study((folder / "study.toml").read_text("utf-8")), pd.read_csv(folder / "rows.csv")
    x, y = rows[[v.name for v in study.inputs]].to_numpy(), rows[study.responses[0].name].to_numpy()
    background = x[np.random.default_rng(0).permutation(len(x))[:80]]
    others = (Design(15, activation="logsig"), Design(15, activation="poslin"), Design(15, output_activation="tansig"))
    for design in (*map(Design, (5, 8, 15, 25)), *others):
        network = train_on_all(design, x, y)

        def model(points: np.ndarray, network: Any = network) -> np.ndarray:
            return network.predict(points)[:, 0]

        ours, values = timed(partial(network_values, network, x, background), 2, time.process_time)
        kernel = shap.KernelExplainer(model, background)
        theirs, _ = timed(partial(kernel.shap_values, x, silent=True), 1, time.process_time)
        exact = shap.ExactExplainer(model, shap.maskers.Independent(background))(x[::6], silent=True).values
        yield {
            "SHAP, 144 rows, 80 background": f"13-{design.hidden}-1, {design.activation}, {design.output_activation}",
            "Ours (s)": ours,
            "KernelExplainer (s)": theirs,
            "Times faster (target 10)": theirs / ours,
            "Off exact, of the largest (target 1e-4)": np.abs(values[::6, :, 0] - exact).max() / np.abs(exact).max(),
        }


def drivers_speed() -> Iterator[Row]:
    """The study's own model, on a process whose smallest effect is a tenth of its largest."""
    from fruitcore.models.fitting import fit

    for count, inputs in ((144, 13), (2000, 30), (100_000, 30)):
        random = np.random.default_rng(0)
        rows = pd.DataFrame(random.uniform(-1.7, 1.7, (count, inputs))).add_prefix("x")
        y = rows @ np.linspace(1, 0.1, inputs) - rows["x0"] ** 2 + rows["x1"] * rows["x2"]
        variables = (*(Variable(name=name, role="setting") for name in rows), Variable(name="y", role="response"))
        study = Study(name="check", title="Check", variables=variables)
        predictor = fit(study, rows.assign(y=y + 0.2 * random.normal(size=count)))
        seconds, effects = timed(partial(effects_of, predictor, "y"), 2, time.process_time)
        plain = (rows - rows.mean()).abs().mean().to_numpy() * np.linspace(1, 0.1, inputs)
        yield {
            "Drivers": f"{count:,} rows, {inputs} inputs",
            "Model": predictor.reports["y"].model,
            "Seconds (target 2)": seconds,
            "Worst linear input, share off its true importance": np.abs(effects.importance / plain - 1)[3:].max(),
        }


if __name__ == "__main__":
    from threadpoolctl import threadpool_limits

    warnings.simplefilter("ignore")  # The stock network warns that it has not converged.
    with threadpool_limits(1):
        for table in (known_answers, training_speed, shap_speed, drivers_speed):
            print_table(table())
