"""`fruitcore paper`. It imports its work only when it runs, so that other commands start sooner."""

import argparse

import pandas as pd

from fruitcore.cli.common import Commands, progress
from fruitcore.store.workspace import Workspace
from fruitcore.workflows.studies import open_study


def register(commands: Commands) -> None:
    paper = commands.add_parser("paper", help="an example's paper: each claim beside what we compute")
    paper.add_argument("study", metavar="STUDY")
    paper.set_defaults(run=_paper)


def _paper(args: argparse.Namespace, workspace: Workspace) -> pd.DataFrame:
    from fruitcore.papers.check import check_table
    from fruitcore.workflows.papers import example_checks, paper_of

    opened = open_study(workspace, args.study)
    return check_table([*paper_of(opened).printed_checks(), *example_checks(opened, progress)])
