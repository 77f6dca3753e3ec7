"""Changing stored batches by hand: correcting cells, excluding and restoring batches."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import pandas as pd

from fruitcore.errors import UserError, quoted
from fruitcore.store import batches, log
from fruitcore.store.batches import Batches
from fruitcore.store.workspace import Database
from fruitcore.study.study import Study
from fruitcore.tables.cells import aligned, as_text, from_text
from fruitcore.tables.conform import read_as
from fruitcore.tables.ids import check_ids, named_batches
from fruitcore.tables.read import table_of
from fruitcore.tables.reading import Question
from fruitcore.tables.table import as_levels
from fruitcore.workflows.changes import changing, settle
from fruitcore.workflows.studies import OpenStudy

CORRECTED = "Corrected"


def correct(opened: OpenStudy, edits: Mapping[int, Mapping[str, object]]) -> None:
    """By batch key and column, the new value: a number, a date, text as a lab would type it, or None to clear."""
    with changing(opened) as (db, stored):
        kept = batches.load(db, stored.id)
        _check_keys(kept, list(edits))
        cells, found = kept.cells, []
        for key, values in edits.items():
            for name, value in values.items():
                cells, typed = aligned(cells, _read_cell(stored.study, cells, key, name, value).to_frame(name))
                before, after = as_text(cells.loc[[key], name]).iloc[0], as_text(typed[name]).iloc[0]
                if before != after and not (pd.isna(before) and pd.isna(after)):
                    found.append({"batch": key, "name": name, "before": before, "after": after})
        if not found:
            return
        changes = pd.DataFrame(found).astype({"before": "str", "after": "str"})
        detail = "; ".join(
            f"{named_batches(stored.study, cells, [key])}, {name}: {before} → {after}"
            for key, name, before, after in changes.fillna("blank").itertuples(index=False)
        )
        entry = log.record(db, stored.id, opened.workspace.user, CORRECTED, detail)
        kept = write_cells(db, stored.id, entry, kept, cells, changes)
        check_ids(stored.study, kept.cells)
        settle(db, stored, kept)


def _read_cell(study: Study, cells: pd.DataFrame, key: int, name: str, value: object) -> pd.Series:
    table = table_of(pd.DataFrame({name: [value]}), "")
    if name in study.ignored:
        return table.parse(name, "text").values
    variable, place = study[name], f"{named_batches(study, cells, [key])}, {quoted(name)}"
    if variable.rule:
        raise UserError(f"{quoted(name)} is computed from other columns. Correct those instead.")
    try:
        parsed = read_as(table, name, variable)
    except Question:
        raise UserError(
            f"{place}: {quoted(value)} can be read in two ways. Write it as 1234, 1.234 or 2026-04-03."
        ) from None
    if len(parsed.problems):
        raise UserError(f"{place}: {parsed.problems.iloc[0]}")
    return (
        as_levels(parsed.values, cells[name].dropna().unique()) if variable.role in ("lot", "block") else parsed.values
    )


def write_cells(
    db: Database, study_id: str, entry: int, kept: Batches, widened: pd.DataFrame, changes: pd.DataFrame
) -> Batches:
    """Makes the `changes` and keeps the old values. `widened` is the stored cells with room for the new ones."""
    cells = widened.copy(deep=False)
    for name, changed in changes.groupby("name"):
        values = from_text(changed["after"], cells[name]).set_axis(changed["batch"])
        cells.loc[values.index, name] = values
        if widened is kept.cells:
            batches.set_cells(db, study_id, str(name), values)
    if widened is not kept.cells:
        batches.rewrite(db, study_id, replace(kept, cells=cells))
    log.record_changes(db, entry, changes)
    return replace(kept, cells=cells)


def exclude(opened: OpenStudy, keys: Sequence[int], reason: str) -> None:
    """The batches stay stored, and train no model."""
    if not reason.strip():
        raise UserError("Give a reason for excluding, so that the log shows why.")
    _set_excluded(opened, list(keys), reason.strip())


def restore(opened: OpenStudy, keys: Sequence[int]) -> None:
    _set_excluded(opened, list(keys), None)


def _set_excluded(opened: OpenStudy, keys: list[int], reason: str | None) -> None:
    with changing(opened) as (db, stored):
        kept = batches.load(db, stored.id)
        _check_keys(kept, keys)
        already = kept.excluded[keys].fillna("") == (reason or "")
        if not (keys := already.index[~already].tolist()):
            return
        batches.set_excluded(db, stored.id, keys, reason)
        detail = named_batches(stored.study, kept.cells, keys) + (f": {reason}" if reason else "")
        entry = log.record(db, stored.id, opened.workspace.user, "Excluded" if reason else "Restored", detail)
        texts = {"before": kept.excluded[keys].array, "after": pd.array([reason] * len(keys), dtype="str")}
        log.record_changes(db, entry, pd.DataFrame({"batch": keys, "name": "", **texts}))
        settle(db, stored, replace(kept, excluded=kept.excluded.mask(kept.excluded.index.isin(keys), reason)))


def _check_keys(kept: Batches, keys: list[int]) -> None:
    if gone := [key for key in keys if key not in kept.cells.index]:
        raise UserError(
            f"Batch no. {gone[0]} is no longer in the study; its import may have been undone. Choose again."
        )
