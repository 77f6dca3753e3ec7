"""One window: the box, its odds on a map, and what it saves."""

from functools import partial

import streamlit as st

from fruitcore.optimise.window.odds_map import Cut, mappable, odds_map
from fruitcore.optimise.window.record import window_table
from fruitcore.optimise.window.refusal import NoWindow
from fruitcore.optimise.window.search import edge_ranges, find_window, with_edges
from fruitcore.optimise.window.summaries import changes_table, results_table, settings_table
from fruitcore.optimise.window.window import Window
from fruitcore.optimise.window.words import (
    broken_promise,
    cautions,
    conditions_text,
    constraint_text,
    fruit_text,
    held_text,
    promise,
)
from fruitcore.study.digits import exact
from fruitcore.workflows.windows import backing_off, draft, savings
from pages.charts.window_map import ON_SCREEN, window_map
from pages.kit.downloads import download_table
from pages.kit.lazy import lazy_expander
from pages.kit.session import controlled
from pages.kit.show import chart, words_table
from pages.kit.text import in_plant_words, plain
from pages.kit.view import StudyView
from pages.kit.work import compute
from pages.panels.window.actions import card_button, issue_button
from pages.panels.window.question import Question

_NAMED_IN_A_CAPTION = 5


def show(view: StudyView, question: Question) -> None:
    predictor = view.predictor
    key = ("window", *question.key(view))
    found = compute(key, "Searching for the window", lambda _: find_window(predictor, question.aim, question.near))
    if isinstance(found, NoWindow):
        _refusal(view, question, found)
        return
    edges = _edges_of(view, found)
    window = found
    if edges:
        moved = dict(edges)
        window = compute((*key, *moved.items()), "Checking the box", lambda _: with_edges(predictor, found, moved))
    st.session_state[view.key("window-shown")] = (predictor.key, window)
    answer, drawing = st.columns([1, 1.15], gap="medium")
    with answer:
        _answer(view, window)
        _edge_sliders(view, window, edges)
    with drawing:
        _map(view, question, window, found)
    with st.card("What batches in it will measure", height="content", key="window-results"):
        words_table(results_table(window))
        st.caption("The range spans the 90% interval of a batch, from one end of the window to the other.")
    if window.holds:
        _back_off(view, question, window)
        _savings(view, window)


def _refusal(view: StudyView, question: Question, refusal: NoWindow) -> None:
    reason, remedy = (plain(in_plant_words(view.study, text)) for text in (refusal.reason, refusal.remedy))
    if refusal.best is None:
        st.warning(f"**No window.** {reason} {remedy}", icon=":material/block:")
        return
    answer, drawing = st.columns([1, 1.15], gap="medium")
    with answer, st.card("No window", icon=":material/block:", height="content", key="window-answer"):
        st.warning(reason)
        st.markdown(f"{remedy} Run sheets, above, lists the batches that would tell most.")
    with drawing:
        _map(view, question, refusal.best, refusal.best, is_window=False)
    with st.card("At the best reachable settings", height="content"):
        words_table(results_table(refusal.best, refusal.blocking))


def _answer(view: StudyView, window: Window) -> None:
    fruit = plain(f"For {fruit_text(window)}") if window.study.givens else None
    title = "Operating window" if window.holds else "Not a window"
    with st.card(title, caption=fruit, height="content", key="window-answer"):
        words_table(settings_table(window))
        if not window.holds:
            st.error(plain(f"{broken_promise(window)} Move an edge back in."), icon=":material/block:")
            return
        st.success(plain(promise(window)), icon=":material/verified:")
        for text in cautions(window):
            st.warning(plain(text))
        record, predictor = draft(view.opened, window), view.predictor
        with st.container(horizontal=True):
            name = f"{view.study.name}-window"
            download_table("Download the window", window_table([record]), name, type="primary")
            issue_button(view, lambda name: [draft(view.opened, window, name)])
            card_button(record, lambda: predictor)
        notes = [
            f"A draft. {record.batches_inside:,} of the {len(view.opened.rows):,} batches behind it lie inside.",
            f"Closest to its limit: {window.study[window.limiting].caption}.",
            *(f"It meets {constraint_text(window.study, each)}." for each in window.study.aim.constraints),
        ]
        st.caption(plain(" ".join(notes)))


