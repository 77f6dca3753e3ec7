"""`fruitcore train`."""

import argparse

import pandas as pd

from fruitcore.cli.common import Commands, note, predictor_for, progress
from fruitcore.errors import UserError, quoted
from fruitcore.models.recipes import KINDS
from fruitcore.store.workspace import Workspace
from fruitcore.study.variable import Recipe
from fruitcore.workflows.scorecards import accuracy, slips, stretch_words, training_table
from fruitcore.workflows.studies import open_study
from fruitcore.workflows.training import choose_recipe


def register(commands: Commands) -> None:
    parser = commands.add_parser("train", help="fit the models, and say how well each response is predicted")
    parser.add_argument("study", metavar="STUDY")
    parser.add_argument("--model", metavar="KIND", help=f"{', '.join(KINDS)}; the choice is kept")
    parser.add_argument("--response", metavar="R", help="choose the model of this response only")
    parser.set_defaults(run=_train)


def _train(args: argparse.Namespace, workspace: Workspace) -> pd.DataFrame:
    opened = open_study(workspace, args.study)
    if args.model:
        response = opened.study.find(args.response).name if args.response else None
        opened = choose_recipe(opened, Recipe(kind=args.model), response, progress)
        if opened.bundled:
            note("An example cannot be changed, so this choice of model is not kept.")
    elif args.response:
        raise UserError("--response says whose model to choose. Add --model KIND.")
    predictor = predictor_for(opened)
    note(*slips(opened.study, opened.rows), stretch_words(predictor))
    for name, report in predictor.reports.items():
        if report.confusion is not None:
            note(f"{quoted(name)}: {accuracy(report):.1%} of held-out batches get the right level.")
        if report.advice:
            note(f"{quoted(name)} is {report.verdict}. {report.advice}")
    return training_table(predictor)
