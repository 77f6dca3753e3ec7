"""The sidebar, and the page that the address asks for."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

import streamlit as st

from fruitcore.workflows.studies import list_studies
from pages import access
from pages.kit.downloads import choose_form
from pages.kit.session import study_path, workspace
from pages.kit.show import plain_errors
from pages.kit.text import plain

_KIT = Path(__file__).parent / "kit"


def show() -> None:
    st.set_page_config(page_icon=_KIT / "icon.svg", layout="wide", initial_sidebar_state=236)
    st.logo(str(_KIT / "logo.svg"), icon_image=str(_KIT / "icon.svg"), size="large")
    st.html(_KIT / "style.css")
    st.html(_KIT / "study.css")
    user = st.session_state["user"] = access.admitted_user()
    if user is None:
        access.show_door()
        return
    with plain_errors():
        sections = _sections()
        current = st.navigation(sections, expanded=True)
        pages = {page.url_path: page for section in sections.values() for page in section}
        if wanted := pages.get(st.session_state.pop("next_page", None)):
            st.switch_page(wanted)
        st.session_state["pages"] = pages
        with st.sidebar:
            choose_form()
            access.show_user(user)
        current.run()


def _sections() -> dict[str, list[Any]]:
    studies: dict[bool, list[Any]] = {False: [], True: []}
    for study in list_studies(workspace()):
        page = st.Page(_shower("study", study.name), title=plain(study.title), url_path=study_path(study.name))
        studies[study.bundled].append(page)
    sections = {
        "": [
            st.Page(_shower("home"), title="Home", icon=":material/home:", url_path="home", default=True),
            st.Page(_shower("new_study"), title="New study", icon=":material/add:", url_path="new-study"),
            st.Page(_shower("photos"), title="Photo check", icon=":material/photo_camera:", url_path="photos"),
            st.Page(_shower("workspace"), title="Workspace", icon=":material/database:", url_path="workspace"),
        ],
        "Your studies": studies[False],
        "Examples": studies[True],
    }
    return {title: pages for title, pages in sections.items() if pages}


def _shower(module: str, *arguments: str) -> Callable[[], None]:
    """Imports a page only when it is opened."""
    return lambda: import_module(f"pages.{module}").show(*arguments)


def show_crash(error: Exception) -> bool:
    """Stands in for the traceback, which goes to the server's log."""
    st.container(key="crash").error(
        "Fruitcore could not finish this step. Your stored data is unchanged. "
        "Reload the page; if it happens again, the server's log has the details.",
        icon=":material/error:",
    )
    return True
