"""What belongs to one visitor, whichever page they are on."""

from collections.abc import Callable
from typing import Any, NoReturn

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from fruitcore.errors import UserError
from fruitcore.store.workspace import Workspace
from pages.kit.text import plain


def workspace() -> Workspace:
    return Workspace(user=st.session_state.get("user", ""))


def study_path(name: str) -> str:
    return f"study-{name}"


def open_page(path: str, panel: str | None = None) -> NoReturn:
    """Goes to the page at `path`, even one that was created in this run. Not for callbacks."""
    st.session_state["next_page"] = path
    if panel:
        st.session_state["next_panel"] = panel
    st.rerun()


def rerun_only(fragment: str) -> None:
    """For the callback of a widget in one fragment: reruns the fragment with this key instead.

    A click elsewhere that arrives with the widget's change still gets its full rerun, which Streamlit would drop.
    """
    if (run := get_script_run_ctx()) and run.fragment_ids_this_run:
        st.rerun(fragment)


def controlled(key: str, value: Any, changed: Callable[[Any], object]) -> dict[str, Any]:
    """Keyword arguments for a widget that shows `value` and hands each edit to `changed`."""

    def on_change() -> None:
        try:
            changed(st.session_state[key])
        except UserError as error:
            st.toast(plain(error), icon=":material/error:", duration="long")

    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    return {"key": key, "on_change": on_change}
