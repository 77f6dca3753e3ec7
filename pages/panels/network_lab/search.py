"""Searching for a network's design, and picking one of the results."""

import streamlit as st

from fruitcore.models.network.choosing import SEEDS, Ranked
from fruitcore.models.network.design import Design
from fruitcore.models.network.trial import Examples
from fruitcore.workflows.network_lab import SEARCHES, ranking_metrics, ranking_table, search
from pages.charts.network import error_by_size
from pages.kit.downloads import download_table
from pages.kit.show import chart, plain_errors, table
from pages.kit.work import compute
from pages.panels.network_lab.trial import Lab

_TITLES = {
    "rank": "Rank",
    "hidden": "Nodes",
    "trainer": "Trainer",
    "activation": "Hidden",
    "output_activation": "Output",
    "relative_error": "Error",
    "best_for_seeds": "Best for seeds",
    "r2_training": "R² training",
    "r2_validation": "R² validation",
    "r2_test": "R² test",
}


def search_designs(lab: Lab, examples: Examples, design: Design, version: tuple[object, ...]) -> None:
    with st.expander("Search for the best design", icon=":material/search:"), plain_errors():
        with st.container(horizontal=True, vertical_alignment="bottom"):
            way = st.selectbox(
                "Compare", list(SEARCHES), format_func=SEARCHES.__getitem__, key=lab.key("way"), width=320
            )
            seeds = (
                st.number_input("Seeds", 1, len(SEEDS), 3, key=lab.key("seeds"), width=130) if way == "bayesian" else 1
            )
            if st.button("Run the search", type="primary", key=lab.key("run")):
                st.session_state[lab.key("asked")] = (version, way, seeds, design)
        # The search keeps the design that it started from, so that picking a result does not start it again.
        *asked, base = st.session_state.get(lab.key("asked"), (None, design))
        if asked != [version, way, seeds]:
            st.caption("What the search does not vary stays as set above. It goes on if you look at another panel.")
            return
        key = (*version, way, seeds, base)
        ranked = compute(key, "Searching", lambda progress: search(examples, base, way, seeds, progress))
        _ranking(lab, ranked, key, by_size=way in ("sweep", "bayesian"))


def _ranking(lab: Lab, ranked: list[Ranked], key: tuple[object, ...], by_size: bool) -> None:
    rows, widget = compute((*key, "table"), "Ranking", lambda _: ranking_table(ranked)), lab.key(f"ranking-{hash(key)}")

    def pick(places: list[int]) -> None:
        for place in places:
            st.session_state[lab.key("picked")] = ranked[place].trial.design

    if by_size:
        chart(error_by_size(rows), "sweep")
    formats = {title: st.column_config.NumberColumn(format="%.3f") for name, title in _TITLES.items() if "r2" in name}
    table(
        rows[[name for name in _TITLES if name in rows]]
        .assign(relative_error=100 * rows["relative_error"])
        .rename(columns=_TITLES),
        column_config=formats | {"Error": st.column_config.NumberColumn(format="%.1f%%")},
        height=282 if len(rows) > 7 else "auto",
        key=widget,
        selection_mode="single-row",
        on_select=lambda: pick(st.session_state[widget]["selection"]["rows"]),
    )
    st.caption(
        "Error is the cross-validated RMSE as a share of the result's spread. The test batches play no part in the "
        "ranking. Tick a row to open that network below."
    )
    with st.container(horizontal=True):
        st.button("Open the best", on_click=pick, args=([0],), key=lab.key("best"))
        name = f"{lab.view.study.name}-networks"
        download_table("Download every measure", lambda: ranking_metrics(ranked), name, lab.view.opened.source)
