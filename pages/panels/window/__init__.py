"""Which settings can go into the procedure?"""

import streamlit as st

from pages.kit.flash import show_flash
from pages.kit.view import StudyView
from pages.panels import run_sheets
from pages.panels.window import by_fruit, finder, register
from pages.panels.window.question import ask


def show(view: StudyView) -> None:
    show_flash()
    register.warn_of_contradicted(view)
    toolbar = st.container(horizontal=True, vertical_alignment="center")
    parts = {
        "Find a window": lambda: finder.show(view, ask(view, toolbar)),
        "By incoming fruit": lambda: by_fruit.show(view, ask(view, toolbar)),
        "Issued windows": lambda: register.show(view),
        "Run sheets": lambda: run_sheets.show(view),
    }
    if not view.study.givens:
        del parts["By incoming fruit"]
    with toolbar:
        part = view.choose_part("Part", list(parts))
    parts[part]()
