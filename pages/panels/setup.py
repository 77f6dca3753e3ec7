"""Everything that a study declares, to change at any time."""

from dataclasses import dataclass
from typing import Any

import streamlit as st

from fruitcore.errors import UserError, quoted
from fruitcore.tables.reading import Question
from fruitcore.workflows.changes import save_study
from fruitcore.workflows.drafts import MODELLED, Entry, declared, study_entries
from fruitcore.workflows.keeping import delete_study, export_study
from fruitcore.workflows.lab.calculators import TITLES
from fruitcore.workflows.studies import OpenStudy
from pages.kit import entries as controls
from pages.kit.downloads import download_file
from pages.kit.flash import flash, show_flash
from pages.kit.session import controlled, open_page, study_path
from pages.kit.show import plain_errors
from pages.kit.text import plain
from pages.kit.view import StudyView
from pages.panels import index_editor

_DETAILS = ("name", "title", "summary", "currency", "changed_on", "candidates", "lab")


@dataclass
class _Draft:
    """Edits that are not saved yet. They outlast a change of panel."""

    opened: OpenStudy
    entries: list[Entry]
    details: dict[str, Any]
    start: tuple[list[Entry], dict[str, Any]]
    question: Question | None = None

    @classmethod
    def of(cls, opened: OpenStudy) -> "_Draft":
        entries, details = study_entries(opened), {name: getattr(opened.study, name) for name in _DETAILS}
        return cls(opened, entries, details, (list(entries), dict(details)))

    @property
    def touched(self) -> bool:
        return (self.entries, self.details) != self.start


def show(view: StudyView) -> None:
    key = view.key("setup")
    draft = st.session_state.get(key)
    if draft is None or (draft.opened.revision != view.opened.revision and not draft.touched):
        draft = st.session_state[key] = _Draft.of(view.opened)
    show_flash()
    top = st.container()
    bar = top.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="center")
    sections = {"Settings": _settings, "Results": _results, "Columns and roles": _columns, "The study": _details}
    if not view.study.settings:
        sections = {"Results": _results} | sections
    with bar:
        section = view.choose_part("Part of the setup", list(sections))
    sections[section](view, draft, key)
    with top, plain_errors():
        _save_bar(bar, draft, key)


def _save_bar(bar: Any, draft: _Draft, key: str) -> None:
    bar = bar.container(horizontal=True, horizontal_alignment="right", vertical_alignment="center", width="content")
    bar.markdown(":orange-badge[:material/edit: Not saved yet]" if draft.touched else "", width="content")
    bar.button("Discard", type="tertiary", disabled=not draft.touched, on_click=st.session_state.pop, args=(key, None))
    # Never disabled: the click that leaves a field is often the click on this button.
    save = bar.button("Save changes", type="primary", icon=":material/save:")
    order: Any = None
    if question := draft.question:
        order = st.radio(plain(question.text), list(question.choices), None, question.choices.get, key=f"{key}-order")
    if not (save and draft.touched):
        return
    try:
        saved = save_study(draft.opened, declared(draft.entries, draft.opened.study, **draft.details), order)
    except Question as asked:
        if asked.option != "date_order":
            raise UserError(f"{asked.text} Correct that cell on the Batches panel.") from None
        draft.question = asked
        st.rerun()
    del st.session_state[key]
    flash("Saved.")
    open_page(study_path(saved.study.name), "Setup")


def _settings(view: StudyView, draft: _Draft, key: str) -> None:
    st.caption(
        "Recommendations stay within the range and on the dial's steps. Clear a range or a step to let it follow the "
        "batches. Savings are counted from today's setpoint. A window narrower than the line can hold gets a warning."
    )
    titles = {"Setting or given": 1.8, "Lowest": 1, "Highest": 1, "Dial step": 1, "Today": 1, "Holds to ±": 1}
    for row, cells in controls.rows(draft.entries, key, titles, lambda entry: entry.role in ("setting", "given")):
        row.heading(cells[0], by_label=True)
        if row.entry.category:
            row.level_today(cells[4])
            continue
        row.number(cells[1], "low", "lowest", "from batches")
        row.number(cells[2], "high", "highest", "from batches")
        row.number(cells[4], "today", "today")
        if row.entry.role == "setting":
            row.number(cells[3], "step", "dial step", "from range")
            row.number(cells[5], "hold", "holds to")


