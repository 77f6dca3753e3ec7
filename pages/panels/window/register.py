"""Which windows are in force, which came before, and which one is for this lot?"""

from dataclasses import replace
from datetime import date, datetime
from functools import partial

import pandas as pd
import streamlit as st

from fruitcore.errors import UserError
from fruitcore.optimise.window.record import Record, window_table
from fruitcore.optimise.window.summaries import register_table, results_table, settings_table
from fruitcore.optimise.window.words import cautions, fruit_text, promise
from fruitcore.study.variable import Variable
from fruitcore.workflows import issuing
from fruitcore.workflows.runs import confirming_sheet
from pages.kit.downloads import download_table
from pages.kit.flash import flash
from pages.kit.show import table, words_table
from pages.kit.text import plain
from pages.kit.view import StudyView
from pages.kit.work import compute
from pages.panels.window.actions import card_button


def warn_of_contradicted(view: StudyView) -> None:
    texts = [
        f'Newer data disagrees with "{record.title}", which is in force. {record.evidence.why}'
        for record in _kept(view)
        if record.status == "issued" and record.evidence.verdict == "contradicted"
    ]
    # Always taken, so that what follows keeps its place on the page.
    place = st.empty()
    if texts:
        place.error(plain("\n".join([*texts, "Find a new window, or withdraw the old."])), icon=":material/error:")


def _kept(view: StudyView) -> list[Record]:
    opened = view.opened
    if not issuing.kept_windows(opened):
        return []
    key = ("weighed windows", opened.workspace.path, opened.workspace.stamp, *view.version)
    return compute(key, "Weighing the issued windows", partial(issuing.weighed_windows, opened))


def show(view: StudyView) -> None:
    if not (records := _kept(view)):
        st.info("No window has been issued yet. Choose Find a window, then Issue.")
        return
    if not (in_force := [record for record in records if record.status == "issued"]):
        st.info("No window is in force. Choose Find a window, then Issue.", icon=":material/info:")
    if view.study.givens and in_force:
        look_up(view, in_force, "the windows in force")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        text = st.text_input("Search", placeholder="Name, reason, fruit or person", key=view.key("window-search"))
        day = st.date_input("In force on", None, format="YYYY-MM-DD", width=170, key=view.key("window-day"))
        download_table("Download them all", window_table(records), f"{view.study.name}-all-windows")
    if not (
        shown := issuing.matching(list(map(_in_local_time, records)), text, day if isinstance(day, date) else None)
    ):
        st.info("No window matches. Clear the search or the date.")
        return
    # Keyed by what is listed, so that a ticked row never comes to mean another window.
    key = view.key(f"register-{hash(tuple(record.id for record in shown))}")
    event = table(register_table(shown), key=key, on_select="rerun", selection_mode="single-row-required")
    chosen = shown[next(iter(event["selection"]["rows"]), 0)]
    _details(view, next(record for record in records if record.id == chosen.id))


def _in_local_time(record: Record) -> Record:
    """For the list and its search only: a day is the visitor's, as in the log. Files keep UTC."""

    def local(moment: datetime) -> datetime:
        return pd.Timestamp(moment, tz="UTC").tz_convert(st.context.timezone).tz_localize(None)

    return replace(record, created=local(record.created), ended=record.ended and local(record.ended))


def look_up(view: StudyView, records: list[Record], among: str) -> None:
    with st.card("This lot arrived. What do I set?", caption=f"Looks among {among}.", height="content", key="look-up"):
        with st.container(horizontal=True):
            lot = {v.name: _given(view, v) for v in view.study.givens}
        if None in lot.values():
            return
        try:
            record = issuing.window_for(records, {name: value for name, value in lot.items() if value is not None})
        except UserError as error:
            st.warning(plain(error), icon=":material/block:")
            return
        st.markdown(f"**{plain(record.title)}** covers it ({record.status}, {record.evidence.verdict}).")
        words_table(settings_table(record.window))


def _given(view: StudyView, given: Variable) -> float | str | None:
    key, label = view.key(f"lot-{given.name}"), plain(f"The lot's {given.title}")
    if given.category:
        return st.selectbox(label, given.levels, None, width=240, key=key, persist_state="session")
    return st.number_input(label, value=None, format="%g", width=240, key=key, persist_state="session")


def _details(view: StudyView, record: Record) -> None:
    window, evidence = record.window, record.evidence
    model = partial(issuing.model_behind, view.opened, record)
    fruit = plain(f"For {fruit_text(window)}") if window.study.givens else None
    with st.card(plain(f"{record.title}: {record.status}"), caption=fruit, height="content", key="window-record"):
        alert = {"unconfirmed": st.warning, "confirmed": st.success, "contradicted": st.error}[evidence.verdict]
        alert(f"**{evidence.verdict.capitalize()}.** {plain(evidence.why)}")
        settings, results = st.columns([1, 2], gap="medium")
        with settings:
            words_table(settings_table(window))
        with results:
            words_table(results_table(window))
        behind = f"Model: {window.model}, on {record.data_source} batches (data {record.data_hash})."
        st.caption(plain(" ".join([promise(window), *cautions(window), behind])))
        with st.container(horizontal=True):
            download_table("Download the window", window_table([record]), record.title, type="primary")
            card_button(record, model)
            opened, source = view.opened, record.data_source
            download_table(
                "Confirmation runs",
                lambda: confirming_sheet(opened, model(), window).rows,
                f"{record.title}-confirmation",
                source,
            )
            download_table(
                "Its batches", lambda: issuing.batches_behind(opened, record), f"{record.title}-data", source
            )
            _status_buttons(view, record)


def _status_buttons(view: StudyView, record: Record) -> None:
    if record.status == "draft":
        if st.button("Put in force", icon=":material/approval:", help="Supersedes any window for the same fruit."):
            issuing.issue_draft(view.opened, record)
            st.rerun()
        if st.button("Discard the draft", type="tertiary"):
            issuing.discard_draft(view.opened, record)
            st.rerun()
    elif record.status == "issued":
        with st.popover("Withdraw", type="tertiary"), st.form(view.key("withdraw"), border=False):
            st.write("It stays in this list as superseded, and cannot be put back in force.")
            reason = st.text_input("Reason, for the log", max_chars=500)
            if st.form_submit_button("Withdraw it now"):
                issuing.withdraw(view.opened, record, reason)
                flash(f'"{record.title}" is withdrawn. Take its card down from the line.')
                st.rerun()
