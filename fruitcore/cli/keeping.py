"""The commands that look after what is stored: the log, corrections, whole studies and backups."""

import argparse
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from fruitcore.cli.common import Commands, note
from fruitcore.errors import UserError, quoted
from fruitcore.store.backup import back_up
from fruitcore.store.workspace import Workspace
from fruitcore.workflows import corrections, history, keeping
from fruitcore.workflows.batches import key_of
from fruitcore.workflows.changes import renamed, save_study
from fruitcore.workflows.studies import open_study


def register(commands: Commands) -> None:
    def add(name: str, run: Callable[..., object], text: str, *arguments: str) -> argparse.ArgumentParser:
        parser = commands.add_parser(name, help=text)
        for argument in arguments:
            parser.add_argument(
                argument.lower(), metavar=argument, type={"FILE": Path, "ENTRY": int}.get(argument, str)
            )
        parser.set_defaults(run=run)
        return parser

    add("log", _log, "what changed in a study, and when", "STUDY")
    add("undo", _undo, "undo the import with this entry number in the log", "STUDY", "ENTRY")
    add("correct", _correct, "change one cell; an empty VALUE clears it", "STUDY", "BATCH", "COL", "VALUE")
    add("exclude", _exclude, "keep a batch out of the models", "STUDY", "BATCH", "REASON")
    add("include", _include, "restore an excluded batch", "STUDY", "BATCH")
    add("rename", _rename, "give a study another name", "STUDY", "NAME")
    add("delete", _delete, "delete a study; undelete brings it back", "STUDY").add_argument(
        "--yes", action="store_true"
    )
    add("undelete", _undelete, "bring back a deleted study", "STUDY")
    add("export-study", _export, "write study.toml and the rows to a zip file", "STUDY", "FILE")
    add("import-study", _import, "add an exported study, or a study.toml", "FILE").add_argument("--name")
    add("backup", _backup, "write the whole workspace to one file", "FILE")
    add("restore", _restore, "replace the workspace with a backup; the present one is kept", "FILE")


def _log(args: argparse.Namespace, workspace: Workspace) -> pd.DataFrame:
    return history.study_log(open_study(workspace, args.study))


def _undo(args: argparse.Namespace, workspace: Workspace) -> None:
    history.undo_import(open_study(workspace, args.study), args.entry)
    note(f"Undid entry {args.entry}.")


def _correct(args: argparse.Namespace, workspace: Workspace) -> None:
    opened = open_study(workspace, args.study)
    name = args.col if args.col in opened.study.ignored else opened.study.find(args.col).name
    corrections.correct(opened, {key_of(opened, args.batch): {name: args.value}})


def _exclude(args: argparse.Namespace, workspace: Workspace) -> None:
    opened = open_study(workspace, args.study)
    corrections.exclude(opened, [key_of(opened, args.batch)], args.reason)


def _include(args: argparse.Namespace, workspace: Workspace) -> None:
    opened = open_study(workspace, args.study)
    corrections.restore(opened, [key_of(opened, args.batch)])


def _rename(args: argparse.Namespace, workspace: Workspace) -> None:
    opened = open_study(workspace, args.study)
    save_study(opened, renamed(opened.study, args.name))


def _delete(args: argparse.Namespace, workspace: Workspace) -> None:
    opened = open_study(workspace, args.study)
    if not args.yes and not opened.bundled:
        raise UserError(f"Delete {quoted(args.study)} with its {len(opened.rows):,} batches? Add --yes to confirm.")
    keeping.delete_study(opened)
    note(f"Deleted {quoted(args.study)}. The command undelete brings it back.")


def _undelete(args: argparse.Namespace, workspace: Workspace) -> None:
    deleted = keeping.deleted_studies(workspace)
    found = next((stored for stored in deleted if stored.study.name.casefold() == args.study.casefold()), None)
    if found is None:
        names = quoted([stored.study.name for stored in deleted]) or "none"
        raise UserError(f"No deleted study is named {quoted(args.study)}. Deleted studies: {names}.")
    note(f"Brought back {quoted(keeping.undelete_study(workspace, found.id))}.")


def _export(args: argparse.Namespace, workspace: Workspace) -> None:
    if args.file.exists():
        raise UserError(f"{quoted(args.file)} exists. Choose another name.")
    args.file.write_bytes(keeping.export_study(open_study(workspace, args.study)))


def _import(args: argparse.Namespace, workspace: Workspace) -> None:
    opened = keeping.import_study(workspace, args.file.read_bytes(), args.file.name, args.name)
    note(f"Added {quoted(opened.study.name)} with {len(opened.rows):,} batches in use.")


def _backup(args: argparse.Namespace, workspace: Workspace) -> None:
    back_up(workspace, args.file)
    note(f"Backed up {quoted(workspace.path)} to {quoted(args.file)}.")


def _restore(args: argparse.Namespace, workspace: Workspace) -> None:
    with args.file.open("rb") as file:
        note(keeping.restore_backup(workspace, file, args.file.name))
