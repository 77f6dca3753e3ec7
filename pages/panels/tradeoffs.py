"""Which compromise between the goals do we want?"""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import altair as alt
import streamlit as st

from fruitcore.optimise.front import Front, find_front
from fruitcore.optimise.search import Search
from fruitcore.study.variable import Variable
from fruitcore.workflows.desirability import most_desirable_on
from fruitcore.workflows.fronts import against_today, assumptions, landmarks, omissions
from pages.charts.front import PICK, front_parallel, front_scatter
from pages.kit.aim_editor import aim_editor
from pages.kit.downloads import download_table
from pages.kit.lazy import lazy_expander
from pages.kit.show import table, words_table
from pages.kit.text import plain
from pages.kit.view import StudyView
from pages.kit.work import compute
from pages.panels.drivers.desirability import edit_desires


@dataclass
class _Pick:
    """A pick belongs to one front: on another, the same place is a different point."""

    front_id: str
    index: int


def show(view: StudyView) -> None:
    predictor = view.predictor
    aim_editor(view, expanded=not view.aim.goals)
    answer = st.container()
    aim, search = view.aim, _search_settings(view)
    with answer:
        key = ("front", predictor.key, view.study, aim, search)
        front = compute(
            key, "Searching for the best trade-offs", lambda progress: find_front(predictor, aim, search, progress)
        )
        pick = _current_pick(view, front)
        for notice in omissions(front):
            st.warning(plain(notice))
        drawing, details = st.columns([1.25, 1], gap="medium")
        with drawing:
            _front(view, front, pick)
        with details:
            _details(view, front, pick)


def _current_pick(view: StudyView, front: Front) -> _Pick:
    front_id = hashlib.sha256(front.points.tobytes() + front.costs.tobytes()).hexdigest()[:12]
    pick: _Pick | None = st.session_state.get(view.key("pick"))
    if pick is None or pick.front_id != front_id:
        pick = st.session_state[view.key("pick")] = _Pick(front_id, front.balanced)
    view.pick(front.conditions(pick.index))
    return pick


def _choose(view: StudyView, front: Front, pick: _Pick, index: int) -> None:
    pick.index = index
    view.set_conditions(front.conditions(index))


def _front(view: StudyView, front: Front, pick: _Pick) -> None:
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        form = view.choose_part("View", ["Scatter", "Parallel", "Table"])
        download_table("Download the front", front.table, f"{view.study.name}-front", view.opened.source)
    key = view.key(f"front-{form}-{pick.front_id}")

    def on_select(chosen: Callable[[dict], list[int]]) -> Callable[[], None]:
        def callback() -> None:
            for index in chosen(st.session_state[key]["selection"])[:1]:
                _choose(view, front, pick, index)

        return callback

    if form == "Table":
        table(front.table, view.study, key=key, selection_mode="single-row", on_select=on_select(lambda s: s["rows"]))
    else:
        place = st.container(key="front")
        drawing = (
            _scatter(view, front, pick)
            if form == "Scatter"
            else front_parallel(front, pick.index, _telling(view, front))
        )
        place.altair_chart(drawing, key=key, on_select=on_select(lambda s: [at["id"] for at in s[PICK] if "id" in at]))
    if len(front.goals) == 1:
        st.caption("With one goal there is nothing to trade: this is the best point for it.")
    elif len(front.points) == 1:
        st.caption("These goals do not conflict: one point is best for all of them.")
    else:
        st.caption(f"None of these {len(front.points)} points can gain on one goal without losing on another.")
    for notice in assumptions(front):
        st.caption(plain(notice))


def _telling(view: StudyView, front: Front) -> list[Variable]:
    """The free settings, then the results that have a goal or a limit."""
    free = [v for v, is_free in zip(view.study.inputs, front.space.free, strict=True) if is_free]
    aimed = [v for v in view.predictor.responses if v.name in front.goals or v.name in view.aim.limits]
    return free[: max(4, 16 - len(aimed))] + aimed


def _scatter(view: StudyView, front: Front, pick: _Pick) -> alt.LayerChart:
    study, predictor = view.study, view.predictor
    names = list(dict.fromkeys([*front.goals, *(v.name for v in (*study.settings, *predictor.responses))]))
    axes = []
    for i, (cell, label) in enumerate(zip(st.columns(3), ("Across", "Up", "Colour"), strict=True)):
        name = cell.selectbox(
            label,
            names,
            i if i < min(len(names), max(2, len(front.goals))) else None,
            format_func=lambda name: study[name].caption,
            placeholder="None",
            key=view.key(f"front-{label}-{'-'.join(front.goals)}"),
            persist_state="session",
        )
        axes += [study[name]] if name else []
    return front_scatter(front, pick.index, axes, landmarks(predictor, front))


def _details(view: StudyView, front: Front, pick: _Pick) -> None:
    title, hint = "Best point" if len(front.points) == 1 else "Your pick", None
    if len(front.points) > 1 and pick.index == front.balanced:
        title, hint = "Balanced point", "Click any other point to pick it."
    with st.card(title, caption=hint, key="picked", height="content"):
        with st.container(horizontal=True):
            to_window = partial(view.open_next, "Window")
            st.button("Get its operating window", type="primary", icon=":material/crop_free:", on_click=to_window)
            if st.button("Open in Predict"):
                view.set_conditions(front.conditions(pick.index))
                view.go_to("Predict")
        for rows in against_today(view.predictor, front.conditions(pick.index)):
            words_table(rows)
        if len(front.goals) > 1:
            picker = partial(_by_desirability, view, front, pick)
            lazy_expander("Pick by desirability", picker, view.key("by-desirability"), type="compact")
        if all(v.today is None for v in view.study.settings):
            st.caption("Today stands for the usual settings in your batches. Setup takes your real setpoint.")


def _by_desirability(view: StudyView, front: Front, pick: _Pick) -> None:
    best = most_desirable_on(front, edit_desires(view))
    st.button("Pick the most desirable point", on_click=_choose, args=(view, front, pick, best))


def _search_settings(view: StudyView) -> Search:
    usual = Search()
    with st.expander("Search settings (NSGA-II)", type="compact"), st.container(horizontal=True):
        fields: dict[str, tuple[str, Any, Any, Any]] = {
            "population": ("Population", 10, 500, usual.population),
            "generations": ("Generations", 1, 1000, usual.generations),
            "crossover": ("Crossover chance", 0.0, 1.0, usual.crossover),
            "mutation": ("Mutation chance", 0.0, 1.0, usual.mutation),
            "sample": ("Starting sample", 0, 20_000, usual.sample),
        }
        chosen = {
            name: st.number_input(*field, placeholder="automatic", key=view.key(name), persist_state="session")
            for name, field in fields.items()
        }
    return Search(**chosen)
