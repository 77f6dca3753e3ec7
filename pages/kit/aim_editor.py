"""The controls for goals, limits and held conditions."""

from functools import partial
from typing import Any

import streamlit as st

from fruitcore.optimise.window.window import GIVEN_DIGITS
from fruitcore.optimise.window.words import held_text
from fruitcore.study.aim import Aim, Limit
from fruitcore.study.digits import exact, limit_text, with_unit
from fruitcore.study.study import Study
from fruitcore.study.variable import Variable
from fruitcore.workflows.changes import save_study
from pages.kit.entries import WAYS
from pages.kit.session import controlled
from pages.kit.text import listed, plain
from pages.kit.view import StudyView


def aim_editor(
    view: StudyView, *, goals: bool = True, held: bool = True, bands: bool = False, expanded: bool = False
) -> None:
    """A line that sums up `view.aim` and opens on its controls. With `bands`, a given can be held to a range."""
    parts = ["goals"] * goals + ["limits"] + ["incoming conditions"] * bool(held and view.study.givens)
    title = f"Change the {listed(parts)}"
    box = st.expander(title, expanded, key=view.key(title), icon=":material/tune:", on_change="rerun")
    if not box.open:
        st.caption(plain(summary(view.study, view.aim, goals=goals)))
        return
    with box:
        _headings("Result", *["Goal"] * goals, "At least", "At most")
        for response in view.study.responses:
            if not response.category:
                _response_row(view, response, goals)
        if held:
            _inputs(view, bands)
        _keep_or_reset(view)


def _inputs(view: StudyView, bands: bool) -> None:
    if view.study.givens:
        st.markdown("**Incoming conditions**")
        with st.grid(3):
            for given in view.study.givens:
                _held(view, given, bands)
    with st.expander("Hard bounds on the settings"):
        _headings("Setting", "At least", "At most", "Hold at")
        for setting in view.study.settings:
            _setting_row(view, setting)


def summary(study: Study, aim: Aim, *, goals: bool = True) -> str:
    def goal_text(variable: Variable) -> str:
        goal = aim.goals[variable.name]
        if isinstance(goal, str):
            return f"{variable.caption} {'low' if goal == 'min' else 'high'}"
        return f"{variable.caption} at {with_unit(variable, exact(goal))}"

    parts = {
        "Goals": [goal_text(study[name]) for name in aim.goals if goals],
        "Limits": [f"{study[name].caption} {limit_text(study[name], limit)}" for name, limit in aim.limits.items()],
        "Held": [held_text(study, {name: value}) for name, value in aim.fixed.items()],
    }
    return " ".join(f"{part}: {'; '.join(items)}." for part, items in parts.items() if items) or "None set yet."


def _put(view: StudyView, part: str, name: str, value: object) -> None:
    entries = {**getattr(view.aim, part), name: value}
    view.aim = view.aim.but(**{part: {key: entry for key, entry in entries.items() if entry is not None}})


def _cells(count: int, goal: bool) -> list[Any]:
    return st.columns([1.3] + [1.7] * goal + [1] * (count - 1 - goal), vertical_alignment="center")


def _headings(*titles: str) -> None:
    for cell, title in zip(_cells(len(titles), "Goal" in titles), titles, strict=True):
        cell.caption(title)


def _row(variable: Variable, cells: int, goal: bool = False) -> list[Any]:
    name, *rest = _cells(cells + 1, goal)
    name.markdown(plain(variable.title))
    return rest


def _number(place: Any, variable: Variable, what: str, **widget: Any) -> None:
    label = plain(f"{variable.caption} {what}")
    place.number_input(label, value=None, format="%g", placeholder="none", label_visibility="collapsed", **widget)


def _response_row(view: StudyView, response: Variable, goals: bool) -> None:
    cells = _row(response, 3 if goals else 2, goals)
    if goals:
        _goal(view, response, cells[0])
    _limit(view, response, *cells[-2:])


def _goal(view: StudyView, response: Variable, cell: Any) -> None:
    put = partial(_put, view, "goals", response.name)
    goal = view.aim.goals.get(response.name, "none")

    def choose(way: str) -> None:
        typical = float(f"{view.opened.rows[response.name].median():.3g}")
        put({"none": None, "target": typical}.get(way, way))

    cell.selectbox(
        plain(f"{response.caption} goal"),
        list(WAYS),
        format_func=WAYS.__getitem__,
        label_visibility="collapsed",
        **controlled(view.key(f"goal-{response.name}"), goal if isinstance(goal, str) else "target", choose),
    )
    if not isinstance(goal, str):
        _number(cell, response, "target", **controlled(view.key(f"target-{response.name}"), goal, put))


def _limit(view: StudyView, variable: Variable, low_cell: Any, high_cell: Any) -> None:
    def current() -> Limit:
        return view.aim.limits.get(variable.name, Limit())

    def change(end: str, value: float | None) -> None:
        limit = current().but(**{end: value})
        _put(view, "limits", variable.name, None if limit == Limit() else limit)

    for cell, end, words in ((low_cell, "low", "at least"), (high_cell, "high", "at most")):
        widget = controlled(view.key(f"{end}-{variable.name}"), getattr(current(), end), partial(change, end))
        _number(cell, variable, words, **widget)


def _setting_row(view: StudyView, setting: Variable) -> None:
    cells = _row(setting, 3)
    widget = controlled(
        view.key(f"fix-{setting.name}"), view.aim.fixed.get(setting.name), partial(_put, view, "fixed", setting.name)
    )
    if setting.category:
        label = plain(f"{setting.caption} hold at")
        cells[2].selectbox(label, setting.levels, None, placeholder="none", label_visibility="collapsed", **widget)
    else:
        _limit(view, setting, *cells[:2])
        if not isinstance(view.aim.fixed.get(setting.name), tuple):
            _number(cells[2], setting, "hold at", **widget)


def _held(view: StudyView, given: Variable, bands: bool) -> None:
    typical = view.predictor.typical[view.study.inputs.index(given)]
    held = view.aim.fixed.get(given.name)
    key, put = view.key(f"fix-{given.name}-{bands}"), partial(_put, view, "fixed", given.name)
    if given.category:
        st.selectbox(plain(given.title), given.levels, **controlled(key, held or given.levels[int(typical)], put))
        return
    value = float(f"{typical:.{GIVEN_DIGITS}g}") if held is None else held
    band = value if isinstance(value, tuple) else (float(value), float(value))
    if not bands:
        st.number_input(plain(given.title), format="%g", **controlled(key, sum(band) / 2, put))
        return
    low, high = st.columns(2)
    from_widget = controlled(f"{key}-from", band[0], lambda end: put((end, max(end, band[1]))))
    to_widget = controlled(f"{key}-to", band[1], lambda end: put((min(end, band[0]), end)))
    low.number_input(plain(f"{given.title} from"), format="%g", **from_widget)
    high.number_input(plain(f"{given.title} to"), format="%g", **to_widget)


def _keep_or_reset(view: StudyView) -> None:
    unchanged = view.aim == view.study.aim
    with st.container(horizontal=True):
        if not view.opened.bundled and st.button("Keep as the study's own", disabled=unchanged):
            save_study(view.opened, view.study.but(aim=view.aim))
            st.rerun()
        if st.button("Back to the study's own", disabled=unchanged, type="tertiary"):
            view.aim = view.study.aim
            st.rerun()
