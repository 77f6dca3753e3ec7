"""`fruitcore network`: the network lab."""

import argparse
from dataclasses import asdict
from pathlib import Path

import pandas as pd

from fruitcore.cli.common import Commands, note, note_source, progress
from fruitcore.errors import UserError, quoted
from fruitcore.explain.workbook import network_workbook
from fruitcore.models.network.activations import ACTIVATIONS, OUTPUT_ACTIVATIONS
from fruitcore.models.network.choosing import SEEDS
from fruitcore.models.network.design import SCALINGS, TRAINERS, Design
from fruitcore.models.network.trial import SPLITS, examples_of, run_trial
from fruitcore.store.workspace import Workspace
from fruitcore.study.study import Sensor, Study
from fruitcore.workflows import network_lab
from fruitcore.workflows.sensing import sensor_of
from fruitcore.workflows.studies import open_study


def register(commands: Commands) -> None:
    parser = commands.add_parser("network", help="train, compare and export networks on a three-way split")
    parser.add_argument("study", metavar="STUDY")
    parser.add_argument(
        "--response", action="append", default=[], metavar="R", help="an output (default: all measured)"
    )
    parser.add_argument(
        "--sensor", type=int, nargs="?", const=1, metavar="N", help="work on the study's Nth soft sensor"
    )
    parser.add_argument("--hidden", type=int, metavar="N", help="hidden nodes")
    parser.add_argument("--trainer", choices=list(TRAINERS))
    parser.add_argument("--activation", choices=list(ACTIVATIONS))
    parser.add_argument("--output-activation", choices=OUTPUT_ACTIVATIONS)
    parser.add_argument("--scaling", choices=list(SCALINGS), help="write --scaling=-1..1 with its equals sign")
    parser.add_argument("--split", choices=list(SPLITS), default="70/15/15", help="training/test/validation")
    parser.add_argument("--seed", type=int, help="of the split and the starting weights")
    parser.add_argument("--search", choices=list(network_lab.SEARCHES), help="rank designs, and go on with the best")
    parser.add_argument(
        "--seeds", type=int, choices=range(1, len(SEEDS) + 1), default=3, metavar="N", help="Bayesian runs"
    )
    parser.add_argument(
        "--show", choices=("measures", "shares", "weights"), help="default: a search's ranking, or else the measures"
    )
    parser.add_argument("--excel", type=Path, metavar="FILE", help="write a workbook with live formulas")
    parser.add_argument("--adopt", action="store_true", help="make this design the study's model for these outputs")
    parser.set_defaults(run=_network)


def _network(args: argparse.Namespace, workspace: Workspace) -> pd.DataFrame:
    opened = open_study(workspace, args.study)
    note_source(opened)
    if args.excel and args.excel.exists():
        raise UserError(f"{quoted(args.excel)} exists already. Name a new file, or remove that one.")
    sensor = _sensor(opened.study, args)
    study = opened.study.for_sensor(sensor) if sensor else opened.study
    measured = [v.name for v in network_lab.outputs_of(study, opened.rows) if v.rule is None]
    names = [study.find(text).name for text in args.response] or measured
    start = asdict(network_lab.starting_design(study, study[names[0]]) if names else Design())
    design = Design(**start | {name: getattr(args, name) for name in start if getattr(args, name) is not None})
    examples = examples_of(study, opened.rows, names, args.split, args.seed or 0)
    ranked = network_lab.search(examples, design, args.search, args.seeds, progress) if args.search else []
    design = ranked[0].trial.design if ranked else design
    trial = run_trial(examples, design)
    if args.adopt:
        opened = network_lab.adopt(opened, trial, progress)
        note(f"{quoted(names)} now use {design.hidden} {design.activation} nodes, trained by {design.trainer}.")
        if opened.bundled:
            note("An example cannot be changed, so this holds for this command only.")
    if args.excel or args.show == "weights":
        formula, about = network_lab.exported(opened, trial, sensor)
        note(about)
        if args.excel:
            args.excel.write_bytes(network_workbook(formula, about))
        if args.show == "weights":
            return formula.table
    if args.show == "shares":
        return network_lab.share_table(trial)
    return network_lab.ranking_table(ranked) if ranked and not args.show else network_lab.metric_table(trial)


def _sensor(study: Study, args: argparse.Namespace) -> Sensor | None:
    if args.sensor is None:
        return None
    if args.adopt:
        raise UserError("A soft sensor's design is declared with the sensor. Leave out --adopt.")
    return sensor_of(study, args.sensor)
