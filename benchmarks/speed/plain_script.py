"""Upload to window on 200 rows, against the script that the same libraries would give."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import shap
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.core.problem import Problem
from pymoo.optimize import minimize
from sklearn.compose import TransformedTargetRegressor
from sklearn.model_selection import cross_val_predict
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.common import timed
from benchmarks.speed import made_up
from fruitcore.models.predictor import Predictor
from fruitcore.optimise.front import find_front
from fruitcore.optimise.window.search import find_window
from fruitcore.store.workspace import Workspace
from fruitcore.tables.read import read_file
from fruitcore.workflows.explaining import importance_table
from fruitcore.workflows.importing import create_from_table
from fruitcore.workflows.studies import open_study
from fruitcore.workflows.training import fitted

ROWS = 200
ROUNDS = 5


class _Goals(Problem):
    def __init__(self, model: Any, inputs: int) -> None:
        super().__init__(n_var=inputs, n_obj=2, n_ieq_constr=2, xl=0, xu=100)
        self.model = model

    def _evaluate(self, x: np.ndarray, out: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        results = dict(zip(made_up.RESPONSES, self.model.predict(x).T, strict=True))
        out["F"] = np.column_stack([results["energy"], -results["vitamin"]])
        out["G"] = np.column_stack([limit.excess(results[name]) for name, limit in made_up.AIM.limits.items()])


def _plain(file: Path, inputs: int) -> Any:
    """One network for all responses, which is the quickest way to write and to run it."""
    x, y = np.hsplit(pd.read_csv(file).to_numpy(), [inputs])
    network = make_pipeline(StandardScaler(), MLPRegressor(max_iter=2000, random_state=0))
    model = TransformedTargetRegressor(network, transformer=StandardScaler())
    cross_val_predict(model, x, y, cv=5)
    model.fit(x, y)
    shap.KernelExplainer(model.predict, x[:50]).shap_values(x, silent=True)
    front = minimize(_Goals(model, inputs), NSGA2(90), ("n_gen", 126), seed=1).X
    front.min(axis=0), front.max(axis=0)
    return model


def _ours(file: Path, inputs: int, workspace: Workspace) -> Predictor:
    name = f"plant {inputs}"
    create_from_table(workspace, made_up.study(name, inputs), read_file(file))
    predictor = fitted(open_study(workspace, name))
    importance_table(predictor, predictor.responses)
    front = find_front(predictor, made_up.AIM)
    find_window(predictor, made_up.AIM, front.conditions(front.balanced))
    return predictor


def measure(folder: Path) -> Iterator[dict[str, object]]:
    """The two sides take turns. Each round has a workspace of its own, so that none finds an earlier one's fit."""
    workspaces = [Workspace(folder / f"round {turn}") for turn in range(ROUNDS)]
    for seed, inputs in enumerate((4, 3, 5, 8)):
        made_up.batches(ROWS, inputs, seed).to_csv(file := folder / f"{inputs}.csv", index=False)
        rounds = []
        for workspace in workspaces:
            plain_seconds, model = timed(partial(_plain, file, inputs))
            seconds, predictor = timed(partial(_ours, file, inputs, workspace))
            rounds.append((plain_seconds, seconds))
        plain_seconds, seconds = map(float, np.median(rounds, axis=0))
        x, y = np.hsplit(made_up.batches(2000, inputs, seed).to_numpy(), [inputs])
        ours = np.column_stack([predictor.predict(x)[name] for name in made_up.RESPONSES])
        errors = [np.sqrt(np.mean((predicted - y) ** 2, axis=0)) for predicted in (ours, model.predict(x))]
        # The first table only pays for both sides' imports, and creates the workspaces.
        if seed:
            yield {
                "Inputs": inputs,
                "Plain script (s)": plain_seconds,
                "Fruitcore (s)": seconds,
                "Times faster (target 2)": plain_seconds / seconds,
                "Held-out RMSE ratio (target under 1)": float(np.mean(errors[0] / errors[1])),
            }
