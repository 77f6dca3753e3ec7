"""`fruitcore describe` and `anova`: what the batches say with no model."""

import argparse

import pandas as pd

from fruitcore.cli.common import Commands, note, note_source
from fruitcore.explain.correlation import pearson
from fruitcore.explain.descriptives import describe
from fruitcore.explain.letters import TESTS
from fruitcore.store.workspace import Workspace
from fruitcore.workflows.comparing import compare
from fruitcore.workflows.screening import correlation_table, numeric_variables, outlier_table
from fruitcore.workflows.studies import open_study


def register(commands: Commands) -> None:
    parser = commands.add_parser("describe", help="each numeric column's summary, shape and normality")
    parser.add_argument("study", metavar="STUDY")
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument("--correlations", action="store_true", help="instead, the Pearson matrix")
    instead.add_argument(
        "--outliers",
        type=float,
        nargs="?",
        const=1.5,
        metavar="K",
        help="instead, the values over K interquartile ranges beyond the quartiles (default 1.5)",
    )
    parser.set_defaults(run=_describe)

    parser = commands.add_parser("anova", help="whether groups of batches differ, and which")
    parser.add_argument("study", metavar="STUDY")
    parser.add_argument("response", metavar="R")
    parser.add_argument("--by", action="append", required=True, metavar="COL", help="a factor")
    parser.add_argument("--no-interactions", action="store_true", help="leave out the pairs of factors")
    parser.add_argument("--letters", choices=list(TESTS), help="instead, each factor's means with their letters")
    parser.add_argument("--alpha", type=float, default=0.05, metavar="P", help="for the letters (default 0.05)")
    parser.set_defaults(run=_anova)


def _describe(args: argparse.Namespace, workspace: Workspace) -> pd.DataFrame:
    opened = open_study(workspace, args.study)
    note_source(opened)
    if args.outliers is not None:
        return outlier_table(opened.study, opened.rows, args.outliers)
    columns = opened.rows[[v.name for v in numeric_variables(opened.study)]]
    return correlation_table(pearson(columns)) if args.correlations else describe(columns)


def _anova(args: argparse.Namespace, workspace: Workspace) -> pd.DataFrame:
    opened = open_study(workspace, args.study)
    note_source(opened)
    study = opened.study
    by = list(dict.fromkeys(study.find(text).name for text in args.by))
    found = compare(study, opened.rows, study.find(args.response).name, by, interactions=not args.no_interactions)
    if found.by_lot:
        note("A lot counts once in each group, by its average.")
    if not args.letters:
        return found.anova.table
    letters = {factor: found.letters(factor, args.letters, args.alpha) for factor in by}
    return pd.concat(letters, names=["factor"]).reset_index("factor")
