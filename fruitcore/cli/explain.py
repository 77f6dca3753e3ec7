"""`fruitcore explain`, `surface` and `desirability`: what the fitted models say."""

import argparse
import re

import pandas as pd

from fruitcore.cli.common import Commands, add_aim_options, aimed, note, predictor_for, progress
from fruitcore.errors import UserError, quoted
from fruitcore.explain.desirability import Desire
from fruitcore.store.workspace import Workspace
from fruitcore.study.study import Study
from fruitcore.workflows import explaining, surfaces
from fruitcore.workflows.desirability import choice_table, most_desirable, proposed_desires
from fruitcore.workflows.studies import open_study


def register(commands: Commands) -> None:
    parser = commands.add_parser("explain", help="how much each input moves each response (mean |SHAP|)")
    parser.add_argument("study", metavar="STUDY")
    parser.add_argument("--response", action="append", default=[], metavar="R", help="only this response")
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument("--pairs", action="store_true", help="instead, what pairs of inputs do together")
    instead.add_argument("--batch", metavar="ID", help="instead, each input's effect on this batch")
    parser.set_defaults(run=_explain)

    parser = commands.add_parser("surface", help="the ranges of the top inputs that keep each goal near its best")
    parser.add_argument("study", metavar="STUDY")
    add_aim_options(parser, ("min", "max", "target"))
    parser.add_argument("--input", action="append", default=[], metavar="COL", help="default: the top four by SHAP")
    parser.add_argument("--within", type=float, default=0.1, metavar="SHARE", help="of best to worst (default 0.1)")
    parser.add_argument("--fit", metavar="R", help="instead, R's coefficients, stationary point and lack of fit")
    parser.set_defaults(run=_surface)

    parser = commands.add_parser("desirability", help="the one point that serves all goals best")
    parser.add_argument("study", metavar="STUDY")
    add_aim_options(parser)
    parser.add_argument(
        "--ramp",
        action="append",
        default=[],
        metavar="R=LOW..HIGH[:IMPORTANCE[:SHAPE]]",
        help="where a goal's score runs between 0 and 1 (default: its limits, else what the batches reach)",
    )
    parser.set_defaults(run=_desirability)


def _explain(args: argparse.Namespace, workspace: Workspace) -> pd.DataFrame:
    opened = open_study(workspace, args.study)
    predictor = predictor_for(opened)
    responses, notices = explaining.explainable(predictor, args.response)
    note(*notices, *explaining.entanglements(predictor.study, predictor.points))
    if args.batch is not None:
        return explaining.batch_table(
            predictor, responses, explaining.find_batch(opened.study, opened.rows, args.batch)
        )
    if args.pairs:
        return explaining.pair_table(predictor, responses)
    return explaining.importance_table(predictor, responses, progress)


def _surface(args: argparse.Namespace, workspace: Workspace) -> pd.DataFrame:
    opened = open_study(workspace, args.study)
    study = aimed(opened.study, args)
    names, predictor = [study.find(text).name for text in args.input], predictor_for(opened)
    if args.fit:
        surface = surfaces.surface_of(predictor, opened.rows, study.find(args.fit).name, names)
        table, notices = surfaces.coefficient_table(surface), surfaces.cautions(surface)
    else:
        table, notices = surfaces.optimal_ranges(predictor, opened.rows, study.aim.goals, args.within, names, progress)
    if table.empty:
        raise UserError(" ".join(notices))
    note(*notices)
    return table


def _desirability(args: argparse.Namespace, workspace: Workspace) -> pd.DataFrame:
    opened = open_study(workspace, args.study)
    study = aimed(opened.study, args)
    ramps = {desire.name: desire for desire in (_ramp(study, text) for text in args.ramp)}
    predictor = predictor_for(opened)
    desires = [ramps.get(desire.name, desire) for desire in proposed_desires(predictor, study.aim)]
    for name in study.aim.goals:
        used = next((f"scored from {d.low:g} to {d.high:g}" for d in desires if d.name == name), None)
        note(f"{quoted(name)} is {used or 'left out: the model cannot predict it'}.")
    return choice_table(most_desirable(predictor, study.aim, desires))


def _ramp(study: Study, text: str) -> Desire:
    number = r"\s*([-+]?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?)\s*"
    if not (parts := re.fullmatch(rf"(.+)={number}\.\.{number}(?::{number})?(?::{number})?", text)):
        raise UserError(f"{quoted(text)} is not a ramp. Write it as R=LOW..HIGH, such as Yield=70..90.")
    name = study.find(parts[1].strip()).name
    if name not in study.aim.goals:
        raise UserError(f"{quoted(name)} has a ramp but no goal. Add --min, --max or --target for it.")
    low, high, importance, shape = map(float, parts.groups("1")[1:])
    return Desire(name, study.aim.goals[name], low, high, shape, importance)
