"""`fruitcore pareto`."""

import argparse

import pandas as pd

from fruitcore.cli.common import Commands, add_aim_options, aimed, note, predictor_for
from fruitcore.optimise.front import find_front
from fruitcore.store.workspace import Workspace
from fruitcore.workflows.fronts import notices
from fruitcore.workflows.studies import open_study


def register(commands: Commands) -> None:
    parser = commands.add_parser("pareto", help="the best trade-offs between the goals, a row a point")
    parser.add_argument("study", metavar="STUDY")
    add_aim_options(parser)
    parser.set_defaults(run=_pareto)


def _pareto(args: argparse.Namespace, workspace: Workspace) -> pd.DataFrame:
    opened = open_study(workspace, args.study)
    aim = aimed(opened.study, args).aim
    front = find_front(predictor_for(opened), aim)
    note(*notices(front))
    return front.table
