"""`fruitcore window`, `windows` and `lookup`."""

import argparse

import pandas as pd

from fruitcore.cli.common import (
    Commands,
    add_aim_options,
    aimed,
    assignments,
    note,
    note_source,
    predictor_for,
    progress,
)
from fruitcore.errors import UserError, quoted
from fruitcore.optimise.window.fruit import Split
from fruitcore.optimise.window.record import window_table
from fruitcore.optimise.window.refusal import NoWindow
from fruitcore.optimise.window.search import find_window
from fruitcore.optimise.window.words import cautions, held_text, promise
from fruitcore.store.workspace import Workspace
from fruitcore.study.points import Conditions
from fruitcore.study.study import Study
from fruitcore.study.variable import folded
from fruitcore.workflows import issuing
from fruitcore.workflows.studies import open_study
from fruitcore.workflows.windows import draft, drafts_by_fruit, windows_by_fruit


def register(commands: Commands) -> None:
    parser = commands.add_parser("window", help="a box of settings in which batches meet every limit")
    parser.add_argument("study", metavar="STUDY")
    add_aim_options(parser, ["limit", "fix"])
    parser.add_argument("--near", action="append", default=[], metavar="COL=V", help="lie around this setting")
    parser.add_argument("--pass-rate", type=float, metavar="P", help="the share of batches that must pass (0.9)")
    parser.add_argument(
        "--by",
        action="append",
        default=[],
        metavar="COL[=N|=A..B..C]",
        help="a window for each level of this given, for each of N bands (3), or between these edges",
    )
    parser.add_argument("--issue", metavar="NAME", help="put it in force under this name")
    parser.add_argument("--reason", default="", metavar="TEXT", help="why it is issued")
    parser.add_argument("--keep-others", action="store_true", help="leave other windows for the same fruit in force")
    parser.set_defaults(run=_window)

    parser = commands.add_parser("windows", help="every kept window, newest first")
    parser.add_argument("study", metavar="STUDY")
    parser.add_argument("--name", metavar="TEXT", help="only those whose name contains this")
    parser.set_defaults(run=_windows)

    parser = commands.add_parser("lookup", help="the window in force for a lot that has arrived")
    parser.add_argument("study", metavar="STUDY")
    parser.add_argument("--fix", action="append", default=[], metavar="COL=V", help="the lot's value of a given")
    parser.set_defaults(run=_lookup)


def _window(args: argparse.Namespace, workspace: Workspace) -> pd.DataFrame:
    opened = open_study(workspace, args.study)
    aim, near, by = aimed(opened.study, args).aim, _values(opened.study, args.near), _splits(opened.study, args.by)
    if args.pass_rate is not None:
        if not 0 < args.pass_rate < 1:
            raise UserError(f"--pass-rate {args.pass_rate:g} is not between 0 and 1. For 95%, write 0.95.")
        aim = aim.but(pass_rate=args.pass_rate)
    if args.issue is not None and not args.issue.strip():
        raise UserError('--issue needs a name, such as "Spring drying".')
    if args.reason and not args.issue:
        note("--reason has no effect without --issue: this window is not kept.")
    if split := [name for name in assignments(opened.study, args.fix, bands=True) if name in by]:
        note(f"--fix has no effect on {quoted(split)}, since --by splits it.")
    if fixed := [
        v.name for v in opened.study.settings if v.name in near and isinstance(aim.fixed.get(v.name), float | str)
    ]:
        note(f"--near has no effect on {quoted(fixed)}, since it is fixed.")
        near = {name: value for name, value in near.items() if name not in fixed}
    predictor = predictor_for(opened)
    if by:
        table = windows_by_fruit(predictor, aim, by, near, progress)
        refused = [f"{row.title}: {row.found.message}" for row in table if isinstance(row.found, NoWindow)]
        if not (records := drafts_by_fruit(opened, table, args.issue or "")):
            raise UserError("\n".join(refused))
        note(*refused)
    else:
        if isinstance(found := find_window(predictor, aim, near), NoWindow):
            raise UserError(found.message)
        records = [draft(opened, found, args.issue or "")]
        note(promise(found))
        if moved := {name: found.setpoint[name] for name in near if found.setpoint[name] != near[name]}:
            note(f"To leave room inside the window, the setpoint backs off to {held_text(opened.study, moved)}.")
    note(*dict.fromkeys(text for record in records for text in cautions(record.window)))
    if args.issue:
        for old in issuing.would_supersede(issuing.issued_windows(opened), records, not args.keep_others):
            note(f"This supersedes {quoted(old.title)}.")
        records = issuing.issue(opened, predictor, records, args.reason, not args.keep_others)
    return window_table(records)


def _windows(args: argparse.Namespace, workspace: Workspace) -> pd.DataFrame:
    opened = open_study(workspace, args.study)
    note_source(opened)
    records = issuing.weighed_windows(opened, progress)
    return window_table(record for record in records if folded(args.name or "") in folded(record.name))


def _lookup(args: argparse.Namespace, workspace: Workspace) -> pd.DataFrame:
    opened = open_study(workspace, args.study)
    note_source(opened)
    lot = _values(opened.study, args.fix)
    if missing := [v.name for v in opened.study.givens if v.name not in lot]:
        raise UserError(f'The lot\'s {quoted(missing)} is not stated. Add --fix "{missing[0]}=V".')
    in_force = [record for record in issuing.weighed_windows(opened, progress) if record.status == "issued"]
    record = issuing.window_for(in_force, lot)
    note(f"{quoted(record.title)} covers it, and is {record.evidence.verdict}. {record.evidence.why}")
    return window_table([record])


def _values(study: Study, texts: list[str]) -> Conditions:
    return {name: value for name, value in assignments(study, texts).items() if not isinstance(value, tuple)}


def _splits(study: Study, texts: list[str]) -> dict[str, Split]:
    splits: dict[str, Split] = {}
    for text in texts:
        column, _, how = text.rpartition("=") if "=" in text else (text, "", "3")
        try:
            splits[study.find(column.strip()).name] = tuple(map(float, how.split(".."))) if ".." in how else int(how)
        except ValueError:
            raise UserError(f"{quoted(text)} is not a split. Write COL, COL=3 or COL=80..83..86.") from None
    return splits
