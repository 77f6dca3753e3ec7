"""A study's batches for people to read and download."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from fruitcore.errors import UserError, quoted
from fruitcore.store import batches, studies
from fruitcore.store.workspace import Workspace
from fruitcore.study.study import Study
from fruitcore.tables.cells import as_text, kind_of, recorded, study_rows, with_bounds
from fruitcore.tables.units import split_header
from fruitcore.workflows.studies import OpenStudy, before_change

BEFORE_CHANGE = "Before the process changed"


@dataclass(frozen=True, eq=False)
class Ledger:
    """Every stored batch, in the order of arrival, by batch key."""

    rows: pd.DataFrame
    """The study's variables, with bounds such as <0.5 as typed."""
    others: pd.DataFrame
    """The columns that the study ignores."""
    excluded: pd.Series
    """The reason, where a batch was excluded by hand."""
    left_out: pd.Series
    """Why a batch trains no model, by hand or by its date; blank where it does."""

    def find(self, text: str, left_out_only: bool = False) -> pd.Index:
        """The keys, newest first, of the batches that have a cell which holds `text`, or that number."""
        found = self.rows.index.astype(str) == text if text else np.full(len(self.rows), True)
        for _, column in (*self.rows.items(), *self.others.items()) if text else ():
            cells = column.astype("str") if column.dtype == object else as_text(column)
            found |= cells.str.contains(text, case=False, regex=False).to_numpy()
        return self.rows.index[found & (self.left_out.notna().to_numpy() | (not left_out_only))][::-1]


def ledger(opened: OpenStudy) -> Ledger:
    if opened.bundled:
        nothing = pd.Series(None, opened.rows.index, dtype="str")
        return Ledger(opened.rows, opened.rows[[]], nothing, nothing)
    return _ledger(opened.workspace, opened.id, opened.revision)


@lru_cache(maxsize=2)
def _ledger(workspace: Workspace, study_id: str, revision: str) -> Ledger:
    with workspace.read() as db:
        stored = studies.by_id(db, study_id)
        if stored is None:
            raise UserError("The study is no longer in the workspace. Reload the page.")
        study, kept = stored.study, batches.load(db, study_id)
    rows = study_rows(study, kept.cells)
    for variable in recorded(study):
        if kind_of(variable) == "number":
            rows[variable.name] = with_bounds(kept.cells[variable.name])
    left_out = kept.excluded.mask(kept.excluded.isna() & before_change(study, kept.cells), BEFORE_CHANGE)
    return Ledger(rows, kept.cells[[name for name in study.ignored if name in kept.cells]], kept.excluded, left_out)


def key_of(opened: OpenStudy, text: str) -> int:
    """The batch that a user means by its id or, where it has none, by its number."""
    rows, id_ = ledger(opened).rows, opened.study.column("id")
    if id_ and len(named := rows.index[rows[id_] == text]):
        return int(named[0])
    if text.isdecimal() and int(text) in rows.index and not (id_ and pd.notna(rows.at[int(text), id_])):
        return int(text)
    raise UserError(f"There is no batch {quoted(text)}. Give its id or, if it has none, its number in `rows --all`.")


def batch_table(opened: OpenStudy, everything: bool = False) -> pd.DataFrame:
    """The batches in use, each with its source. With `everything`, also those left out and the ignored columns."""
    book = ledger(opened)
    if not everything:
        return _beside(
            book.rows.loc[opened.rows.index.intersection(book.rows.index, sort=False)], "source", opened.source
        )
    table = _beside(_beside(book.rows.join(book.others), "source", opened.source), "left_out", book.left_out)
    table = _beside(table, "number", table.index)
    if opened.source == "simulated" and len(opened.published):
        return pd.concat([table, opened.published.assign(source="published")], ignore_index=True)
    return table


def _beside(rows: pd.DataFrame, name: str, values: object) -> pd.DataFrame:
    """A last column, which never takes the place of one of the user's."""
    return rows.assign(**{f"data_{name}" if name in rows else name: values})


def template(study: Study) -> pd.DataFrame:
    """A sheet with no rows, whose headers say their units and upload back as they are."""
    return pd.DataFrame(
        columns=[v.title if v.unit and not split_header(v.name)[1] else v.name for v in recorded(study)]
    )
