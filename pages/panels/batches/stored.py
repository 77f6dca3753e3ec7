"""The stored batches: find them, correct their cells, exclude and restore them."""

from typing import Any

import pandas as pd
import streamlit as st

from fruitcore.errors import UserError
from fruitcore.tables.cells import recorded
from fruitcore.tables.ids import named_batches
from fruitcore.workflows import corrections
from fruitcore.workflows.batches import Ledger, batch_table, ledger
from fruitcore.workflows.studies import open_study
from pages.kit.cells import for_grid, table_as_read
from pages.kit.downloads import download_table
from pages.kit.lazy import lazy_expander
from pages.kit.text import plain
from pages.kit.view import StudyView
from pages.panels.batches import log
from pages.panels.drivers import one_batch

_PAGE = 1000


def show(view: StudyView) -> None:
    opened, book = view.opened, ledger(view.opened)
    st.subheader(f"The example's {opened.source} rows" if opened.bundled else "Stored batches", anchor=False)
    if book.rows.empty:
        st.info("No batches yet. Upload a sheet above, or start from the blank template.", icon=":material/info:")
        return
    left_out = book.left_out.count()
    counts = f" In use for the models: {len(book.rows) - left_out:,}. Left out: {left_out:,}." if left_out else ""
    st.caption(f"Newest first.{counts}")
    with st.container(horizontal=True, vertical_alignment="center"):
        text = st.text_input(
            "Find",
            key=view.key("find"),
            placeholder="Find a batch",
            icon=":material/search:",
            label_visibility="collapsed",
            width=240,
        )
        only = bool(left_out) and st.toggle("Only those left out", key=view.key("only-left-out"))
        editing = not opened.bundled and st.toggle("Correct cells", key=view.key("editing"))
        keys = _page(view, book.find(text.strip(), only))
        download_table("Download all", lambda: batch_table(opened, True), f"{view.study.name}-batches")
    if keys.empty:
        st.info("No batch has a cell with that text.", icon=":material/search_off:")
    elif editing:
        _edit(view, book, keys, (text, only, st.session_state.get(view.key("page"))))
    else:
        _browse(view, book, keys)


def _page(view: StudyView, keys: pd.Index) -> pd.Index:
    if len(keys) <= _PAGE:
        return keys
    start = st.selectbox(
        "Batches shown",
        range(0, len(keys), _PAGE),
        format_func=lambda first: f"{first + 1:,} to {min(first + _PAGE, len(keys)):,}",
        key=view.key("page"),
        label_visibility="collapsed",
        width=200,
    )
    return keys[start : start + _PAGE]


def _titles(view: StudyView) -> dict[str, str]:
    return {v.name: v.title for v in view.study.variables} | {name: f"{name} (ignored)" for name in view.study.ignored}


def _browse(view: StudyView, book: Ledger, keys: pd.Index) -> None:
    rows = book.rows.loc[keys].join(book.others).rename_axis("No.")
    if book.left_out.count():
        rows.insert(0, "", book.left_out[keys])
    options: dict[str, Any] = {"hide_index": bool(view.study.column("id"))}
    if view.opened.bundled:
        table_as_read(rows, _titles(view), **options)
        return
    # A selection is a list of positions, so it must not outlast the rows that it was made on.
    key = view.key(f"batches-{view.opened.revision}-{hash(tuple(keys))}")
    with st.container(key="batch-table"):
        event = table_as_read(
            rows, _titles(view) | {"": "Left out"}, key=key, on_select="rerun", selection_mode="multi-row", **options
        )
    if chosen := keys[event["selection"]["rows"]].tolist():
        _act_on(view, book, chosen)
    else:
        st.caption("Tick a batch to see why it came out as it did, to exclude or restore it, or for its history.")


def _act_on(view: StudyView, book: Ledger, chosen: list[int]) -> None:
    excluded = [key for key in chosen if pd.notna(book.excluded[key])]
    with st.container(border=True):
        st.markdown(f"**{plain(named_batches(view.study, book.rows, chosen))}**")
        if excluded and st.button("Restore", icon=":material/undo:"):
            corrections.restore(view.opened, excluded)
            st.rerun()
        if len(excluded) < len(chosen):
            with st.form(view.key("exclude"), border=False), st.container(horizontal=True, vertical_alignment="bottom"):
                reason = st.text_input("Reason for excluding", placeholder="Such as: the sensor failed")
                if st.form_submit_button("Exclude", icon=":material/block:"):
                    corrections.exclude(view.opened, [key for key in chosen if key not in excluded], reason)
                    st.rerun()
        log.show_history(view, chosen)
        if len(chosen) == 1 and chosen[0] in view.opened.rows.index:
            batch = view.opened.rows.loc[chosen]
            lazy_expander("Why did it come out so?", lambda: one_batch.show_batch(view, batch), view.key("why"))


def _edit(view: StudyView, book: Ledger, keys: pd.Index, filters: tuple[object, ...]) -> None:
    """The grid keeps its rows and its key while it is the only one to change them, so that quick edits all arrive."""
    state = st.session_state.setdefault(view.key("grid"), {"round": 0})
    key = view.key(f"grid-{state['round']}")
    if (state.get("revision"), state.get("filters")) != (view.opened.revision, filters) or key not in st.session_state:
        rows = book.rows.loc[keys, [v.name for v in recorded(view.study)]].join(book.others).rename_axis("No.")
        state.update(round=state["round"] + 1, revision=view.opened.revision, filters=filters, rows=rows, saved={})
        key = view.key(f"grid-{state['round']}")
    frame, config = for_grid(state["rows"], _titles(view))
    with st.container(key="batch-grid"):
        st.data_editor(
            frame,
            key=key,
            column_config=config,
            placeholder="",
            disabled=["_index"],
            hide_index=bool(view.study.column("id")),
            on_change=_save,
            args=(view, state, key),
        )
    st.caption("Double-click a cell to change it. Each change is stored at once, and the log keeps the old value.")


def _save(view: StudyView, state: dict[str, Any], key: str) -> None:
    rows, edited = state["rows"], st.session_state[key]["edited_rows"]
    cells = {(int(y), int(column[1:])): value for y, row in edited.items() for column, value in row.items()}
    # A cell that is typed back to what it was drops out of the grid's list of edits.
    wanted = {place: rows.iat[place] for place in state["saved"]} | cells
    edits: dict[int, dict[str, object]] = {}
    for (y, x), value in wanted.items():
        if (y, x) not in state["saved"] or state["saved"][y, x] != value:
            number = rows.dtypes.iloc[x].kind == "f" and value is not None
            edits.setdefault(int(rows.index[y]), {})[rows.columns[x]] = float(value) if number else value
    try:
        corrections.correct(view.opened, edits)
        state.update(saved=cells, revision=open_study(view.opened.workspace, view.study.name).revision)
        st.toast("Stored.", icon=":material/check:", duration="short")
    except UserError as error:
        state["revision"] = None
        st.toast(plain(error), icon=":material/error:", duration="long")
