"""Keeping, issuing and superseding windows, and finding them again."""

import hashlib
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime
from functools import lru_cache

import numpy as np
import pandas as pd

from fruitcore.errors import UserError, quoted
from fruitcore.models.predictor import Predictor
from fruitcore.optimise.window.evidence import weigh
from fruitcore.optimise.window.fruit import covers_fruit_of
from fruitcore.optimise.window.record import Record, Status
from fruitcore.optimise.window.window import Window
from fruitcore.optimise.window.words import fruit_text, held_text
from fruitcore.progress import Progress, silent
from fruitcore.store import log, windows
from fruitcore.store.studies import new_id
from fruitcore.store.windows import StoredWindow
from fruitcore.store.workspace import Workspace
from fruitcore.study.points import Conditions
from fruitcore.study.study import Study
from fruitcore.study.variable import folded
from fruitcore.workflows.studies import OpenStudy
from fruitcore.workflows.training import TooFewRows, fitted

LONGEST_NAME = 200


def kept_windows(opened: OpenStudy, today: Predictor | None = None) -> list[Record]:
    """Drafts, issued and superseded windows, newest first, each weighed against the batches that came after it.

    Given `today`, the current model, a window in force is also weighed against that.
    """
    records = []
    for record, seen in _kept(opened.workspace, opened.id, opened.workspace.stamp):
        newer = opened.rows[~opened.rows.index.isin(seen)]
        learnt = today if record.status != "superseded" and record.data_hash != opened.data_hash else None
        records.append(replace(record, evidence=weigh(record.window, newer, learnt)))
    return records


def weighed_windows(opened: OpenStudy, progress: Progress = silent) -> list[Record]:
    """`kept_windows` against today's model, which is trained only if the batches have changed since."""
    records = kept_windows(opened)
    if any(record.status != "superseded" and record.data_hash != opened.data_hash for record in records):
        with suppress(TooFewRows):
            return kept_windows(opened, fitted(opened, progress))
    return records


def issued_windows(opened: OpenStudy, today: Predictor | None = None) -> list[Record]:
    """The windows in force, newest first."""
    return [record for record in kept_windows(opened, today) if record.status == "issued"]


def window_named(opened: OpenStudy, name: str) -> Record:
    in_force = issued_windows(opened)
    for record in in_force:
        if folded(record.name) == folded(name):
            return record
    remedy = f"Use one of {quoted([r.name for r in in_force])}" if in_force else "Issue one first"
    raise UserError(f"No window in force is named {quoted(name)}. {remedy}.")


def matching(records: Sequence[Record], text: str = "", day: date | None = None) -> list[Record]:
    """Those that mention every word of `text` and, given a `day`, were in force at some time on it."""

    def matches(record: Record) -> bool:
        words = folded(" ".join([record.title, record.reason, record.who, record.status, fruit_text(record.window)]))
        in_force = day is None or (
            record.status != "draft" and record.created.date() <= day <= (record.ended or datetime.max).date()
        )
        return in_force and all(word in words for word in folded(text).split())

    return list(filter(matches, records))


def model_behind(opened: OpenStudy, record: Record) -> Predictor:
    return _model(opened.workspace, record.id, record.window.study)


def batches_behind(opened: OpenStudy, record: Record) -> pd.DataFrame:
    with opened.workspace.read() as db:
        return windows.batches(db, record.id)


def would_supersede(in_force: Sequence[Record], drafts: Sequence[Record], same_fruit: bool = True) -> list[Record]:
    """Earlier versions of the same name and, with `same_fruit`, windows whose fruit a draft covers."""
    return [
        old
        for old in in_force
        if any(
            folded(old.name) == folded(new.name) or (same_fruit and covers_fruit_of(new.window, old.window))
            for new in drafts
        )
    ]


def issue(
    opened: OpenStudy, predictor: Predictor, drafts: Sequence[Record], reason: str = "", same_fruit: bool = True
) -> list[Record]:
    """Puts `drafts`, which `predictor` found on the rows of `opened`, in force together. See `would_supersede`."""
    with opened.workspace.write():
        return _issue(opened, drafts, _keep_basis(opened, predictor), reason, same_fruit)


def keep_drafts(opened: OpenStudy, predictor: Predictor, drafts: Sequence[Record], reason: str = "") -> None:
    with opened.workspace.write() as db:
        basis = _keep_basis(opened, predictor)
        for record in drafts:
            kept = replace(record, id=new_id(), created=log.now(), who=opened.workspace.user, reason=reason.strip())
            windows.add(db, _stored(opened, kept, basis))


