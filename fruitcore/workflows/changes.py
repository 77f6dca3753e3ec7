"""Creating and changing studies."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import count

import pandas as pd

from fruitcore.errors import UserError, quoted
from fruitcore.store import batches, log, studies
from fruitcore.store.batches import Batches
from fruitcore.store.studies import StoredStudy
from fruitcore.store.workspace import Database, Workspace
from fruitcore.study.study import Study
from fruitcore.tables.cells import blank, kind_of, recorded
from fruitcore.tables.reading import DateOrder
from fruitcore.workflows.examples import example_folders
from fruitcore.workflows.ranges import borrowed, following, left_open
from fruitcore.workflows.redeclaring import differences, merged, retyped
from fruitcore.workflows.studies import OpenStudy, forget_lookups, list_studies, open_study, training_rows


def create_study(workspace: Workspace, study: Study, example: str | None = None) -> OpenStudy:
    """A study with no batches yet. Ranges, steps and levels that it leaves open will follow its rows."""
    with workspace.write() as db:
        check_name_is_free(db, study.name)
        automatic = borrowed(study) if example else left_open(study)
        stored = StoredStudy(studies.new_id(), study, automatic, example=example)
        settle(db, stored, no_batches(study))
        batches.create(db, stored.id, no_batches(study))
        log.record(db, stored.id, workspace.user, "Created", f"A copy of the example {example}" if example else "")
        return open_study(workspace, study.name)


def no_batches(study: Study) -> Batches:
    cells = pd.DataFrame({v.name: blank(kind_of(v), pd.RangeIndex(0)) for v in recorded(study)})
    return Batches(cells, pd.Series([], dtype="int64"), pd.Series([], dtype="str"))


def save_study(opened: OpenStudy, study: Study, date_order: DateOrder | None = None) -> OpenStudy:
    """Keeps a changed declaration. A column whose role changes is read again, and no cell is lost."""
    with changing(opened) as (db, stored):
        study = merged(opened.study, study, stored.study)
        if study.name.casefold() != stored.study.name.casefold():
            check_name_is_free(db, study.name)
        kept = batches.load(db, stored.id)
        study, cells = retyped(stored.study, study, kept.cells, date_order)
        if cells is not kept.cells:
            kept = replace(kept, cells=cells)
            batches.rewrite(db, stored.id, kept)
        if detail := differences(stored.study, study):
            log.record(db, stored.id, opened.workspace.user, "Changed the setup", detail)
        settle(db, replace(stored, study=study, automatic=left_open(study, stored.study, stored.automatic)), kept)
    return open_study(opened.workspace, study.name)


@contextmanager
def changing(opened: OpenStudy) -> Iterator[tuple[Database, StoredStudy]]:
    """A transaction, and the study as it is now."""
    if opened.bundled:
        raise UserError(
            f"{quoted(opened.study.name)} is an example and cannot be changed. Add your own batches to get a copy."
        )
    with opened.workspace.write() as db:
        stored = studies.by_id(db, opened.id)
        if stored is None or stored.deleted:
            raise UserError(f"{quoted(opened.study.name)} has been deleted. Bring it back on the Workspace page.")
        yield db, stored


def settle(db: Database, stored: StoredStudy, kept: Batches) -> None:
    """Ends every change: the study follows its batches, and readers see a new revision."""
    study = following(stored.study, stored.automatic, training_rows(stored.study, kept), kept.cells)
    studies.put(db, replace(stored, study=study))
    forget_lookups()


def renamed(study: Study, name: str) -> Study:
    """A title that is only the name follows it, or two studies would look alike in the menu."""
    return study.but(name=name, title=name if study.title == study.name else study.title)


def free_name(workspace: Workspace, wanted: str) -> str:
    """`wanted` as a study's name, with a number if it is taken."""
    stem = re.sub(r"[^\w .-]+", "-", wanted).strip(" .-")[:58] or "study"
    taken = {study.name.casefold() for study in list_studies(workspace)}
    return next(name for n in count(1) if (name := stem if n == 1 else f"{stem}-{n}").casefold() not in taken)


def check_name_is_free(db: Database, name: str) -> None:
    if name.casefold() in example_folders() or studies.by_name(db, name):
        raise UserError(f"There is already a study named {quoted(name)}. Choose another name, or add batches to it.")
