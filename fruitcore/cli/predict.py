"""`fruitcore predict` and `fruitcore check`: a file's rows against the model."""

import argparse

import pandas as pd

from fruitcore.cli.common import Commands, note, predictor_for, progress
from fruitcore.cli.files import add_file_arguments, rows_from
from fruitcore.store.workspace import Workspace
from fruitcore.workflows.monitoring import check
from fruitcore.workflows.predicting import cautions, prediction_table
from fruitcore.workflows.studies import open_study


def register(commands: Commands) -> None:
    predict = commands.add_parser("predict", help="each response, with its 90%% interval, for a file's conditions")
    predict.set_defaults(run=_predict)
    checker = commands.add_parser("check", help="new batches against the window, the limits and the model")
    checker.set_defaults(run=_check)
    for parser in (predict, checker):
        parser.add_argument("study", metavar="STUDY")
        add_file_arguments(parser)
    checker.add_argument("--by-lot", action="store_true", help="print the pass/fail record per lot instead")


def _predict(args: argparse.Namespace, workspace: Workspace) -> pd.DataFrame:
    opened = open_study(workspace, args.study)
    rows, predictor = rows_from(args, opened.study), predictor_for(opened)
    table = prediction_table(predictor, rows)
    note(*cautions(predictor))
    return table


def _check(args: argparse.Namespace, workspace: Workspace) -> pd.DataFrame:
    opened = open_study(workspace, args.study)
    predictor, rows = predictor_for(opened), rows_from(args, opened.study)
    # A batch without an id goes by its place in the file.
    review, table = check(opened, predictor, rows.set_axis(range(1, len(rows) + 1)), progress)
    if not review.windows:
        note("No window is issued, so in_window is blank. Issue one with `fruitcore window STUDY --issue NAME`.")
    if unjudged := int(review.verdicts["as_predicted"].isna().sum()):
        note(
            f"as_predicted is blank for {unjudged:,} batches that have no results, or that no earlier model can judge."
        )
    return review.lot_record() if args.by_lot else table
