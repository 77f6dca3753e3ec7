"""Starting a study: from the plant's own table, or by hand before there are any batches."""

from pathlib import PurePath
from typing import Any

import streamlit as st

from fruitcore.study.variable import Role
from fruitcore.tables.table import Table
from fruitcore.tables.understood import Understood
from fruitcore.workflows.changes import create_study, free_name
from fruitcore.workflows.drafts import MODELLED, Entry, check_plannable, declared, proposed_entries
from fruitcore.workflows.import_plan import Options
from fruitcore.workflows.importing import create_from_table, preview_new
from pages.kit import entries as controls
from pages.kit.cells import table_as_read
from pages.kit.findings import show_findings
from pages.kit.session import controlled, open_page, study_path, workspace
from pages.kit.show import plain_errors
from pages.kit.text import plain
from pages.kit.upload import clear_input, show_notices, table_input, understood_input

_KEY = "new-study"
_EXAMPLE_NAMES = {1: "e.g. Temperature", 2: "e.g. Time", 3: "e.g. Energy", 4: "e.g. Moisture"}
_WAYS = ("From a table of batches", "No batches yet")


def show() -> None:
    st.title("New study", anchor=False)
    way = st.segmented_control(
        "How to start",
        _WAYS,
        default=_WAYS[0],
        required=True,
        key="start",
        label_visibility="collapsed",
        persist_state="session",
    )
    with plain_errors():
        _from_table() if way == _WAYS[0] else _by_hand()


def _from_table() -> None:
    table = table_input(_KEY, "Upload a sheet with a row for each batch: its settings and its results")
    if table is None:
        return
    draft = st.session_state.get("table-draft")
    if draft is None or draft["table"] is not table:
        title = " ".join(PurePath(table.filename).stem.replace("_", " ").split())
        draft = st.session_state["table-draft"] = {
            "table": table,
            "entries": proposed_entries(table),
            "title": title[:1].upper() + title[1:],
        }
    _as_understood(table, understood_input(_KEY))
    st.subheader("2 · Confirm what each column is", anchor=False)
    st.caption(f"{controls.ROLE_HELP} All of it can be changed later.")
    titles = {"Column": 1.7, "Role": 1.1, "Unit": 0.9, "Kind": 1.1, "Goal": 1.6, "At least": 0.9, "At most": 0.9}
    for row, cells in controls.rows(draft["entries"], _KEY, titles):
        row.heading(cells[0])
        row.role(cells[1])
        if row.entry.role in MODELLED:
            row.kind(cells[3])
            if not row.entry.category:
                row.text(cells[2], "unit", "unit")
                if row.entry.role == "response":
                    row.aim(*cells[4:])
    st.subheader("3 · Name it", anchor=False)
    _create_from(table, draft)


def _as_understood(table: Table, understood: Understood) -> None:
    st.subheader("1 · Check the table as it was understood", anchor=False)
    shown = " The first 500 are shown." if len(table) > 500 else ""
    st.caption(f"{len(table):,} rows and {len(table.columns)} columns.{shown}")
    rows = understood.rows.head(500).set_axis(table.lines[:500]).rename_axis("Row")
    units = {
        name: unit for name, unit in understood.units.items() if unit and unit not in name and name == table[name].label
    }
    table_as_read(
        rows, {name: f"{name} ({unit})" for name, unit in units.items()}, height=250 if len(rows) > 6 else "auto"
    )
    show_notices(understood.notices)


def _named(draft: dict[str, Any], key: str) -> dict[str, Any]:
    st.text_input(
        "Name of the study",
        max_chars=80,
        width=420,
        **controlled(key, draft["title"], lambda title: draft.update(title=title)),
    )
    title = draft["title"].strip() or "My study"
    return {"name": free_name(workspace(), "-".join(title.lower().split())), "title": title}


def _create_from(table: Table, draft: dict[str, Any]) -> None:
    study = declared(draft["entries"], **_named(draft, "title-from-table"))
    shape = [(v.name, v.role, v.category, v.unit) for v in study.variables]
    if draft.get("shape") != shape:
        draft.update(plan=preview_new(study, table), shape=shape)
    plan = draft["plan"]
    show_findings(plan, _KEY)
    for notice in plan.notices:
        if notice not in understood_input(_KEY).notices:
            st.caption(plain(notice))
    added, rejected = plan.counts["added"], plan.counts["rejected"]
    label = f"Create the study without the {rejected:,} rejected" if rejected else "Create the study"
    if st.button(label, type="primary", icon=":material/arrow_forward:", disabled=bool(rejected) and not added):
        with st.spinner(plain(f"Storing {added:,} batches")):
            create_from_table(workspace(), study, table, Options(skip_rejected=True))
            clear_input(_KEY)
            del st.session_state["table-draft"]
        open_page(study_path(study.name))


def _by_hand() -> None:
    st.markdown(
        "Say what you can set and what you will measure. The study then offers a run sheet for its first batches."
    )
    roles: list[Role] = ["setting", "setting", "response", "response"]
    blank = [Entry(name="Batch", role="id"), *(Entry(name="", role=role) for role in roles)]
    draft = st.session_state.setdefault("hand-draft", {"entries": blank, "title": ""})
    entries = draft["entries"]
    titles = {
        "Name": 1.5,
        "Role": 1.1,
        "Unit": 0.8,
        "Kind": 1.1,
        "Goal, or choices": 1.7,
        "Lowest": 0.9,
        "Highest": 0.9,
    }
    for row, cells in controls.rows(entries, "by-hand", titles):
        row.text(cells[0], "name", "name", _EXAMPLE_NAMES.get(row.position, ""))
        row.role(cells[1])
        row.kind(cells[3])
        if row.entry.role in MODELLED and row.entry.category:
            row.levels(cells[4])
        elif row.entry.role in MODELLED:
            row.text(cells[2], "unit", "unit")
            if row.entry.role == "response":
                row.aim(*cells[4:])
            else:
                row.number(cells[5], "low", "lowest")
                row.number(cells[6], "high", "highest")
    st.caption("Lowest and highest are the range to try for a setting, and the limits for a result.")
    st.button("Add a column", icon=":material/add:", on_click=entries.append, args=(Entry(name="", role="setting"),))
    named = _named(draft, "title-by-hand")
    if st.button("Create the study", type="primary", icon=":material/arrow_forward:"):
        study = declared([entry for entry in entries if entry.name], **named)
        check_plannable(study)
        create_study(workspace(), study)
        del st.session_state["hand-draft"]
        open_page(study_path(study.name))