def _results(view: StudyView, draft: _Draft, key: str) -> None:
    st.caption(
        "Goals shape the trade-offs, and limits are what a window must meet. A price per unit turns a difference into "
        "money. No prediction leaves the possible values: 0 to 100 for a percentage, say."
    )
    price = f"Price ({currency})" if (currency := draft.details["currency"]) else "Price"
    titles = {"Result": 1.8, "Goal": 1.7, "At least": 1, "At most": 1, price: 1, "Possible from": 1, "Possible to": 1}
    for row, cells in controls.rows(draft.entries, key, titles, lambda e: e.role == "response" and not e.category):
        row.heading(cells[0], by_label=True)
        row.aim(*cells[1:4])
        row.number(cells[4], "price", "price")
        row.number(cells[5], "low", "possible from")
        row.number(cells[6], "high", "possible to")
    with plain_errors():
        index_editor.show(view)


def _columns(view: StudyView, draft: _Draft, key: str) -> None:
    st.caption(f"{controls.ROLE_HELP} Changing a unit here changes its name only; no stored number is converted.")
    titles = {"Column": 1.8, "Role": 1.1, "Shown as": 1.6, "Unit": 1, "Kind": 1.1, "Other headers": 1.5}
    for row, cells in controls.rows(draft.entries, key, titles):
        row.heading(cells[0])
        row.role(cells[1])
        if row.entry.role:
            row.text(cells[2], "label", "shown as", row.entry.name)
            row.kind(cells[4])
            row.aliases(cells[5])
        if row.entry.role in MODELLED and not row.entry.category:
            row.text(cells[3], "unit", "unit")
    with (
        st.form(f"{key}-add", clear_on_submit=True, border=False),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        name = st.text_input("A new column", placeholder="Its header", width=300).strip()
        if st.form_submit_button("Add", icon=":material/add:") and name:
            if name in [entry.name for entry in draft.entries]:
                st.error(plain(f"There is already a column {quoted(name)}."), icon=":material/error:")
            else:
                draft.entries.append(Entry(name=name, role="response", hint="no values yet"))
                st.rerun()


def _details(view: StudyView, draft: _Draft, key: str) -> None:
    def field(name: str, shown: Any = lambda value: value, read: Any = lambda value: value) -> dict[str, Any]:
        return controlled(
            f"{key}-{name}", shown(draft.details[name]), lambda value: draft.details.update({name: read(value)})
        )

    with st.grid(3):
        st.text_input("Title", max_chars=80, **field("title", read=lambda title: title.strip() or view.study.title))
        st.text_input(
            "Short name", help="For the page's address and the command line.", **field("name", read=str.strip)
        )
        st.text_input("Currency", max_chars=12, placeholder="Such as SAR", **field("currency"))
    st.text_input("Summary", help="Shown on the home page.", max_chars=300, **field("summary"))
    dated = any(entry.role == "time" for entry in draft.entries)
    with st.grid(3):
        st.date_input(
            "The process changed on",
            None,
            format="YYYY-MM-DD",
            disabled=not dated,
            help="Older batches stay stored, and stop training the models."
            if dated
            else "This needs a column with the role Date. Without one, exclude the older batches on the Batches panel.",
            **field("changed_on"),
        )
        st.multiselect("Lab calculators", list(TITLES), format_func=TITLES.__getitem__, **field("lab", list, tuple))
        if not any(entry.role == "setting" for entry in draft.entries):
            levelled = [e.name for e in draft.entries if e.role == "lot" or (e.role == "given" and e.category)]
            if draft.details["candidates"] not in levelled:
                draft.details["candidates"] = None
            st.selectbox("Rank the levels of", levelled, None, **field("candidates"))
    _whole_study(view)


def _whole_study(view: StudyView) -> None:
    opened = view.opened
    st.divider()
    with st.container(horizontal=True):
        download_file(
            "Export the study",
            lambda: export_study(opened),
            f"{view.study.name}.zip",
            help="study.toml with its rows, for another workspace.",
        )
        with st.popover("Delete the study", icon=":material/delete:"):
            st.markdown(plain(f"Delete {quoted(view.study.title)} and its {len(opened.rows):,} batches?"))
            st.caption("The Workspace page can bring it back.")
            if st.button("Yes, delete it", type="primary"):
                delete_study(opened)
                flash(f"Deleted {quoted(view.study.title)}. It can be brought back below.")
                open_page("workspace")
