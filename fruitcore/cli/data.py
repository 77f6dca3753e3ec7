"""The commands that bring batches in and list them: studies, read, create, import and rows."""

import argparse
from pathlib import Path

import pandas as pd

from fruitcore.cli.common import Commands, add_aim_options, aimed, note
from fruitcore.cli.files import add_file_arguments, table_from
from fruitcore.errors import UserError, quoted
from fruitcore.store.workspace import Workspace
from fruitcore.study.study import Study
from fruitcore.study.variable import Role
from fruitcore.tables.findings import in_words
from fruitcore.tables.matching import find_column
from fruitcore.tables.proposal import variable_for
from fruitcore.tables.understood import understand
from fruitcore.workflows.batches import batch_table
from fruitcore.workflows.import_plan import Options, Plan
from fruitcore.workflows.importing import check_matched, create_from_table, import_table, preview, receiving_study
from fruitcore.workflows.studies import list_studies, open_study

_ROLES: dict[Role, str] = {
    "setting": "an input that the plant chooses",
    "given": "an input that it cannot choose",
    "response": "a result",
    "id": "the batch id; a known id updates its batch",
    "lot": "batches that share it are validated together",
    "time": "when the batch was made",
    "block": "a nuisance such as the day, averaged out of predictions",
}


def register(commands: Commands) -> None:
    commands.add_parser("studies", help="list the studies").set_defaults(run=_studies)

    read = commands.add_parser("read", help="show a file's table as understood; stores nothing")
    add_file_arguments(read)
    read.set_defaults(run=_read)

    create = commands.add_parser("create", help="start a study from a file")
    create.add_argument("study", metavar="STUDY")
    add_file_arguments(create)
    for role, text in _ROLES.items():
        create.add_argument(f"--{role}", action="append", default=[], metavar="COL", help=text)
    create.add_argument("--category", action="append", default=[], metavar="COL", help="its numbers are only labels")
    create.add_argument("--title", help="the heading of the study's page")
    add_aim_options(create, ("min", "max", "target", "limit"))
    _add_skip(create)
    create.set_defaults(run=_create)

    add = commands.add_parser("import", help="add batches, or update them by id")
    add.add_argument("study", metavar="STUDY")
    add_file_arguments(add)
    _add_skip(add)
    add.add_argument("--map", action="append", default=[], metavar="HEADER=COL", help="match a header; remembered")
    add.add_argument("--ignore", action="append", default=[], metavar="HEADER", help="leave a header out; remembered")
    add.add_argument("--all-new", action="store_true", help="add rows without an id even if they equal stored ones")
    add.add_argument("--dry-run", action="store_true", help="print each row's outcome; stores nothing")
    add.add_argument("--rejected", type=Path, metavar="FILE", help="write the rejected rows to this CSV file")
    add.set_defaults(run=_import)

    rows = commands.add_parser("rows", help="a study's batches")
    rows.add_argument("study", metavar="STUDY")
    rows.add_argument("--all", action="store_true", help="also excluded batches, ignored columns and published rows")
    rows.set_defaults(run=lambda args, workspace: batch_table(open_study(workspace, args.study), args.all))


def _add_skip(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--skip-rejected", action="store_true", help="store the good rows of a file that has bad ones")


def _studies(args: argparse.Namespace, workspace: Workspace) -> pd.DataFrame:
    listed = [(study.name, study.title, study.rows, study.source) for study in list_studies(workspace)]
    return pd.DataFrame(listed, columns=["study", "title", "rows", "source"])


def _read(args: argparse.Namespace, workspace: Workspace) -> pd.DataFrame:
    understood = understand(table_from(args))
    note(*understood.notices, in_words(understood.problems))
    return understood.rows


def _create(args: argparse.Namespace, workspace: Workspace) -> None:
    table = table_from(args)
    roles: dict[str, Role] = {}
    for role in _ROLES:
        for text in getattr(args, role):
            header = find_column(table, text).name
            if roles.setdefault(header, role) != role:
                raise UserError(f"{quoted(header)} is given as both {roles[header]} and {role}. Give it one role.")
    labels = {find_column(table, text).name for text in args.category}
    variables = [
        variable_for(table, name, roles[name], name in labels or None) for name in table.names if name in roles
    ]
    ignored = [name for name in table.names if name not in roles]
    declared = {"name": args.study, "title": args.title or args.study, "variables": variables, "ignored": ignored}
    study = aimed(Study.checked(declared), args)
    imported = create_from_table(workspace, study, table, Options(skip_rejected=args.skip_rejected))
    _report(imported.plan, f"Created {quoted(imported.name)}")


def _import(args: argparse.Namespace, workspace: Workspace) -> pd.DataFrame | None:
    opened, table = open_study(workspace, args.study), table_from(args)
    chosen: dict[str, str | None] = {find_column(table, text).name: None for text in args.ignore}
    for text in args.map:
        header, equals, name = text.rpartition("=")
        if not equals:
            raise UserError(f'{quoted(text)} does not say what to match. Write --map "HEADER=COL".')
        chosen[find_column(table, header).name] = receiving_study(opened).find(name).name
    options = Options(chosen, args.skip_rejected, args.all_new)
    if args.rejected or args.dry_run:
        plan = preview(opened, table, options)
        check_matched(plan.matching)
        if args.rejected:
            if args.rejected.resolve() == args.file.resolve():
                raise UserError("--rejected names the file that is being imported. Choose another.")
            args.rejected.write_bytes(plan.rejected_csv())
        if args.dry_run:
            _report(plan, "Nothing was stored. It would be")
            return pd.DataFrame({"row": table.lines, "outcome": plan.outcomes.astype("str")})
    imported = import_table(opened, table, options)
    if opened.bundled:
        note(
            f"{quoted(opened.study.name)} is an example, so your batches go to your own copy, {quoted(imported.name)}."
        )
    _report(imported.plan, quoted(imported.name))
    return None


def _report(plan: Plan, start: str) -> None:
    doubts = in_words(plan.doubts)
    note(*plan.notices, doubts and f"Kept, but worth a second look:\n{doubts}", in_words(plan.problems))
    note(f"{start}: {plan.summary}.")
