"""Checking a paper's claims, and running its methods again on the example's simulated rows."""

from dataclasses import replace

import pandas as pd

from fruitcore.models.fitting import fit
from fruitcore.models.network.choosing import bayesian_sizes, grid, rank, topologies
from fruitcore.models.network.design import Design
from fruitcore.models.network.trial import Trial, examples_of
from fruitcore.models.predictor import Predictor
from fruitcore.optimise.front import Front, find_front
from fruitcore.optimise.search import Search
from fruitcore.papers.catalogue import Paper, paper_named
from fruitcore.papers.check import Check
from fruitcore.papers.jujube.checks import chosen_networks
from fruitcore.papers.printed import printed
from fruitcore.progress import Progress, part_of, silent
from fruitcore.study.aim import Aim, Goal
from fruitcore.workflows.studies import OpenStudy
from fruitcore.workflows.surfaces import optimal_ranges
from fruitcore.workflows.training import fitted

TABLE1 = Search(population=90, crossover=0.9, mutation=0.1, operators="intermediate", sample=0, points=27)
"""The blueberry paper's: 30 x 3 settings in the population, and 30% of that on the front."""
GENERATIONS = {126: "126, as the paper ran", 1500: "1,500, the limit in Table 1"}
_TOPOLOGY = ["activation", "hidden", "output_activation"]
_DESIGN = ["trainer", *_TOPOLOGY]


def paper_of(opened: OpenStudy) -> Paper:
    return paper_named(opened.study.paper if opened.bundled else None)


def example_checks(opened: OpenStudy, progress: Progress = silent) -> list[Check]:
    return paper_of(opened).example_checks(fitted(opened, progress), opened.rows)


def table1_front(predictor: Predictor, generations: int, progress: Progress = silent) -> Front:
    """The blueberry paper's search: its four goals, with no limits on the results."""
    return find_front(
        predictor, Aim(goals=predictor.study.aim.goals), replace(TABLE1, generations=generations), progress
    )


def topologies_rerun(opened: OpenStudy, progress: Progress = silent) -> pd.DataFrame:
    """The blueberry paper's Table 2, a row for each group and response, beside our figures on the test part."""
    names = [v.name for v in opened.study.responses]
    examples = examples_of(opened.study, opened.rows, names, "70/15/15")
    stated = printed("blueberry", "table2_topologies").set_index(_TOPOLOGY)
    rows = []
    for place, entry in enumerate(rank(examples, topologies(Design(trainer="trainlm", scaling="-1..1")), progress), 1):
        topology = {option: getattr(entry.trial.design, option) for option in _TOPOLOGY}
        group = stated.loc[tuple(topology.values())]
        for output, name in enumerate(names):
            ours = entry.trial.metrics(output)["test"]
            rows.append(
                {"group": int(group["group"]), **topology, "our_rank": place, "response": name}
                | {"printed_adjusted_r2": group[f"{name} adjusted_r2"], "printed_rmse": group[f"{name} rmse"]}
                | {"our_adjusted_r2": ours.adjusted_r2, "our_rmse": ours.rmse}
            )
    return pd.DataFrame(rows).sort_values("group", kind="stable", ignore_index=True)


def jujube_designs() -> dict[str, Design]:
    designs = chosen_networks()[_DESIGN].to_dict("index")
    return {name: Design.of(options | {"scaling": "-1..1"}) for name, options in designs.items()}


def networks_rerun(opened: OpenStudy, progress: Progress = silent) -> pd.DataFrame:
    """The jujube paper's four networks, validated exactly as the default model is. The ratio gets its own, as there."""
    study = opened.study
    for name, design in jujube_designs().items():
        study = study.with_variable(name, rule=None, recipe=design.recipe)
    models = {"network": fit(study, opened.rows, progress), "default": fitted(opened)}
    table = chosen_networks()[[*_DESIGN, "r2", "rmse"]].rename(columns={"r2": "printed_r2", "rmse": "printed_rmse"})
    for kind, model in models.items():
        reports = [model.reports[name] for name in table.index]
        table[f"{kind}_r2"], table[f"{kind}_rmse"] = [r.r2_cv for r in reports], [r.rmse_cv for r in reports]
    return table.reset_index()


def chosen_again(opened: OpenStudy, response: str, progress: Progress = silent) -> Trial:
    """The jujube paper's way: every trainer and pair of activations, then a Bayesian search of the size."""
    examples = examples_of(opened.study, opened.rows, [response], "70/15/15")
    best = rank(examples, grid(jujube_designs()[response]), part_of(progress, 0, 0.6))[0].trial.design
    return bayesian_sizes(examples, best, progress=part_of(progress, 0.6, 1))[0].trial


def ranges_beside_printed(opened: OpenStudy, progress: Progress = silent) -> tuple[pd.DataFrame, list[str]]:
    """Our ranges for each response's top four inputs and the jujube paper's, a row for an input that either names."""
    goals: dict[str, Goal] = {**opened.study.aim.goals, "sugar_acid_ratio": "max"}
    ours, notices = optimal_ranges(fitted(opened), opened.rows, goals, progress=progress)
    ours = ours[["response", "input", "low_alone", "high_alone", "low", "high", "predicted"]]
    stated = printed("jujube", "optimal_ranges").rename(
        columns=lambda c: c if c in ("response", "input") else f"printed_{c}"
    )
    table = stated.merge(ours, how="outer").join(chosen_networks()["peak"].rename("printed_peak"), on="response")
    places = table["response"].map(list(goals).index)
    table = table.assign(place=places).sort_values(["place", "printed_rank"], ignore_index=True).drop(columns="place")
    return table.assign(unit=[opened.study[name].unit for name in table["input"]]), notices
