"""The page of any study, bundled or the user's own."""

from importlib import import_module

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from fruitcore.study.study import Study
from fruitcore.workflows.studies import open_study
from fruitcore.workflows.training import TooFewRows
from pages.kit import trial
from pages.kit.downloads import download_file
from pages.kit.session import workspace
from pages.kit.show import plain_errors
from pages.kit.text import plain
from pages.kit.view import StudyView
from pages.kit.work import compute


def show(name: str) -> None:
    view = StudyView(trial.tried(open_study(workspace(), name)))
    _heading(view)
    trial.notice(view.opened)
    panels = _panels(view.study, view.opened.bundled)
    title = _chosen_panel(list(panels))
    with _place_for(title), plain_errors():
        try:
            import_module(f"pages.panels.{panels[title]}").show(view)
        except TooFewRows as shortage:
            import_module("pages.panels.getting_started").show(view, shortage)


def _chosen_panel(titles: list[str]) -> str:
    """Buttons that look like tabs. The browser redraws real tabs three times at each move of a slider."""
    if (wanted := st.session_state.pop("next_panel", None)) in titles:
        st.session_state["panel"] = wanted
    return st.segmented_control(
        "Panel",
        titles,
        default=titles[0],
        required=True,
        key="panel",
        label_visibility="collapsed",
        width="stretch",
        bind="query-params",
    )


def _place_for(title: str) -> DeltaGenerator:
    """One of two places in turn, so that the last panel goes at once and does not linger while the next computes."""
    last, side = st.session_state.get("panel_place", (title, 0))
    side ^= title != last
    st.session_state["panel_place"] = (title, side)
    return [st.container() if place == side else st.empty() for place in (0, 1)][side]


def _heading(view: StudyView) -> None:
    opened = view.opened
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title(plain(opened.study.title), anchor=False, width="content")
        if opened.source == "simulated":
            st.badge(
                f"Example on {len(opened.rows):,} simulated rows",
                icon=":material/science:",
                color="orange",
                help="The paper's raw data is not public. Upload your own batches before you set a line by this.",
            )
        else:
            st.badge(f"{len(opened.rows):,} {opened.source} batch{'es' * (len(opened.rows) != 1)}", color="gray")
        st.space("stretch")
        wants_report = st.button("Report", icon=":material/description:", type="tertiary")
    if wants_report:
        _report(view)


@st.dialog("Study report")
def _report(view: StudyView) -> None:
    from pages.reports.report import study_report  # its chart renderer is slow to import

    with plain_errors():
        opened, predictor, aim = view.opened, view.predictor, view.aim
        key = ("report", *view.version, aim, opened.workspace.stamp)
        report = compute(key, "Writing the report", lambda progress: study_report(opened, predictor, aim, progress))
        st.markdown(
            "One file with the window, the trade-offs, the drivers and the models' errors. It opens in any browser."
        )
        download_file("Download the report", report.encode(), f"{opened.study.name}-report.html", type="primary")


def _panels(study: Study, bundled: bool) -> dict[str, str]:
    """Title to module. What the study declares decides which panels apply."""
    applies = [
        ("Predict", "predict", True),
        ("Trade-offs", "tradeoffs", study.settings),
        ("Window", "window", study.settings),
        ("Ranking", "candidates", study.candidates),
        ("Drivers", "drivers", True),
        ("Models", "models", True),
        ("Soft sensor", "sensor", study.sensors),
        ("Lab", "lab", study.lab),
        ("Batches", "batches", True),
        ("Monitor", "monitor", True),
        ("Setup", "setup", not bundled),
        ("Paper", "paper", study.paper and bundled),
    ]
    return {title: module for title, module, wanted in applies if wanted}
