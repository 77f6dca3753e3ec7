"""A window for each kind of incoming fruit."""

import streamlit as st

from fruitcore.optimise.window.fruit import Split
from fruitcore.optimise.window.record import Record, window_table
from fruitcore.optimise.window.refusal import NoWindow
from fruitcore.optimise.window.words import cautions
from fruitcore.workflows.windows import drafts_by_fruit, fruit_table, windows_by_fruit
from pages.kit.downloads import download_table
from pages.kit.show import words_table
from pages.kit.text import in_plant_words, plain
from pages.kit.view import StudyView
from pages.kit.work import compute
from pages.panels.window.actions import issue_button
from pages.panels.window.question import Question
from pages.panels.window.register import look_up


def show(view: StudyView, question: Question) -> None:
    predictor = view.predictor
    if not (by := _splits(view)):
        st.info("Choose what to split by: you get a window for each level or band.")
        return
    table = compute(
        ("windows by fruit", *question.key(view), *by.items()),
        "Searching",
        lambda progress: windows_by_fruit(predictor, question.aim, by, question.near, progress),
    )
    drafts = drafts_by_fruit(view.opened, table)
    with st.card(
        "Windows by incoming fruit", caption="The setpoint, then its range.", height="content", key="by-fruit"
    ):
        words_table(fruit_table(view.study, table))
        _cautions(drafts)
        if drafts:
            with st.container(horizontal=True):
                download_table("Download the table", window_table(drafts), f"{view.study.name}-windows", type="primary")
                issue_button(view, lambda name: drafts_by_fruit(view.opened, table, name), "Issue them all")
        if refused := [(row.title, row.found) for row in table if isinstance(row.found, NoWindow)]:
            with st.expander("Why some fruit has no window", expanded=not drafts):
                for title, refusal in refused:
                    why = in_plant_words(view.study, f"{refusal.reason} {refusal.remedy}")
                    st.markdown(f"**{plain(title)}.** {plain(why)}")
    if drafts:
        look_up(view, drafts, "these drafts")


def _cautions(drafts: list[Record]) -> None:
    """Each once, with the fruit that it concerns unless that is all of it."""
    concerned: dict[str, list[str]] = {}
    for record in drafts:
        for text in cautions(record.window):
            concerned.setdefault(text, []).append(record.name)
    for text, names in concerned.items():
        whose = f"**{plain('; '.join(names))}.** " * (len(names) < len(drafts))
        st.warning(whose + plain(text))


def _splits(view: StudyView) -> dict[str, Split]:
    study = view.study
    usual = [next((v.name for v in study.givens if v.category == kind), None) for kind in (True, False)]
    with st.container(horizontal=True):
        names = st.multiselect(
            "Split by",
            [v.name for v in study.givens],
            [name for name in usual if name],
            format_func=lambda name: study[name].caption,
            key=view.key("split-by"),
            persist_state="session",
        )
        return {
            name: 1
            if study[name].category
            else st.number_input(
                plain(f"Bands of {study[name].caption}"),
                *(1, 10, 3),
                width=220,
                key=view.key(f"bands-{name}"),
                persist_state="session",
            )
            for name in names
        }
