"""A whole workspace as one zip file, and back."""

import re
import shutil
import tempfile
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import duckdb

from fruitcore.errors import UserError, quoted
from fruitcore.store import originals, studies
from fruitcore.store.engine import connect
from fruitcore.store.log import now
from fruitcore.store.workspace import NewerFormat, Workspace, format_of

# After a crash, the last commits are in the write-ahead log alone.
_DATABASE, _WAL = _FILES = ("workspace.duckdb", "workspace.duckdb.wal")
_BESIDE = rf"{_WAL}|{originals.FOLDER}/[0-9a-f]{{64}}\.zst"


def back_up(workspace: Workspace, file: Path) -> None:
    """Replaces an earlier backup, and only once the new one is whole."""
    if file.is_dir() or (file.exists() and file.stat().st_size and not _is_backup(file)):
        raise UserError(f"{quoted(file)} exists and is not a backup. Choose another name.")
    if not file.parent.is_dir():
        raise UserError(f"There is no folder {quoted(file.parent)}. Create it, or choose another.")
    with workspace.read():
        pass
    _pack(workspace, file)


def _pack(workspace: Workspace, file: Path) -> None:
    with tempfile.TemporaryDirectory(dir=file.parent) as folder:
        # Under the lock no connection is open, so the files are at rest. Packing can wait until others are let in.
        with workspace.locked():
            copies = [shutil.copy(path, folder) for name in _FILES if (path := workspace.path / name).exists()]
        draft = Path(folder) / "backup.zip"
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for copy in copies:
                archive.write(copy, Path(copy).name)
            for original in (workspace.path / originals.FOLDER).glob("*.zst"):
                archive.write(original, f"{originals.FOLDER}/{original.name}", zipfile.ZIP_STORED)
        draft.replace(file)


def _is_backup(file: Path) -> bool:
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(file) as archive:
        return _DATABASE in archive.namelist()
    return False


def restore(workspace: Workspace, backup: BinaryIO, name: str) -> Path | None:
    """Replaces the workspace. What it held is first kept as a backup of its own, whose path is returned."""
    with workspace.locked(), tempfile.TemporaryDirectory(dir=workspace.path) as folder:
        incoming = _unpack(backup, Path(folder), name)
        earlier = _keep_present(workspace) if workspace.file.exists() else None
        for original in (Path(folder) / originals.FOLDER).glob("*.zst"):
            (workspace.path / originals.FOLDER).mkdir(exist_ok=True)
            original.replace(workspace.path / originals.FOLDER / original.name)
        workspace.restamp()
        (workspace.path / _WAL).unlink(missing_ok=True)
        incoming.replace(workspace.file)
    return earlier


def _unpack(backup: BinaryIO, folder: Path, name: str) -> Path:
    refusal = UserError(
        f"{quoted(name)} is not a Fruitcore backup, or is damaged. Nothing was changed. Choose another."
    )
    try:
        with zipfile.ZipFile(backup) as archive:
            entries = [
                archive.getinfo(_DATABASE),
                *(entry for entry in archive.infolist() if re.fullmatch(_BESIDE, entry.filename)),
            ]
            if sum(entry.file_size for entry in entries) > shutil.disk_usage(folder).free / 2:
                raise UserError(f"There is not room on the disk to unpack {quoted(name)}. Free some space.")
            archive.extractall(folder, entries)
    except (zipfile.BadZipFile, zlib.error, KeyError, EOFError, RuntimeError):
        raise refusal from None
    try:
        with connect(folder / _DATABASE) as db:
            format_of(db, name)
            studies.all_studies(db)
    except NewerFormat:
        raise
    except (UserError, duckdb.Error):
        raise refusal from None
    return folder / _DATABASE


def _keep_present(workspace: Workspace) -> Path:
    try:
        with workspace.read():
            pass
    except NewerFormat:
        raise
    except UserError:
        # A damaged workspace is what backups are for; its files are kept as they are.
        pass
    file = workspace.path / f"before-restore-{now():%Y-%m-%d-%H%M%S-%f}.zip"
    _pack(workspace, file)
    return file
