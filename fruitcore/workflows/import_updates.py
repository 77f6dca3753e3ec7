"""Which stored batch each uploaded row is, and which of its cells the row changes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from fruitcore.store.batches import Batches
from fruitcore.store.studies import Source
from fruitcore.study.study import Study
from fruitcore.tables.cells import as_text, differs, from_text, recorded
from fruitcore.tables.recognise import recognise
from fruitcore.tables.table import Table, holds_codes


@dataclass(frozen=True, eq=False)
class Holdings:
    """What a study has when a file arrives."""

    study: Study
    source: Source | None
    """None while the study can still take rows of any source."""
    batches: Batches
    corrections: pd.DataFrame
    """The cells changed by hand, oldest first: batch, name, before, after."""
    seen: bool
    """This very file has been imported before."""


def known_positions(
    table: Table, cells: pd.DataFrame, stored: pd.DataFrame, held: Holdings, by_values: bool
) -> np.ndarray:
    """For each row, the position of its batch among the stored ones, or -1. `cells` has only the file's columns."""
    known, id_ = np.full(len(cells), -1), held.study.column("id")
    if stored.empty:
        return known
    rivals: list[tuple[np.ndarray | bool, np.ndarray | bool]] = [(True, True)]
    if id_ in cells:
        has_id, named = cells[id_].notna().to_numpy(), stored[id_].notna().to_numpy()
        found = pd.Index(stored[id_][named]).get_indexer(cells[id_])
        known[found >= 0] = np.flatnonzero(named)[found[found >= 0]]
        # Two different ids are two batches, whatever their values.
        rivals = [(~has_id, True), (has_id, ~named)]
    if by_values and all(v.name in cells for v in held.study.inputs):
        for may_be, may_have in rivals:
            free = np.ones(len(stored), dtype=bool)
            free[known[known >= 0]] = False
            rows, candidates = np.flatnonzero((known < 0) & may_be), np.flatnonzero(free & may_have)
            if len(rows) and len(candidates):
                found = _by_values(table, cells.iloc[rows], stored.iloc[candidates], held)
                known[rows[found >= 0]] = candidates[found[found >= 0]]
    return known


def _by_values(table: Table, cells: pd.DataFrame, stored: pd.DataFrame, held: Holdings) -> np.ndarray:
    study = held.study
    names = [v.name for v in recorded(study) if v.name in cells and v.role != "id"]
    for name in set(study.ignored) & set(table.names) & set(cells):
        # A label or a date that the study ignores still tells two equal batches apart. A row number does not.
        labels = table.kinds[name] == "text" and holds_codes(table[name])
        # Dates whose order was left open are stored as typed, and would not equal the same dates once it is settled.
        spelling = "." if labels else r"\d{4}-\d\d-\d\d"
        if (labels or table.kinds[name] == "time") and all(
            side[name].str.match(spelling).all() for side in (cells, stored)
        ):
            names.append(name)
    added_by = held.batches.added_by[stored.index].to_numpy()
    latest = None if held.seen else added_by == added_by.max()
    current = stored[names]
    late = [v.name for v in study.responses] + [name for name in names if current[name].isna().all()]
    return recognise(cells[names], current, _uncorrected(current, held.corrections), late, latest)


def _uncorrected(cells: pd.DataFrame, corrections: pd.DataFrame) -> pd.DataFrame:
    first = corrections[corrections["batch"].isin(cells.index) & corrections["name"].isin(cells.columns)]
    if first.empty:
        return cells
    cells = cells.copy()
    for name, changed in first.drop_duplicates(["batch", "name"]).groupby("name"):
        cells.loc[changed["batch"], name] = from_text(changed["before"], cells[name]).to_numpy()
    return cells


def changed_cells(
    cells: pd.DataFrame, stored: pd.DataFrame, known: np.ndarray, names: list[str], held: Holdings
) -> tuple[pd.DataFrame, np.ndarray]:
    """A blank changes nothing, and neither does a value that was corrected by hand; the rows of those come second."""
    rows = np.flatnonzero(known >= 0)
    parts = []
    for name in names if len(rows) else ():
        new, old = cells[name].iloc[rows], stored[name].iloc[known[rows]]
        # A file that comes again must not take back what later ones changed.
        changed = new.notna().to_numpy() & differs(new, old) & (old.isna().to_numpy() | (not held.seen))
        texts = {"before": as_text(old[changed]).array, "after": as_text(new[changed]).array}
        parts.append(pd.DataFrame({"batch": old.index[changed], "name": name, **texts}, rows[changed]))
    changes = pd.concat(parts or [pd.DataFrame(columns=["batch", "name", "before", "after"], index=rows)])
    corrected = pd.MultiIndex.from_frame(held.corrections[["batch", "name", "before"]].dropna())
    stale = (
        pd.MultiIndex.from_frame(changes[["batch", "name", "after"]]).isin(corrected)
        if len(corrected)
        else np.zeros(len(changes), bool)
    )
    return changes[~stale].sort_index(kind="stable"), np.unique(changes.index[stale])