def _edges_of(view: StudyView, found: Window) -> dict[str, tuple[float, float]]:
    """The edges that this visitor has moved. They belong to one found window, and go with it."""
    if st.session_state.get(view.key("edges"), (None,))[0] != found:
        st.session_state[view.key("edges")] = (found, {})
    return st.session_state[view.key("edges")][1]


def _edge_sliders(view: StudyView, window: Window, edges: dict[str, tuple[float, float]]) -> None:
    if not (ranges := edge_ranges(view.predictor, window.study.aim)):
        return

    def sliders() -> None:
        for variable, (low, high) in ranges:
            places = len(exact(variable.step or (high - low) / 100).partition(".")[2])
            key = view.key(f"edge-{variable.name}-{low}-{high}")
            widget = controlled(key, window.ends(variable.name), partial(edges.__setitem__, variable.name))
            st.slider(plain(variable.title), low, high, step=variable.step, format=f"%.{places}f", **widget)
        st.button("Back to the window found", on_click=edges.clear, disabled=not edges, type="tertiary")

    lazy_expander("Move the edges", sliders, view.key("edges-open"), icon=":material/open_with:")


def _map(view: StudyView, question: Question, window: Window, found: Window, is_window: bool = True) -> None:
    predictor = view.predictor
    if not (choices := mappable(predictor, found)):
        return
    place, axes = st.container(), choices[:2]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for i, label in enumerate(("Across", "Up") if len(choices) > 2 else ()):
            options = [v for v in choices if v not in axes[:i]]
            key = view.key(f"map-{label}")
            axes[i] = st.selectbox(label, options, format_func=lambda v: v.caption, key=key, persist_state="session")
        cut: Cut = "setpoint" if is_window else "hardest fruit"
        if (
            is_window
            and len(window.box.axes) > len(axes)
            and st.toggle("At the worst corner", key=view.key("map-worst"))
        ):
            cut = "worst corner"
    odds = compute(
        ("odds map", predictor.key, window, *axes, cut), "Drawing", lambda _: odds_map(predictor, window, axes, cut)
    )
    with place:
        chart(window_map(odds, ON_SCREEN, question.near, is_window), key="window-map")
    held = f" With {conditions_text(window.study, odds.through, odds.others)}." if odds.others else ""
    if len(odds.others) > _NAMED_IN_A_CAPTION:
        held = f" With the other inputs at the {cut if is_window else 'best point'}."
    marks, shape = ("; dots are batches", "solid box") if len(axes) > 1 else ("", "shaded")
    margin = f" The window ({shape}) stays further in, to be sure of every point." if is_window else ""
    fruit = " for the band's hardest fruit" if len(odds.through.axes) else ""
    st.caption(plain(f"Expected odds{fruit}{marks}.{held}{margin}"))


def _back_off(view: StudyView, question: Question, window: Window) -> None:
    if question.near and (comparison := backing_off(view.predictor, window, question.near)):
        moved = {name: value for name, value in question.near.items() if value != window.setpoint[name]}
        where = f" ({held_text(view.study, moved)})" if len(moved) <= _NAMED_IN_A_CAPTION else ""
        caption = f"The picked point{where} leaves no room for batches and dials to vary."
        with st.card("What backing off costs", caption=plain(caption), height="content", key="window-back-off"):
            words_table(changes_table(window.study, comparison, "Picked point", "Setpoint"))


def _savings(view: StudyView, window: Window) -> None:
    with st.card("Against today's setpoint", height="content", key="window-savings"):
        place = st.container()
        prices = {}
        with st.expander("Your tariff", type="compact"), st.container(horizontal=True):
            for v in view.predictor.responses:
                if not v.category:
                    label = plain(f"{v.caption}: {view.study.currency or 'cost'} per {v.unit or 'unit'}")
                    key = view.key(f"price-{v.name}-{v.price}")
                    price = st.number_input(label, value=v.price, format="%g", key=key, persist_state="session")
                    prices[v.name] = price or 0.0
        with place:
            words_table(changes_table(window.study, savings(view.predictor, window, prices), "Today", "Setpoint"))
            if view.study.caution:
                st.warning(plain(view.study.caution), icon=":material/warning:")
            if all(v.today is None for v in view.study.settings):
                st.caption("Today stands for the usual settings in your batches. Setup takes your real setpoint.")
