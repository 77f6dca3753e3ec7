"""Photo check: train on a folder of photos per variety, then check incoming lots."""

from functools import partial
from pathlib import Path

import streamlit as st

from fruitcore.photos.backbones import DINO, RESNET, WeightsMissing, install_from
from fruitcore.workflows.photos.sets import PhotoSet, find_set, list_sets
from pages.kit.lazy import lazy_tabs
from pages.kit.session import controlled, workspace
from pages.kit.show import plain_errors
from pages.kit.text import listed, plain
from pages.panels.photos import accuracy, background, first_steps, library, lot_check, papers_method

_WEIGHTS = {DINO: "", RESNET: ", for the paper's method only"}
_OFFLINE = (
    "The pretrained network could not be downloaded. Your photos are stored. Try again once this computer is "
    "connected, or follow “No internet on this computer?” at the foot of this page."
)
_PANELS = {
    "Check a lot": lot_check.show,
    "Accuracy": accuracy.show,
    "Training photos": library.show,
    "Paper's method": papers_method.show,
}


def show() -> None:
    background.collect(st.session_state.get(background.CHOSEN, ""))
    name = _heading()
    photo_set = find_set(workspace(), name) if name else None
    running, problem = background.is_running(name), background.problem(name)
    # One container whatever it holds, so that the tabs below keep their place and their state.
    with st.container():
        if running:
            background.progress_bar(name)
        if problem:
            st.error(_OFFLINE if isinstance(problem, WeightsMissing) else plain(problem), icon=":material/error:")
        if photo_set and photo_set.skipped:
            _skipped(photo_set)
    with st.container(), plain_errors():
        if photo_set and photo_set.method:
            _trained(photo_set)
        elif photo_set and not running:
            _untrained(photo_set)
        elif not running:
            first_steps.show()
    _weights_folder(wanted=isinstance(problem, WeightsMissing))


def _heading() -> str:
    """Returns the name of the chosen set, or "" for a new one."""
    names = list_sets(workspace())
    linked = st.query_params.get("set")
    name = st.session_state.setdefault(background.CHOSEN, linked if linked in names else next(iter(names), ""))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title("Photo check", anchor=False)
        if names:
            st.selectbox(
                "Photo set",
                names,
                index=None,
                placeholder="Open a photo set",
                label_visibility="collapsed",
                width=260,
                **controlled("photo_set_box", name if name in names else None, background.choose),
            )
            st.button("New photo set", icon=":material/add:", on_click=background.choose, args=("",), disabled=not name)
    if name in names:
        st.query_params["set"] = name
    elif linked:
        del st.query_params["set"]
    return str(name)


def _skipped(photo_set: PhotoSet) -> None:
    with st.expander(f"Files skipped in the last upload: {len(photo_set.skipped):,}", icon=":material/hide_image:"):
        st.text("\n".join(photo_set.skipped[:500]))


def _trained(photo_set: PhotoSet) -> None:
    if photo_set.drawn:
        st.badge(
            "Drawn pictures, not photos: they show the flow, and say nothing about real fruit",
            icon=":material/draw:",
            color="orange",
        )
    with st.container():
        if not photo_set.is_current(photo_set.model) and not background.is_running(photo_set.name):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.warning("The photos or labels have changed since the model was trained.", icon=":material/history:")
                background.train_button("Train again", photo_set)
    panels = {title: partial(panel, photo_set) for title, panel in _PANELS.items()}
    lazy_tabs(panels, "photo_panel", bind="query-params")


def _untrained(photo_set: PhotoSet) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.info("Your photos are stored, but not trained on yet.", icon=":material/info:")
        background.train_button("Train", photo_set)
    library.show(photo_set)


def _weights_folder(wanted: bool) -> None:
    st.space("small")
    with st.expander("No internet on this computer?", expanded=wanted), st.form("photo_weights", border=False):
        st.markdown(
            "Fruitcore downloads a pretrained network the first time it looks at a photo; your photos never leave "
            "this computer. Without a connection, download the weights elsewhere, copy them into a folder here, and "
            "name it below."
        )
        st.markdown("\n".join(f"- [{b.title}]({b.address}), {b.size / 1e6:.0f} MB{use}" for b, use in _WEIGHTS.items()))
        folder = st.text_input("Weights folder")
        if st.form_submit_button("Use these weights") and folder.strip():
            with plain_errors(), st.spinner("Checking the weights"):
                found = install_from(Path(folder.strip().strip('"')))
                st.success(f"{listed([backbone.title for backbone in found])}: ready. You can train and check now.")