def issue_draft(opened: OpenStudy, record: Record, same_fruit: bool = True) -> Record:
    """A kept draft goes into force with the model and batches that it was drawn from."""
    if record.evidence.verdict == "contradicted":
        raise UserError(f"Newer data disagrees with {quoted(record.name)}. {record.evidence.why} Find a new window.")
    with opened.workspace.write() as db:
        stored = next((s for s in windows.of_study(db, opened.id) if s.id == record.id and not s.version), None)
        if stored is None:
            raise UserError(f"{quoted(record.name)} is no longer a draft. Look at the list again.")
        [issued] = _issue(opened, [record], stored.basis, record.reason, same_fruit)
        windows.discard_draft(db, record.id)
    return issued


def discard_draft(opened: OpenStudy, record: Record) -> None:
    with opened.workspace.write() as db:
        windows.discard_draft(db, record.id)


def withdraw(opened: OpenStudy, record: Record, reason: str = "") -> None:
    """Supersedes a window with none. It stays in the list."""
    with opened.workspace.write() as db:
        windows.supersede(db, record.id, log.now())
        log.record(db, opened.id, opened.workspace.user, "Withdrew a window", _with_reason(record, reason))


def window_for(records: Collection[Record], lot: Conditions) -> Record:
    """The first of `records` that covers an arriving lot, described by its givens; an uncontradicted one if it can."""
    if not records:
        raise UserError("No window covers it: none is in force. Issue one first.")
    row = pd.DataFrame([lot])
    covering = [r for r in records if r.window.contains_rows(row, r.window.study.givens)[0]]
    if not covering:
        study = next(iter(records)).window.study
        known = {name: value for name, value in lot.items() if name in [v.name for v in study.givens]}
        there = "; ".join(fruit_text(r.window) for r in list(records)[:12])
        raise UserError(f"No window covers it ({held_text(study, known)}). There are windows for: {there}.")
    return min(covering, key=lambda record: record.evidence.verdict == "contradicted")


def _issue(opened: OpenStudy, drafts: Sequence[Record], basis: str, reason: str, same_fruit: bool) -> list[Record]:
    who, now, issued = opened.workspace.user, log.now(), []
    with opened.workspace.write() as db:
        earlier = [_record(stored) for stored in windows.of_study(db, opened.id)]
        for old in would_supersede([r for r in earlier if r.status == "issued"], drafts, same_fruit):
            windows.supersede(db, old.id, now)
            log.record(db, opened.id, who, "Superseded a window", old.title)
        for new in drafts:
            version = 1 + max((r.version for r in earlier if folded(r.name) == folded(new.name)), default=0)
            record = replace(
                new, id=new_id(), status="issued", version=version, created=now, who=who, reason=reason.strip()
            )
            windows.add(db, _stored(opened, record, basis))
            log.record(db, opened.id, who, "Issued a window", _with_reason(record, reason))
            issued.append(record)
    return issued


def _with_reason(record: Record, reason: str) -> str:
    return ": ".join(filter(None, [record.title, reason.strip()]))


def _keep_basis(opened: OpenStudy, predictor: Predictor) -> str:
    keys = opened.rows.index.to_numpy(dtype=np.int64).tobytes()
    basis = hashlib.sha256(f"{opened.id} {opened.data_hash} {predictor.key}".encode() + keys).hexdigest()
    with opened.workspace.write() as db:
        windows.keep_basis(db, basis, opened.id, predictor.to_bytes(), opened.rows)
    return basis


def _stored(opened: OpenStudy, record: Record, basis: str) -> StoredWindow:
    if not (name := record.name.strip()) or len(name) > LONGEST_NAME:
        raise UserError(f'A window needs a name of 1 to {LONGEST_NAME} characters, such as "Spring drying".')
    signed = (record.created, None, record.who, record.reason)
    behind = (record.batches_inside, record.data_source, record.data_hash, basis)
    return StoredWindow(record.id, opened.id, name, record.version, *signed, record.window.model_dump_json(), *behind)


def _record(stored: StoredWindow) -> Record:
    status: Status = "superseded" if stored.superseded else "issued" if stored.version else "draft"
    return Record(
        Window.model_validate_json(stored.declaration),
        *(stored.name, stored.created, stored.batches_inside, stored.data_source, stored.data_hash),
        status=status,
        id=stored.id,
        version=stored.version,
        who=stored.who,
        reason=stored.reason,
        ended=stored.superseded,
    )


@lru_cache(maxsize=16)
def _kept(workspace: Workspace, study_id: str, stamp: str) -> list[tuple[Record, np.ndarray]]:
    """Each with the keys of the batches that its model saw."""
    with workspace.read() as db:
        found = windows.of_study(db, study_id)
        seen = {basis: windows.batch_keys(db, basis) for basis in {stored.basis for stored in found}}
    return [(_record(stored), seen[stored.basis]) for stored in found]


@lru_cache(maxsize=8)
def _model(workspace: Workspace, window_id: str, study: Study) -> Predictor:
    with workspace.read() as db:
        return Predictor.from_bytes(windows.model(db, window_id), study)
