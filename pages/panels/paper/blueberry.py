"""The blueberry paper's network, front and topologies."""

import streamlit as st

from fruitcore.optimise.front import find_front
from fruitcore.papers.blueberry.checks import table4
from fruitcore.papers.blueberry.surface import RESPONSES, SETTINGS, printed_network
from fruitcore.workflows.papers import GENERATIONS, table1_front, topologies_rerun
from pages.charts.papers import overlaid, scatter
from pages.kit.downloads import download_table
from pages.kit.show import chart, table
from pages.kit.view import StudyView
from pages.kit.work import compute

_HEADERS = {
    "group": "Group",
    "activation": "Hidden activation",
    "hidden": "Hidden nodes",
    "output_activation": "Output activation",
    "printed_adjusted_r2": "Printed adjusted R²",
    "our_adjusted_r2": "Our adjusted R²",
    "printed_rmse": "Printed RMSE",
    "our_rmse": "Our RMSE",
    "our_rank": "Our rank",
}


def _network(view: StudyView) -> None:
    st.markdown(
        "The printed weights, evaluated at the 30 settings of Table 4. If they had made that table, each chart would "
        "be one rising straight line. **This rests on printed numbers alone.**"
    )
    stated = table4()
    outputs = printed_network(stated)
    with st.grid(len(RESPONSES), min_column_width=240):
        for name in RESPONSES:
            chart(scatter(stated[name], outputs[name], (view.study[name].title, "Printed network's output")))


def _front(view: StudyView) -> None:
    study, predictor = view.study, view.predictor
    st.markdown(
        "Table 4 over our fronts. Table 1's preset is NSGA-II with a population of 90, intermediate crossover at 90%, "
        "uniform mutation at 10% and tournaments of two. **Our fronts rest on simulated rows that were anchored to "
        "Table 4, so their closeness reproduces nothing.**"
    )
    across, up, length = st.columns([1, 1, 1.5])
    names = [*RESPONSES, *SETTINGS]
    axes = [
        study[cell.selectbox(label, names, place, lambda name: study[name].caption, key=view.key(f"paper-{label}"))]
        for cell, label, place in ((across, "Across", 1), (up, "Up", 2))
    ]
    generations = length.selectbox("Generations", list(GENERATIONS), format_func=GENERATIONS.__getitem__)
    preset = compute(
        ("table 1", predictor.key, generations),
        "Searching with Table 1's settings",
        lambda progress: table1_front(predictor, generations, progress),
    )
    usual = compute(("paper front", predictor.key), "Searching", lambda _: find_front(predictor, study.aim))
    fronts = {"Table 4": table4(), "Our front, within the limits": usual.table, "Table 1's preset": preset.table}
    chart(overlaid(fronts, axes), "paper-chart")
    download_table("Download the preset's front", preset.table, "blueberry-table1-front", view.opened.source)


def _topologies(view: StudyView) -> None:
    opened, study = view.opened, view.study
    st.markdown(
        "The 16 networks of Table 2, trained again by Levenberg-Marquardt on a 70/15/15 split that keeps replicates "
        "together. Our figures are from the test part; our rank is by cross-validation on the rest. "
        "**They rest on simulated rows, and say nothing about the paper's.**"
    )
    rerun = compute(("table 2", *view.version), "Training", lambda progress: topologies_rerun(opened, progress))
    name = st.selectbox("Result", RESPONSES, format_func=lambda name: study[name].title, width=320)
    table(rerun.loc[rerun["response"] == name, list(_HEADERS)].rename(columns=_HEADERS), height="content")
    st.caption("The paper chose group 3.")
    download_table("Download the comparison", rerun, "blueberry-topologies", opened.source)


SECTIONS = {"Printed network": _network, "Table 4 and our front": _front, "16 topologies": _topologies}
