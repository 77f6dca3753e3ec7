"""`fruitcore suggest`."""

import argparse

import pandas as pd

from fruitcore.cli.common import Commands, add_aim_options, aimed, note, note_source, predictor_for
from fruitcore.optimise.runs.designs import DESIGNS
from fruitcore.store.workspace import Workspace
from fruitcore.workflows.issuing import model_behind, window_named
from fruitcore.workflows.runs import Sheet, confirming_sheet, first_sheet, suggested_sheet
from fruitcore.workflows.studies import open_study
from fruitcore.workflows.training import TooFewRows


def register(commands: Commands) -> None:
    parser = commands.add_parser("suggest", help="a run sheet: the batches to run next, in random order")
    parser.add_argument("study", metavar="STUDY")
    parser.add_argument("--runs", type=int, metavar="N", help="how many")
    add_aim_options(parser, ["limit", "fix"])
    kind = parser.add_mutually_exclusive_group()
    kind.add_argument("--design", choices=list(DESIGNS), help="a first design, which needs no model")
    kind.add_argument("--confirm", metavar="NAME", help="confirmation runs for this issued window")
    parser.set_defaults(run=_suggest)


def _suggest(args: argparse.Namespace, workspace: Workspace) -> pd.DataFrame:
    sheet = _sheet(args, workspace)
    note(sheet.purpose)
    return sheet.rows


def _sheet(args: argparse.Namespace, workspace: Workspace) -> Sheet:
    opened = open_study(workspace, args.study)
    aim = aimed(opened.study, args).aim
    if args.confirm:
        record = window_named(opened, args.confirm)
        note_source(opened)
        if args.runs is not None or args.limit or args.fix:
            note("--runs, --limit and --fix have no effect with --confirm: the window decides the runs.")
        return confirming_sheet(opened, model_behind(opened, record), record.window)
    if args.design:
        return first_sheet(opened, aim, args.design, args.runs)
    try:
        return suggested_sheet(opened, predictor_for(opened), aim, args.runs)
    except TooFewRows:
        return first_sheet(opened, aim, runs=args.runs)
