"""`fruitcore rank`. It imports its work only when it runs, so that other commands start sooner."""

import argparse

import pandas as pd

from fruitcore.cli.common import Commands, add_aim_options, aimed, assignments, note, note_source
from fruitcore.errors import quoted
from fruitcore.store.workspace import Workspace
from fruitcore.workflows.studies import open_study


def register(commands: Commands) -> None:
    rank = commands.add_parser("rank", help="rank a study's candidates, such as varieties")
    rank.add_argument("study", metavar="STUDY")
    rank.add_argument("--weight", action="append", default=[], metavar="R=W", help="a goal's weight (default 1)")
    add_aim_options(rank, ("min", "max", "target", "limit"))
    rank.set_defaults(run=_rank)


def _rank(args: argparse.Namespace, workspace: Workspace) -> pd.DataFrame:
    from fruitcore.workflows.rankings import headline, ranking_of

    opened = open_study(workspace, args.study)
    weights = {name: w for name, w in assignments(opened.study, args.weight).items() if isinstance(w, float)}
    ranking = ranking_of(opened, aimed(opened.study, args).aim, weights)
    note_source(opened)
    note(headline(ranking))
    if ranking.unranked:
        note(f"Not ranked, for lack of a result for some goal: {quoted(ranking.unranked)}.")
    return ranking.table
