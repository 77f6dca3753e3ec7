"""Trying networks the papers' way: their measures, their explanations, their export, and adopting one."""

from collections.abc import Sequence
from dataclasses import asdict, replace

import numpy as np
import pandas as pd

from fruitcore.errors import UserError
from fruitcore.explain.descriptives import describe
from fruitcore.explain.formula import Formula
from fruitcore.explain.garson import garson_shares
from fruitcore.explain.network_shapley import network_values
from fruitcore.explain.shapley import representative, sampled_values
from fruitcore.models.metrics import ELEVEN, measure
from fruitcore.models.network import choosing
from fruitcore.models.network.choosing import Ranked
from fruitcore.models.network.design import Design
from fruitcore.models.network.trial import Examples, Trial
from fruitcore.models.recipes import recipe_of
from fruitcore.progress import Progress, silent
from fruitcore.study.digits import number, quantity
from fruitcore.study.points import batch_names
from fruitcore.study.study import Sensor, Study
from fruitcore.study.variable import Variable
from fruitcore.workflows.changes import save_study
from fruitcore.workflows.studies import OpenStudy
from fruitcore.workflows.training import choose_recipe, fitted

SEARCHES = {
    "sweep": "Hidden nodes, 2 to 25",
    "grid": "Trainers and activations",
    "bayesian": "Bayesian search of the size, 4 to 20",
    "topologies": "16 sizes and activations",
}
NOTHING_LEARNT = "This network predicts unseen batches no better than their average, so it has no shares. Try another."
# Beyond this many node values, all coalitions take seconds and sampling takes over.
_EXACT_WORK = 2.5e9


def outputs_of(study: Study, rows: pd.DataFrame) -> list[Variable]:
    """The responses that a network can learn, measured ones first."""
    known = [v for v in study.responses if not v.category and rows[v.name].count() >= 8 and rows[v.name].nunique() > 1]
    return sorted(known, key=lambda v: v.rule is not None)


def starting_design(study: Study, response: Variable) -> Design:
    recipe = recipe_of(study, response)
    return Design.of(recipe.options) if recipe.kind == "network" else Design()


def search(examples: Examples, base: Design, way: str, seeds: int = 3, progress: Progress = silent) -> list[Ranked]:
    """`way` is one of SEARCHES; what it does not vary stays as in `base`."""
    if way == "bayesian":
        return choosing.bayesian_sizes(examples, base, choosing.SEEDS[:seeds], progress=progress)
    designs = {"sweep": choosing.sweep, "grid": choosing.grid, "topologies": choosing.topologies}[way](base)
    return choosing.rank(examples, designs, progress)


def ranking_table(ranked: Sequence[Ranked]) -> pd.DataFrame:
    """A row for each design, with its R² on each part averaged over the outputs."""
    rows = []
    for place, entry in enumerate(ranked, start=1):
        r2 = metric_table(entry.trial).groupby("part", sort=False)["R²"].mean().add_prefix("r2_")
        wins = {} if entry.wins is None else {"best_for_seeds": entry.wins}
        rows.append({"rank": place, **asdict(entry.trial.design), "relative_error": entry.relative_error, **wins, **r2})
    return pd.DataFrame(rows)


def ranking_metrics(ranked: Sequence[Ranked]) -> pd.DataFrame:
    """Every measure of every design, output and part."""
    parts = [
        pd.DataFrame([{"rank": place, **asdict(entry.trial.design)}]).merge(metric_table(entry.trial), how="cross")
        for place, entry in enumerate(ranked, start=1)
    ]
    return pd.concat(parts, ignore_index=True)


def metric_table(trial: Trial) -> pd.DataFrame:
    rows = [
        {"response": response.name, "part": part, "n": found.n, **found.named(), "Lewis grade": found.lewis_grade}
        for k, response in enumerate(trial.examples.responses)
        for part, found in trial.metrics(k).items()
    ]
    return pd.DataFrame(rows)


def eleven_measures(trial: Trial, output: int) -> dict[str, dict[str, float]]:
    return {p.capitalize(): {name: m.named()[name] for name in ELEVEN} for p, m in trial.metrics(output).items()}


def headline(trial: Trial, output: int) -> str:
    response, test = trial.examples.responses[output], trial.metrics(output)["test"]
    if not test.n:
        return f"No test batch has {response.caption}. Try another split."
    return (
        f"On {test.n:,} test batch{'es' * (test.n > 1)} that it never saw, this {trial.shape} network misses "
        f"{response.caption} by {quantity(response, test.rmse)} (RMSE), with R² {number(test.r2, 0.01)}."
    )


