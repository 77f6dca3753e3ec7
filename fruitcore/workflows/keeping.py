"""Whole studies and whole workspaces: deleting and bringing back, moving to another workspace, backing up."""

import io
import tempfile
import tomllib
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import pandas as pd
import tomli_w

from fruitcore.errors import UserError, quoted
from fruitcore.store import backup, log, photos, studies
from fruitcore.store.studies import StoredStudy
from fruitcore.store.workspace import Workspace
from fruitcore.study.study import Study
from fruitcore.study.toml import read_study, write_study
from fruitcore.tables import limits
from fruitcore.tables.export import ESCAPED, to_csv, unescaped
from fruitcore.tables.read import table_of
from fruitcore.workflows.batches import ledger
from fruitcore.workflows.changes import changing, create_study, free_name, renamed
from fruitcore.workflows.corrections import exclude
from fruitcore.workflows.import_plan import Options
from fruitcore.workflows.importing import import_table
from fruitcore.workflows.studies import OpenStudy, open_study

_EXCLUDED = "excluded_because"


def delete_study(opened: OpenStudy) -> None:
    """Nothing is erased: `undelete_study` brings it back whole."""
    with changing(opened) as (db, stored):
        studies.put(db, replace(stored, deleted=log.now()))
        log.record(db, stored.id, opened.workspace.user, "Deleted", "")


def deleted_studies(workspace: Workspace) -> list[StoredStudy]:
    """The latest to be deleted comes first."""
    with workspace.read() as db:
        return sorted(studies.all_studies(db, deleted=True), key=lambda stored: str(stored.deleted), reverse=True)


def undelete_study(workspace: Workspace, study_id: str) -> str:
    """Returns the study's name, which is a new one if another study has taken the old."""
    with workspace.write() as db:
        stored = studies.by_id(db, study_id)
        if stored is None or stored.deleted is None:
            raise UserError("That study is not among the deleted ones. Reload the list.")
        name = free_name(workspace, stored.study.name)
        studies.put(db, replace(stored, study=stored.study.but(name=name), deleted=None))
        log.record(db, stored.id, workspace.user, "Brought back", "")
    return name


def export_study(opened: OpenStudy) -> bytes:
    """A zip file of study.toml, rows.csv, and automatic.toml: the ranges and steps that follow the rows."""
    book = ledger(opened)
    with opened.workspace.read() as db:
        stored = studies.by_id(db, opened.id)
    automatic = {name: list(fields) for name, fields in stored.automatic.items()} if stored and len(book.rows) else {}
    rows = book.rows.join(book.others).assign(**{"data_source": opened.source, _EXCLUDED: book.excluded})
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("study.toml", write_study(opened.study))
        archive.writestr("rows.csv", to_csv(rows))
        archive.writestr("automatic.toml", tomli_w.dumps(automatic))
    return file.getvalue()


def import_study(workspace: Workspace, data: bytes, filename: str, name: str | None = None) -> OpenStudy:
    """From what `export_study` wrote, or from a bare study.toml. A name that is taken gets a number."""
    study, rows = _unpacked(data, filename)
    with workspace.write():
        opened = create_study(workspace, renamed(study, name or free_name(workspace, study.name)))
        if len(rows):
            reasons = rows.pop(_EXCLUDED) if _EXCLUDED in rows else pd.Series(None, rows.index)
            left_out = dict.fromkeys(set(rows.columns) & set(study.ignored))
            plan = import_table(opened, table_of(rows, "rows.csv"), Options(left_out, all_new=True)).plan
            # A new study numbers its batches from 1.
            reasons = reasons[plan.outcomes == "added"].reset_index(drop=True)
            for reason, positions in reasons.groupby(reasons).groups.items():
                exclude(opened, list(positions + 1), str(reason))
    return open_study(workspace, opened.study.name)


def _unpacked(data: bytes, filename: str) -> tuple[Study, pd.DataFrame]:
    limits.check_file_size(len(data))
    try:
        if not zipfile.is_zipfile(io.BytesIO(data)):
            return read_study(data.decode("utf-8-sig")), pd.DataFrame()
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            limits.check_unpacked_size(sum(entry.file_size for entry in archive.infolist()))
            files = {Path(name).name: archive.read(name) for name in archive.namelist()}
        study = read_study(files["study.toml"].decode("utf-8-sig"))
        for name, fields in tomllib.loads(files.get("automatic.toml", b"").decode()).items():
            study = study.with_variable(name, **{field: () if field == "levels" else None for field in fields})
        rows = pd.read_csv(
            io.BytesIO(files.get("rows.csv", b"none")), dtype="str", keep_default_na=False, na_values=[""]
        )
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, TypeError, EOFError, RuntimeError):
        raise UserError(f"{quoted(filename)} is not an exported study. Choose its zip file, or a study.toml.") from None
    return study, rows.rename(columns=unescaped).replace(ESCAPED, r"\1", regex=True)


def backup_bytes(workspace: Workspace) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        backup.back_up(workspace, file := Path(folder) / "backup.zip")
        return file.read_bytes()


def restore_backup(workspace: Workspace, file: BinaryIO, name: str) -> str:
    """Returns what happened, in words."""
    earlier = backup.restore(workspace, file, name)
    with workspace.read() as db:
        count, sets = len(studies.all_studies(db)), len(photos.set_names(db))
    restored = f"Restored the workspace from {quoted(name)} (studies: {count}, photo sets: {sets})."
    return f"{restored} What the workspace held before is kept in {earlier}." if earlier else restored
