"""Which inputs matter, in which direction, and which act together?"""

import streamlit as st

from fruitcore.explain.drivers import Effects, Pair, pairs_of
from fruitcore.workflows.explaining import (
    entanglements,
    explainable,
    headline,
    importance_table,
    partner_of,
    trend_table,
    value_table,
)
from pages.charts.effects import beeswarm, dependence, effect_title, ranked_bars
from pages.kit.downloads import download_table
from pages.kit.lazy import lazy_tabs
from pages.kit.show import chart, words_table
from pages.kit.text import plain
from pages.kit.view import StudyView
from pages.kit.work import compute
from pages.panels.drivers.choices import choose, choose_response, effects_for, has_drivers

_MOST_SHOWN = 15


def show(view: StudyView) -> None:
    predictor = view.predictor
    response = choose_response(view, predictor.responses)
    if not has_drivers(view, response):
        return
    effects = effects_for(view, response)
    st.markdown(f"**{plain(headline(effects))}**")
    for text in compute(
        ("entangled", predictor.key, view.study),
        "Checking the inputs",
        lambda _: entanglements(view.study, predictor.points),
    ):
        st.warning(plain(text), icon=":material/link:")
    _ranking(effects)
    _details(view, effects)
    with st.container(horizontal=True):
        name, source = view.study.name, view.opened.source
        download_table(
            "Download importance",
            lambda: importance_table(predictor, explainable(predictor)[0]),
            f"{name}-drivers",
            source,
        )
        download_table("Download SHAP values", lambda: value_table(view.study, effects), f"{name}-shap", source)


def _ranking(effects: Effects) -> None:
    shown = effects.order[:_MOST_SHOWN]
    left, right = st.columns([1.3, 1], gap="large")
    with left:
        names = [effects.inputs[i].caption for i in shown]
        chart(
            ranked_bars(names, effects.importance[shown].tolist(), effect_title(effects, "Average effect")),
            "importance",
        )
    with right:
        words_table(trend_table(effects).head(_MOST_SHOWN))
    more = f" The download has all {len(effects.inputs)} inputs." if len(effects.inputs) > _MOST_SHOWN else ""
    st.caption(
        "An effect (a SHAP value) is how far an input moves a batch's prediction from the average batch's. "
        f"It shows what the model has learnt; only a trial proves a cause.{more}"
    )


def _details(view: StudyView, effects: Effects) -> None:
    parts = {
        "Batch by batch": lambda: chart(beeswarm(_one_level(view, effects)), "beeswarm"),
        "Along one input": lambda: _along(view, effects),
        "Inputs that act together": lambda: _pairs(effects, _pairs_for(view, effects)),
    }
    lazy_tabs(parts, view.key("effect-detail"))


def _along(view: StudyView, effects: Effects) -> None:
    with st.container(horizontal=True):
        variable = choose(view, "Input", [effects.inputs[i] for i in effects.order], "input")
        shown = _one_level(view, effects)
    place = effects.inputs.index(variable)
    chart(dependence(view.study, shown, place, partner_of(place, _pairs_for(view, effects))), "dependence")


def _one_level(view: StudyView, effects: Effects) -> Effects:
    if not (levels := effects.response.levels):
        return effects
    level = st.selectbox("The chance of", levels, key=view.key(f"level-{effects.response.name}"), width=320)
    return effects.for_level(levels.index(level))


def _pairs_for(view: StudyView, effects: Effects) -> list[Pair]:
    predictor = view.predictor
    key = ("pairs", predictor.key, view.study, effects.response.name)
    return compute(key, "Weighing pairs of inputs", lambda _: pairs_of(predictor, effects))


def _pairs(effects: Effects, pairs: list[Pair]) -> None:
    if not pairs or pairs[0].strength < max(effects.doubt / 2, 0.005 * effects.importance.max()):
        st.info("Each input seems to act on its own: what any two do together is too small to tell from chance.")
        return
    names = [f"{effects.inputs[p.first].caption} × {effects.inputs[p.second].caption}" for p in pairs[:10]]
    chart(ranked_bars(names, [p.strength for p in pairs[:10]], effect_title(effects, "Average joint effect")), "pairs")
    st.caption("What two of the leading inputs do together, beyond the sum of what each does alone.")
