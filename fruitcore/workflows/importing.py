"""Adding a file's rows to a study, in one transaction."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import pandas as pd

from fruitcore.errors import UserError, quoted
from fruitcore.store import batches, log, originals, studies
from fruitcore.store.batches import Batches
from fruitcore.store.studies import Source, StoredStudy
from fruitcore.store.workspace import Database, Workspace
from fruitcore.study.study import Study
from fruitcore.tables.conform import conform
from fruitcore.tables.findings import in_words
from fruitcore.tables.matching import Matching, remembering
from fruitcore.tables.read import table_of
from fruitcore.tables.table import Table
from fruitcore.tables.threads import each
from fruitcore.workflows.changes import changing, create_study, no_batches, settle
from fruitcore.workflows.corrections import CORRECTED, write_cells
from fruitcore.workflows.import_plan import Options, Plan, plan
from fruitcore.workflows.import_updates import Holdings
from fruitcore.workflows.studies import OpenStudy, open_study

IMPORTED = "Imported"
_PLAIN = Options()


@dataclass(frozen=True, eq=False)
class Imported:
    name: str
    """The study that took the rows: for an example, the user's copy."""
    plan: Plan


def preview(opened: OpenStudy, table: Table, options: Options = _PLAIN) -> Plan:
    """What `import_table` would do now. May raise a Question."""
    with opened.workspace.read() as db:
        stored = _copy_of(db, opened) if opened.bundled else studies.by_id(db, opened.id)
        held = _holdings(db, stored, table) if stored else _nothing_held(opened.study, "measured")
    return plan(table, held, options)


def preview_new(study: Study, table: Table) -> Plan:
    """What `create_from_table` would do."""
    return plan(table, _nothing_held(study, None), _PLAIN)


def receiving_study(opened: OpenStudy) -> Study:
    """The declaration that an upload is read by: for an example, that of the user's copy once there is one."""
    if not opened.bundled:
        return opened.study
    with opened.workspace.read() as db:
        return (_copy_of(db, opened) or opened).study


def _nothing_held(study: Study, source: Source | None) -> Holdings:
    return Holdings(study, source, no_batches(study), pd.DataFrame(columns=["batch", "name", "before", "after"]), False)


def import_table(opened: OpenStudy, table: Table, options: Options = _PLAIN) -> Imported:
    """Rows meant for an example go to the user's own copy of it."""
    _read_ahead(table, receiving_study(opened), options)
    if not len(table):
        raise UserError(f"{quoted(table.filename)} has column names but no rows. Add a row for each batch.")
    with opened.workspace.write(), changing(own_copy(opened) if opened.bundled else opened) as (db, stored):
        return _store(db, opened.workspace, stored, table, options)


def create_from_table(workspace: Workspace, study: Study, table: Table, options: Options = _PLAIN) -> Imported:
    """The study and its first rows are kept together, or neither is."""
    _read_ahead(table, study, options)
    with workspace.write(), changing(create_study(workspace, study)) as (db, stored):
        return _store(db, workspace, stored, table, options)


def add_rows(opened: OpenStudy, rows: pd.DataFrame, name: str = "typed-in.csv") -> OpenStudy:
    """Batches that come from no file, under the study's own column names. A known id updates its batch."""
    return open_study(opened.workspace, import_table(opened, table_of(rows, name), Options(all_new=True)).name)


def own_copy(example: OpenStudy) -> OpenStudy:
    """The user's copy of an example: its variables and panels, and none of its rows. Made on first use."""
    with example.workspace.write() as db:
        if stored := _copy_of(db, example):
            return open_study(example.workspace, stored.study.name)
        study = example.study
        # Today's setpoints and the caution are the example's, not the plant's.
        variables = [variable.but(today=None) for variable in study.variables]
        mine = study.but(name=f"my-{study.name}", title=f"{study.title} (my batches)", caution="", variables=variables)
        return create_study(example.workspace, mine, example=study.name)


def _read_ahead(table: Table, study: Study, options: Options) -> None:
    """The table keeps what is worked out here, so the slow part is over before others are locked out."""
    each(lambda work: work(), [lambda: conform(table, study, options.chosen), lambda: table.sha256], len(table))


def _copy_of(db: Database, example: OpenStudy) -> StoredStudy | None:
    renamed = (stored for stored in studies.all_studies(db) if stored.example == example.id)
    return studies.by_name(db, f"my-{example.id}") or next(renamed, None)


def _holdings(db: Database, stored: StoredStudy, table: Table) -> Holdings:
    kept = batches.load(db, stored.id)
    source = stored.source if len(kept.cells) or stored.example else None
    corrections = log.changes(db, stored.id, CORRECTED)
    return Holdings(stored.study, source, kept, corrections, log.has_imported(db, stored.id, table.digest))


def _store(db: Database, workspace: Workspace, stored: StoredStudy, table: Table, options: Options) -> Imported:
    # The original is packed and written on another core, while the rows are planned and stored.
    with ThreadPoolExecutor(1) as aside:
        packed = aside.submit(originals.pack, table.data)
        held = _holdings(db, stored, table)
        planned = plan(table, replace(held, seen=False) if options.all_new else held, options)
        _check(planned, options)
        study = remembering(stored.study, planned.matching, options.chosen)
        if planned.counts["added"] + planned.counts["updated"]:
            written = aside.submit(lambda: originals.keep(workspace, table.sha256, packed.result()))
            entry = log.record(db, stored.id, workspace.user, IMPORTED, planned.summary)
            log.record_file(db, entry, table.filename, table.digest)
            kept = write_cells(db, stored.id, entry, held.batches, planned.stored, planned.changes)
            new = planned.outcomes == "added"
            added = batches.append(db, stored.id, planned.cells if new.all() else planned.cells[new], entry)
            settle(db, replace(stored, study=study, source=planned.source), _joined(kept, added))
            written.result()
        elif options.chosen:
            settle(db, replace(stored, study=study), held.batches)
    return Imported(study.name, planned)


def check_matched(matching: Matching) -> None:
    if matching.doubtful:
        raise UserError(
            f"The study does not know {quoted(matching.doubtful)}, and the file lacks {quoted(matching.lacking)}. "
            'Nothing was stored. Match them once with --map "HEADER=COL", or leave one out with --ignore HEADER.'
        )


def _check(planned: Plan, options: Options) -> None:
    check_matched(planned.matching)
    rejected = planned.counts["rejected"]
    if rejected and (not options.skip_rejected or rejected == len(planned.table)):
        remedy = "Correct them" + ", or take the rest with --skip-rejected" * (rejected < len(planned.table))
        raise UserError(
            f"{in_words(planned.problems)}\n"
            f"Nothing was stored: {rejected:,} of {len(planned.table):,} rows cannot be used. {remedy}."
        )


def _joined(kept: Batches, added: Batches) -> Batches:
    if kept.cells.empty:
        return added
    pairs = ((kept.cells, added.cells), (kept.added_by, added.added_by), (kept.excluded, added.excluded))
    return Batches(*map(pd.concat, pairs))
