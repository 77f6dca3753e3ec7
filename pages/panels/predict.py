"""What will come out at these conditions?"""

from collections.abc import Sequence
from functools import partial
from html import escape
from typing import Any

import streamlit as st

from fruitcore.study.digits import exact, quantity
from fruitcore.study.variable import Variable, round_step
from fruitcore.workflows.predicting import by_swing, is_outside, profiles_at, readings_at, starting_conditions
from pages.charts.profiles import LEGEND, profile_grid
from pages.kit.cards import cards_html
from pages.kit.session import controlled, rerun_only
from pages.kit.text import listed, plain
from pages.kit.view import StudyView
from pages.panels import predict_sheet

CURVES_AT_ONCE = 5
_RESULTS = "predicted"
_OUTSIDE = (
    '<div class="fc-warning fc-doubt" role="alert"><b>Outside the data.</b> '
    "No batches were run near this combination of conditions. Treat these figures as guesses.</div>"
)


def show(view: StudyView) -> None:
    view.predictor  # noqa: B018  Fitted before the columns, so that its progress spans the page.
    left, right = st.columns([1, 3], gap="medium")
    with left:
        _controls(view)
        _shortcuts(view)
    with right.container(key="results"):
        above = st.container()
        drawn = _curves_to_draw(view)
        with above:
            _results(view, *drawn)
    predict_sheet.show(view)


@st.fragment(key=_RESULTS)
def _results(view: StudyView, inputs: Sequence[Variable], responses: Sequence[Variable]) -> None:
    """All that a move of a control changes. It is one element, since the browser goes over the whole page for each."""
    predictor, aim, conditions = view.predictor, view.aim, view.conditions
    readings = readings_at(predictor, aim, conditions)
    parts = [_OUTSIDE] if is_outside(predictor, conditions) else []
    parts.append(cards_html(sorted(readings, key=lambda reading: _has_no_aim(view, reading.response))))
    if unusable := [r.response.caption for r in readings if r.verdict == "not usable"]:
        parts.append(_note(f"The conditions do not predict {listed(unusable)}. Models says what would help."))
    if inputs and responses:
        profiles = profiles_at(predictor, conditions, inputs, [v.name for v in responses])
        parts += [profile_grid(profiles, responses, aim.limits), _note(LEGEND)]
    st.html(f'<div class="fc-results">{"".join(parts)}</div>')


def _note(text: str) -> str:
    return f'<div class="fc-note">{escape(text)}</div>'


def _moved(view: StudyView, name: str, value: float | str) -> None:
    view.set_conditions({name: value})
    rerun_only(_RESULTS)


def _has_no_aim(view: StudyView, response: Variable) -> bool:
    return response.name not in view.aim.goals and response.name not in view.aim.limits


@st.fragment
def _controls(view: StudyView) -> None:
    conditions, typed = view.conditions, st.session_state.get(view.key("typed"), False)
    with st.container(gap="xsmall", key="controls"):
        for title, inputs in (("Settings", view.study.settings), ("Incoming conditions", view.study.givens)):
            if inputs:
                st.markdown(f"**{title}**")
                for variable in inputs:
                    _control(view, variable, conditions[variable.name], typed)


def _shortcuts(view: StudyView) -> None:
    places = {"Reset": starting_conditions(view.predictor, view.aim)}
    places |= {mark.title: mark.at for mark in view.study.marks}
    if view.picked:
        places["Picked trade-off"] = dict(view.picked)
    with st.container(horizontal=True, gap="xsmall", vertical_alignment="center"):
        for title, place in places.items():
            st.button(plain(title), on_click=view.set_conditions, args=(place,), size="small")
        st.toggle("Type the values", key=view.key("typed"), persist_state="session")


def _control(view: StudyView, variable: Variable, value: float | str, typed: bool) -> None:
    label = plain(variable.title)
    if not _varies(variable):
        st.caption(plain(f"{variable.caption}: fixed at {quantity(variable, value)} in every batch"))
        return
    key = view.key(f"{'typed' if typed else 'at'}-{variable.name}")
    widget = controlled(key, value, partial(_moved, view, variable.name))
    if variable.category:
        st.selectbox(label, variable.levels, **widget)
    elif typed:
        st.number_input(label, step=variable.step, format="%g", required=True, **widget)
    else:
        _slider(label, variable, float(value), widget)


def _slider(label: str, variable: Variable, value: float, widget: dict[str, Any]) -> None:
    ends = [value, variable.low or 0.0, variable.high or 0.0]
    dial = variable.but(step=variable.step or round_step(ends[2] - ends[1]))
    low, high = float(dial.on_dial(min(ends), "down")), float(dial.on_dial(max(ends), "up"))
    step = dial.step or 1.0
    st.slider(label, low, high, step=step, format=f"%.{len(exact(step).partition('.')[2])}f", **widget)


def _varies(variable: Variable) -> bool:
    return len(variable.levels) > 1 if variable.category else variable.low != variable.high


def _curves_to_draw(view: StudyView) -> tuple[list[Variable], list[Variable]]:
    aim, reports = view.aim, view.predictor.reports
    inputs = [v for v in (*view.study.settings, *view.study.givens) if _varies(v)]
    responses = [v for v in view.predictor.responses if not v.category and reports[v.name].verdict != "not usable"]
    if not inputs or not responses:
        return [], []
    responses.sort(key=lambda v: (v.name not in aim.goals, v.name not in aim.limits))
    if len(inputs) > CURVES_AT_ONCE:
        inputs = by_swing(view.predictor, tuple(inputs), tuple(v.name for v in responses[:CURVES_AT_ONCE]))
    return _chosen(view, "Conditions drawn", inputs), _chosen(view, "Results drawn", responses)


def _chosen(view: StudyView, label: str, variables: Sequence[Variable]) -> list[Variable]:
    """All of them where they fit; else the visitor's choice."""
    if len(variables) <= CURVES_AT_ONCE:
        return list(variables)
    captions = {v.name: v.caption for v in variables}
    first = list(captions)[: CURVES_AT_ONCE - 1]
    names = st.multiselect(
        label,
        captions,
        first,
        format_func=captions.__getitem__,
        max_selections=8,
        key=view.key(label),
        persist_state="session",
    )
    return [view.study[name] for name in names or first]
