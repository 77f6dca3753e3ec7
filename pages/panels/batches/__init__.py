"""What the study has seen: its batches, the ways to add more, and the log."""

import pandas as pd
import streamlit as st

from fruitcore.errors import UserError
from fruitcore.study.variable import Variable
from fruitcore.tables.cells import kind_of, recorded
from fruitcore.tables.read import table_of
from fruitcore.workflows.batches import template
from fruitcore.workflows.import_plan import Options
from fruitcore.workflows.importing import import_table, preview
from pages.kit.downloads import download_table
from pages.kit.flash import flash, show_flash
from pages.kit.lazy import lazy_expander
from pages.kit.session import open_page, study_path
from pages.kit.show import plain_errors
from pages.kit.text import plain
from pages.kit.view import StudyView
from pages.panels.batches import log, stored, upload


def show(view: StudyView) -> None:
    show_flash()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader("Add your own batches" if view.opened.bundled else "Add batches", anchor=False)
        download_table("Blank template", template(view.study), f"{view.study.name}-template", type="tertiary")
    with plain_errors():
        upload.show(view)
    lazy_expander("Or type in one batch", lambda: _type_in(view), view.key("type-in"))
    with plain_errors():
        stored.show(view)
    if not view.opened.bundled:
        lazy_expander("Log of imports and changes", lambda: log.show(view), view.key("log"), ":material/history:")


def _type_in(view: StudyView) -> None:
    # A new key empties the form, which must happen only once the batch is stored.
    key = view.key(f"typed-{st.session_state.setdefault('typed', 0)}")
    with st.form(key, border=False, enter_to_submit=False):
        with st.grid(4):
            typed = {variable.name: _field(variable, key) for variable in recorded(view.study)}
        if not st.form_submit_button("Store this batch", type="primary"):
            return
    if not (values := {name: [value] for name, value in typed.items() if value not in (None, "")}):
        raise UserError("Fill in the batch's values. For a late result, its id and that result are enough.")
    table, options = table_of(pd.DataFrame(values), "typed-in.csv"), Options(all_new=True)
    plan = preview(view.opened, table, options)
    if len(plan.problems):
        st.error(plain("\n".join(_remarks(plan.problems))), icon=":material/error:")
    elif plan.counts["unchanged"]:
        st.info("That batch already has these values.", icon=":material/info:")
    else:
        name = import_table(view.opened, table, options).name
        done = (
            "Added the batch."
            if plan.counts["added"]
            else "Updated the batch with that id; the log keeps its old values."
        )
        flash(" ".join([done, *_remarks(plan.doubts)]))
        st.session_state["typed"] += 1
        open_page(study_path(name), "Batches")


def _remarks(found: pd.DataFrame) -> list[str]:
    return [f"{column}: {remark}" if column else remark for _, column, remark in found.itertuples(index=False)]


def _field(variable: Variable, form: str) -> object:
    label, key = plain(variable.title), f"{form}-{variable.name}"
    if variable.category:
        return st.selectbox(label, variable.levels, None, key=key, accept_new_options=True, placeholder="")
    if kind_of(variable) == "time":
        return st.date_input(label, None, key=key, format="YYYY-MM-DD")
    if kind_of(variable) == "number" and variable.role != "response":
        return st.number_input(label, value=None, format="%g", key=key)
    # Text, so that a result can be typed as the lab gives it: <0.5.
    return st.text_input(label, key=key)
