"""`fruitcore lab`. It imports its work only when it runs, so that other commands start sooner."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from fruitcore.cli.common import Commands, note
from fruitcore.cli.files import add_file_arguments, table_from
from fruitcore.errors import UserError, quoted
from fruitcore.store.workspace import Workspace
from fruitcore.study.lab import DRY_ENOUGH, REFERENCE_RATE
from fruitcore.tables.matching import find_column
from fruitcore.tables.table import Table
from fruitcore.workflows.lab.calculators import TITLES
from fruitcore.workflows.studies import open_study

if TYPE_CHECKING:
    from fruitcore.workflows.lab.sheet import Field, Results, Sheet


def register(commands: Commands) -> None:
    lab = commands.add_parser("lab", help="compute results from a lab's readings; stores nothing")
    calculations = lab.add_subparsers(required=True, metavar="CALCULATION", dest="calculation")
    parsers = {name: calculations.add_parser(name, help=title.lower()) for name, title in TITLES.items()}
    losses = parsers.pop("losses")
    losses.add_argument("study", metavar="STUDY")
    add_file_arguments(losses)
    losses.add_argument("cooked", type=Path, metavar="COOKED", help="the cooked samples; FILE holds the fresh ones")
    losses.add_argument("--cooked-sheet", metavar="NAME", help="the sheet of COOKED to read")
    losses.set_defaults(run=_losses)
    for parser in parsers.values():
        add_file_arguments(parser)
        parser.add_argument("--column", action="append", default=[], metavar="FIELD=HEADER", help="choose a column")
        parser.add_argument("--unit", action="append", default=[], metavar="FIELD=UNIT", help="if its header has none")
        parser.set_defaults(run=_calculate)
    drying = parsers["drying"]
    drying.add_argument("--initial-moisture", type=float, metavar="PCT", help="percent of the fresh weight")
    drying.add_argument("--dry-at", type=float, default=DRY_ENOUGH, metavar="KG_KG", help="water per dry matter")
    drying.add_argument("--tare", type=float, default=0, metavar="KG", help="the empty tray")
    drying.add_argument("--meter", type=Path, metavar="FILE", help="meter readings, if the log has none")
    parsers["viscosity"].add_argument("--rate", type=float, default=REFERENCE_RATE, help="shear rate to quote at, 1/s")


def _second_table(args: argparse.Namespace, file: Path, sheet: str | None = None) -> Table:
    return table_from(argparse.Namespace(**vars(args) | {"file": file, "sheet": sheet}))


def _by_field(texts: Sequence[str], fields: Sequence["Field"]) -> list[tuple[str, str]]:
    keys, pairs = [wanted.key for wanted in fields], [text.partition("=") for text in texts]
    if wrong := [text for text, (key, equals, _) in zip(texts, pairs, strict=True) if not equals or key not in keys]:
        raise UserError(f"{quoted(wrong)} names no field. Write FIELD=..., with one of {quoted(keys)}.")
    return [(key, value) for key, _, value in pairs]


def _sheet(args: argparse.Namespace, fields: Sequence["Field"]) -> "Sheet":
    from fruitcore.workflows.lab.sheet import Sheet

    table = table_from(args)
    columns: dict[str, list[str]] = {}
    for key, header in _by_field(args.column, fields):
        columns.setdefault(key, []).extend([find_column(table, header).name] if header else [])
    return Sheet(table, columns, dict(_by_field(args.unit, fields)))


def _calculate(args: argparse.Namespace, workspace: Workspace) -> pd.DataFrame:
    from fruitcore.workflows.lab import bench, drying, sensory
    from fruitcore.workflows.lab.sheet import Sheet

    match args.calculation:
        case "drying":
            log = _sheet(args, drying.FIELDS)
            meter = Sheet(_second_table(args, args.meter), units=log.units) if args.meter else None
            return _told(drying.drying_results(log, meter, args.initial_moisture, args.dry_at, args.tare))
        case "rehydration":
            return _told(bench.rehydration_results(_sheet(args, bench.REHYDRATION_FIELDS)))
        case "browning":
            return _told(bench.browning_results(_sheet(args, bench.BROWNING_FIELDS)))
        case "viscosity":
            return _told(bench.viscosity_results(_sheet(args, bench.VISCOSITY_FIELDS), args.rate))
    return _told(sensory.sensory_results(_sheet(args, sensory.FIELDS)))


def _losses(args: argparse.Namespace, workspace: Workspace) -> pd.DataFrame:
    from fruitcore.workflows.lab.losses import loss_results

    study = open_study(workspace, args.study).study
    return _told(loss_results(study, table_from(args), _second_table(args, args.cooked, args.cooked_sheet)))


def _told(results: "Results") -> pd.DataFrame:
    note(*results.notices)
    return results.table
