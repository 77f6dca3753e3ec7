"""The choices that the questions of the Drivers panel share."""

from collections.abc import Sequence

import streamlit as st

from fruitcore.explain.drivers import Effects, effects_of
from fruitcore.study.variable import Variable
from pages.kit.text import plain
from pages.kit.view import StudyView
from pages.kit.work import compute


def choose(view: StudyView, label: str, variables: Sequence[Variable], key: str, index: int = 0) -> Variable:
    by_name = {v.name: v for v in variables}
    name = st.selectbox(
        label,
        list(by_name),
        min(index, len(by_name) - 1),
        format_func=lambda name: by_name[name].title,
        key=view.key(f"drivers-{key}"),
        persist_state="session",
        width=320,
    )
    return by_name[name]


def choose_response(view: StudyView, responses: Sequence[Variable]) -> Variable:
    """Opens on the first one that has drivers, if possible with a goal and a good model."""
    verdicts = {v.name: view.predictor.reports[v.name].verdict for v in responses}
    ranks = [(said == "not usable", name not in view.aim.goals, said == "rough") for name, said in verdicts.items()]
    return choose(view, "Result", responses, "response", ranks.index(min(ranks)))


def has_drivers(view: StudyView, response: Variable) -> bool:
    """Says so where the verdict limits what the drivers are worth."""
    report = view.predictor.reports[response.name]
    if report.verdict == "not usable":
        text = f"These batches do not show what drives {response.caption}: no model beats its average. {report.advice}"
        st.info(plain(text), icon=":material/help:")
    elif report.verdict == "rough":
        st.caption("This result's model is rough: trust the largest effects, and not the order of the small ones.")
    return report.verdict != "not usable"


def effects_for(view: StudyView, response: Variable) -> Effects:
    predictor = view.predictor
    key = ("effects", predictor.key, view.study, response.name)
    return compute(key, "Weighing the inputs", lambda _: effects_of(predictor, response.name))
