"""Opening and listing studies."""

import hashlib
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import pandas as pd

from fruitcore.errors import UserError, quoted
from fruitcore.store import batches, studies
from fruitcore.store.batches import Batches
from fruitcore.store.studies import Source, StoredStudy
from fruitcore.store.workspace import Workspace
from fruitcore.study.study import Study
from fruitcore.study.toml import read_study
from fruitcore.tables.cells import blank, is_text, study_rows
from fruitcore.workflows.examples import example_folders, example_rows
from fruitcore.workflows.ranges import following, left_open


@dataclass(frozen=True, eq=False)
class OpenStudy:
    """A study as it stood when opened. Its frames are shared: read them, never change them."""

    workspace: Workspace
    id: str
    """Stays the same when the study is renamed."""
    study: Study
    rows: pd.DataFrame
    """The batches that train models, in time order, by batch key."""
    published: pd.DataFrame
    """Printed rows to show beside predictions."""
    source: Source
    data_hash: str
    bundled: bool
    example: str | None = None
    """The bundled study that this one is the user's copy of."""
    revision: str = ""
    """Changes with any change to the study, even to a batch that trains no model."""


@dataclass(frozen=True)
class Listing:
    name: str
    title: str
    summary: str
    rows: int
    source: Source
    bundled: bool


def open_study(workspace: Workspace, name: str) -> OpenStudy:
    if folder := example_folders().get(name.casefold()):
        opened = _open_example(folder)
    else:
        opened = _open_revision(workspace, _find(workspace, name, workspace.stamp))
    return replace(opened, workspace=workspace)


def list_studies(workspace: Workspace) -> list[Listing]:
    """The examples, then the user's studies from the oldest."""
    examples = map(_open_example, example_folders().values())
    return [*(_listing(e.study, len(e.rows), e.source, True) for e in examples), *_own(workspace, workspace.stamp)]


def arrivals(opened: OpenStudy) -> pd.Series:
    """When each of the rows was first stored, in UTC. An example's rows have no such time."""
    if opened.bundled:
        return blank("time", opened.rows.index)
    with opened.workspace.read() as db:
        return batches.arrivals(db, opened.id).reindex(opened.rows.index)


def forget_lookups() -> None:
    """For a change to be seen within its own transaction, during which the workspace's stamp does not move."""
    _find.cache_clear()


def before_change(study: Study, cells: pd.DataFrame) -> pd.Series:
    """Which batches are from before the process changed. One without a date counts as recent."""
    time = study.column("time")
    if time is None or study.changed_on is None:
        return pd.Series(False, cells.index)
    return cells[time] < pd.Timestamp(study.changed_on)


def training_rows(study: Study, kept: Batches) -> pd.DataFrame:
    used = kept.excluded.isna() & ~before_change(study, kept.cells)
    return study_rows(study, kept.cells if used.all() else kept.cells[used])


def _listing(study: Study, rows: int, source: Source, bundled: bool) -> Listing:
    return Listing(study.name, study.title, study.summary, rows, source, bundled)


def _hash(rows: pd.DataFrame) -> str:
    digest = hashlib.sha256()
    for _, column in rows.items():
        if is_text(column):
            digest.update("\0".join(column.to_numpy(object, na_value="")).encode())
        else:
            digest.update(pd.util.hash_array(column.to_numpy()).tobytes())
    return digest.hexdigest()[:16]


def _opened(workspace: Workspace, stored: StoredStudy, kept: Batches) -> OpenStudy:
    rows = training_rows(stored.study, kept)
    if time := stored.study.column("time"):
        rows = rows.sort_values(time, kind="stable")
    return OpenStudy(
        workspace,
        stored.id,
        stored.study,
        rows,
        rows[:0],
        stored.source,
        _hash(rows),
        False,
        stored.example,
        stored.revision,
    )


@dataclass(frozen=True)
class _Revision:
    study_id: str
    token: str


@lru_cache(maxsize=64)
def _find(workspace: Workspace, name: str, stamp: str) -> _Revision:
    with workspace.read() as db:
        if stored := studies.by_name(db, name):
            return _Revision(stored.id, stored.revision)
        known = [*example_folders(), *(other.study.name for other in studies.all_studies(db))]
    raise UserError(f"There is no study named {quoted(name)}. Use one of {quoted(known)}, or create it.")


@lru_cache(maxsize=8)
def _open_revision(workspace: Workspace, revision: _Revision) -> OpenStudy:
    with workspace.read() as db:
        stored = studies.by_id(db, revision.study_id)
        if stored is None:
            raise UserError("The workspace has just been restored from a backup. Open the study again.")
        kept = batches.load(db, stored.id)
    return _opened(workspace, stored, kept)


@lru_cache(maxsize=8)
def _own(workspace: Workspace, stamp: str) -> tuple[Listing, ...]:
    with workspace.read() as db:
        return tuple(_listing(s.study, batches.count(db, s.id), s.source, False) for s in studies.all_studies(db))


@lru_cache
def _open_example(folder: Path) -> OpenStudy:
    study = read_study((folder / "study.toml").read_text(encoding="utf-8"))
    simulated, published = (example_rows(study, folder / name) for name in ("rows.csv", "published.csv"))
    rows = simulated if len(simulated) else published
    study = following(study, left_open(study), rows, rows)
    source: Source = "simulated" if len(simulated) else "published"
    return OpenStudy(Workspace(), study.name, study, rows, published, source, _hash(rows), True)
