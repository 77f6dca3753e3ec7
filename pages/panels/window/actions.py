"""Issuing windows and printing their cards, wherever they are shown."""

from collections.abc import Callable

import streamlit as st

from fruitcore.errors import quoted
from fruitcore.models.predictor import Predictor
from fruitcore.optimise.window.record import Record
from fruitcore.workflows import issuing
from pages.kit.downloads import download_file
from pages.kit.flash import flash
from pages.kit.show import plain_errors
from pages.kit.text import listed, plain
from pages.kit.view import StudyView


def issue_button(view: StudyView, drafts_named: Callable[[str], list[Record]], label: str = "Issue") -> None:
    if st.button(label, icon=":material/approval:"):
        _issue_dialog(view, drafts_named)


@st.dialog("Issue to the line")
def _issue_dialog(view: StudyView, drafts_named: Callable[[str], list[Record]]) -> None:
    st.caption("An issued window never changes. It keeps the batches, model and limits behind it.")
    with st.form("issue", border=False):
        name = st.text_input("Name", max_chars=80, placeholder="Spring drying").strip()
        reason = st.text_area("Reason", max_chars=500, height=80, placeholder="Less energy at the same quality")
        older = issuing.would_supersede(issuing.issued_windows(view.opened), drafts_named(name))
        titles = listed([quoted(record.title) for record in older])
        label = plain(f"Supersede {titles}{', for the same fruit' * bool(view.study.givens)}")
        same_fruit = not older or st.checkbox(label, True)
        with st.container(horizontal=True):
            issue = st.form_submit_button("Put in force", type="primary")
            keep = st.form_submit_button("Keep as a draft")
    if (issue or keep) and not name:
        st.error("Give the window a name, so that the line can find it.")
    elif issue or keep:
        with plain_errors():
            if issue:
                issuing.issue(view.opened, view.predictor, drafts_named(name), reason, same_fruit)
            else:
                issuing.keep_drafts(view.opened, view.predictor, drafts_named(name), reason)
            flash(f'"{name}" is {"in force" if issue else "kept as a draft"}. You will find it under Issued windows.')
            st.rerun()


def card_button(record: Record, model: Callable[[], Predictor]) -> None:
    """`model` fetches the one behind the window, on the click."""

    def page() -> bytes:
        from pages.reports.card import card

        return card(record, model()).encode()

    download_file("Card to print", page, f"{record.title}-card.html", icon=":material/print:")
