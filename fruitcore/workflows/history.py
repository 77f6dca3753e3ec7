"""A study's log, each batch's history, and taking an import back."""

import pandas as pd

from fruitcore.errors import UserError, quoted
from fruitcore.store import batches, log, originals
from fruitcore.tables.cells import as_text, differs
from fruitcore.workflows.changes import changing, settle
from fruitcore.workflows.corrections import write_cells
from fruitcore.workflows.importing import IMPORTED
from fruitcore.workflows.studies import OpenStudy


def study_log(opened: OpenStudy) -> pd.DataFrame:
    """Newest first: entry, happened (UTC), who, action, detail, undone, filename."""
    with opened.workspace.read() as db:
        return log.entries(db, opened.id)


def cell_history(opened: OpenStudy, keys: list[int]) -> pd.DataFrame:
    """Every value that these batches had before, oldest first. An exclusion has no column name."""
    with opened.workspace.read() as db:
        changes = log.changes(db, opened.id)
    return changes[changes["batch"].isin(keys)]


def original_file(opened: OpenStudy, entry: int) -> bytes:
    with opened.workspace.read() as db:
        sha256 = log.file_of(db, entry)
    return originals.load(opened.workspace, sha256)


def undo_import(opened: OpenStudy, entry: int) -> None:
    """Removes the batches it added and puts back the cells it changed, unless they have changed again since.

    The file stays in the log, so it can be imported once more.
    """
    with changing(opened) as (db, stored):
        entries = log.entries(db, stored.id).set_index("entry")
        if entry not in entries.index or entries.at[entry, "action"] != IMPORTED or entries.at[entry, "undone"]:
            raise UserError(f"Entry {entry} of the log is not an import that can be undone. Choose one from the log.")
        kept, changes = batches.load(db, stored.id), log.changes(db, stored.id, IMPORTED)
        own = changes[changes["entry"] == entry]
        later = changes[(changes["entry"] > entry) & ~changes["undone"]]
        resting = later["batch"].isin(kept.added_by.index[kept.added_by == entry])
        resting |= pd.MultiIndex.from_frame(later[["batch", "name"]]).isin(
            pd.MultiIndex.from_frame(own[["batch", "name"]])
        )
        if resting.any():
            newer = later["entry"][resting].max()
            raise UserError(
                f"The later import of {quoted(entries.at[newer, 'filename'])} (entry {newer}) "
                "changed the same batches. Undo that one first."
            )
        undoing = log.record(
            db, stored.id, opened.workspace.user, "Undid an import", f"{entries.at[entry, 'filename']} (entry {entry})"
        )
        log.mark_undone(db, entry)
        batches.remove_added_by(db, stored.id, entry)
        kept = batches.load(db, stored.id)
        reverse = _still_standing(own, kept.cells).rename(columns={"before": "after", "after": "before"})
        settle(db, stored, write_cells(db, stored.id, undoing, kept, kept.cells, reverse))


def _still_standing(changes: pd.DataFrame, cells: pd.DataFrame) -> pd.DataFrame:
    changes = changes[changes["batch"].isin(cells.index)]
    parts = [
        part[~differs(as_text(cells.loc[part["batch"], name]), part["after"])] for name, part in changes.groupby("name")
    ]
    return pd.concat(parts) if parts else changes