def samples_of(trial: Trial, output: int, study: Study, rows: pd.DataFrame) -> pd.DataFrame:
    """batch, part, measured, predicted, residual."""
    samples = trial.samples(output)
    samples.insert(0, "batch", batch_names(study, rows).loc[samples.index])
    return samples.assign(residual=samples["measured"] - samples["predicted"])


def part_summaries(trial: Trial) -> pd.DataFrame:
    """The descriptive statistics of each numeric input and output, part by part."""
    examples = trial.examples
    variables, values = (*examples.study.inputs, *examples.responses), np.hstack([examples.points, examples.y])
    summaries = {
        part: describe({v.name: values[at, i] for i, v in enumerate(variables) if not v.category})
        for part, at in examples.parts.items()
    }
    return pd.concat(summaries, names=["part"]).reset_index("part")


def has_learnt(trial: Trial, output: int) -> bool:
    unseen = trial.samples(output).query("part != 'training'")
    return measure(unseen["measured"], unseen["predicted"]).r2 > 0.1


def share_table(trial: Trial) -> pd.DataFrame:
    """response, input, garson_percent, and importance: the mean absolute SHAP value in the response's unit.

    An output that the network has not learnt has no shares.
    """
    examples, weights = trial.examples, trial.network.weights
    if not (outputs := [(k, v) for k, v in enumerate(examples.responses) if has_learnt(trial, k)]):
        raise UserError(NOTHING_LEARNT)
    garson = garson_shares(weights.hidden[:, :-1], weights.output[:, :-1], examples.owners)
    importance = np.abs(_shap_values(trial)).mean(axis=0)
    rows = [
        (response.name, variable.name, garson[i, k], importance[i, k])
        for k, response in outputs
        for i, variable in enumerate(examples.study.inputs)
    ]
    return pd.DataFrame(rows, columns=["response", "input", "garson_percent", "importance"])


def _shap_values(trial: Trial) -> np.ndarray:
    examples = trial.examples
    shown, background = (representative(examples.x, count) for count in (150, 80))
    if 2 ** len(examples.study.inputs) * len(shown) * len(background) * trial.design.hidden <= _EXACT_WORK:
        return network_values(trial.network, examples.x[shown], examples.x[background], examples.owners)
    background = representative(examples.x, 30)
    return sampled_values(trial.predict, examples.points[shown], examples.points[background])


def in_use(study: Study, trial: Trial) -> bool:
    """Whether this design is the model of every one of its outputs."""
    recipes = [recipe_of(study, study[v.name]) for v in trial.examples.responses]
    measured = all(v.rule is None for v in trial.examples.responses)
    return measured and all(r.kind == "network" and Design.of(r.options) == trial.design for r in recipes)


def exported(opened: OpenStudy, trial: Trial, sensor: Sensor | None = None) -> tuple[Formula, str]:
    """The formula to write out, and what to know about it.

    Where the design is in use, that is the network behind the study's predictions, so that the two agree.
    """
    responses = trial.examples.responses
    caution = " It is an example: do not set a line by it." * (opened.source == "simulated")
    if in_use(opened.study.for_sensor(sensor) if sensor else opened.study, trial):
        predictor = fitted(opened, sensor=sensor)
        if formula := Formula.of_predictor(predictor, responses):
            errors = "; ".join(f"{v.caption} {quantity(v, predictor.reports[v.name].rmse_cv)}" for v in responses)
            return formula, f"The model in use, trained on {opened.source} rows.{caution} Held-out RMSE: {errors}."
    errors = "; ".join(f"{v.caption} {quantity(v, trial.metrics(k)['test'].rmse)}" for k, v in enumerate(responses))
    rows = len(trial.examples.parts["training"])
    return Formula.of_trial(trial), f"A trial, trained on {rows:,} {opened.source} rows.{caution} Test RMSE: {errors}."


def adopt(opened: OpenStudy, trial: Trial, progress: Progress = silent) -> OpenStudy:
    """Refits the design on all the batches: as one network if it has all the responses, else as one for each.

    An example stays as it is: only what is returned has the network.
    """
    study, recipe = opened.study, trial.design.recipe
    if not (names := {v.name for v in trial.examples.responses if v.rule is None}):
        raise UserError("A derived result has no model of its own. Adopt a network for the results that it comes from.")
    if len(names) > 1 and names == {v.name for v in study.responses if v.rule is None}:
        return choose_recipe(opened, recipe, progress=progress)
    study = study.but(variables=[v.but(recipe=recipe) if v.name in names else v for v in study.variables])
    fitted(chosen := replace(opened, study=study), progress)
    return chosen if opened.bundled else save_study(opened, study)
