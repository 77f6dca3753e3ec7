"""What does the paper claim, and what do we compute?"""

from collections.abc import Callable, Mapping

import streamlit as st

from fruitcore.workflows.papers import paper_of
from pages.kit.text import plain
from pages.kit.view import StudyView
from pages.panels.paper import blueberry, claims, date_juice, jujube, tomato

_SECTIONS: dict[str | None, Mapping[str, Callable[[StudyView], None]]] = {
    "blueberry": blueberry.SECTIONS,
    "date-juice": date_juice.SECTIONS,
    "jujube": jujube.SECTIONS,
    "tomato": tomato.SECTIONS,
}


def show(view: StudyView) -> None:
    st.markdown(f"*{plain(paper_of(view.opened).title)}*")
    sections = {"Claims": claims.show, **_SECTIONS[view.study.paper]}
    sections[view.choose_part("Section", list(sections))](view)
