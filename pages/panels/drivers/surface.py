"""In which ranges do the leading inputs keep a result near its best?"""

import streamlit as st

from fruitcore.explain.near_best import NearBest, near_best
from fruitcore.explain.surface import MOST_INPUTS, Surface, fit_surface
from fruitcore.study.aim import Goal
from fruitcore.study.digits import exact, p_words, quantity, with_unit
from fruitcore.study.variable import Variable
from fruitcore.workflows import surfaces
from pages.charts.contours import contour_map
from pages.kit.downloads import download_table
from pages.kit.show import chart, table, words_table
from pages.kit.text import plain
from pages.kit.view import StudyView
from pages.kit.work import compute
from pages.panels.drivers.choices import choose, choose_response, effects_for, has_drivers


def show(view: StudyView) -> None:
    study, rows = view.study, view.opened.rows
    if not (responses := [v for v in view.predictor.responses if not v.category]):
        st.info("A response surface needs a numeric result. What matters shows the drivers of a category.")
        return
    bar = st.container(horizontal=True)
    with bar:
        response = choose_response(view, responses)
    if not has_drivers(view, response):
        return
    with bar:
        goal, share = _goal(view, response), _share(view)
    names = st.multiselect(
        "Inputs of the surface",
        [v.name for v in study.inputs if not v.category],
        surfaces.top_inputs(effects_for(view, response), rows),
        format_func=lambda name: study[name].caption,
        max_selections=MOST_INPUTS,
        key=view.key(f"surface-inputs-{response.name}"),
    )
    key = ("surface", *view.version, response.name, *names)
    surface = compute(key, "Fitting the surface", lambda _: fit_surface(study, rows, response.name, names))
    if reason := surfaces.objection(surface):
        st.info(plain(reason), icon=":material/help:")
    else:
        _answer(
            view, compute((*key, goal, share), "Finding its best", lambda _: near_best(surface, goal, share)), share
        )
    _fit(view, surface)


def _goal(view: StudyView, response: Variable) -> Goal:
    aimed = view.aim.goals.get(response.name, "max")
    words: dict[Goal, str] = {"max": "As high as possible", "min": "As low as possible"}
    if not isinstance(aimed, str):
        words[aimed] = f"At {with_unit(response, exact(aimed))}"
    key = view.key(f"surface-goal-{response.name}-{aimed}")
    return st.selectbox("Best is", list(words), list(words).index(aimed), words.__getitem__, key=key, width=220)


def _share(view: StudyView) -> float:
    return st.selectbox(
        "Near the best means",
        (0.02, 0.05, 0.1, 0.2),
        2,
        lambda share: f"Within {share:.0%} of the way to the worst",
        key=view.key("surface-share"),
        width=300,
    )


def _answer(view: StudyView, best: NearBest, share: float) -> None:
    surface, response = best.surface, best.surface.response
    ranges, drawing = st.columns([1, 1.25], gap="large")
    with ranges:
        value, slack = quantity(response, best.value), quantity(response, best.slack)
        st.markdown(f"**{plain(f'In these ranges {response.caption} stays within {slack} of its best, {value}.')}**")
        words_table(surfaces.range_words(best))
        st.caption("That is the average batch, for this one result. Window gives ranges that meet every limit.")
        for text in surfaces.cautions(surface):
            st.warning(plain(text), icon=":material/warning:")
        _downloads(view, best, share)
    if len(surface.inputs) < 2:
        drawing.info("Add a second input to see a contour map.")
        return
    with drawing:
        place, (left, right) = st.container(), st.columns(2)
        axes = sorted(surface.inputs, key=lambda v: v.role != "setting")
        key = f"{response.name}-{'-'.join(v.name for v in surface.inputs)}"
        with left:
            across = choose(view, "Across", axes, f"across-{key}")
        with right:
            up = choose(view, "Up", [v for v in axes if v != across], f"up-{key}")
        with place:
            chart(contour_map(best, surface.inputs.index(across), surface.inputs.index(up)), "contours")
        st.caption(
            "The diamond is the best point and the box its ranges. Dots are batches; faded parts lie beyond them."
        )


def _downloads(view: StudyView, best: NearBest, share: float) -> None:
    predictor, opened = view.predictor, view.opened
    goals = view.aim.goals | {best.surface.response.name: best.goal}
    with st.container(horizontal=True):
        download_table("Download these ranges", best.table, f"{view.study.name}-ranges", opened.source)
        if len(goals) > 1:
            download_table(
                "Ranges for every goal",
                lambda: surfaces.optimal_ranges(predictor, opened.rows, goals, share)[0],
                f"{view.study.name}-all-ranges",
                opened.source,
                help="For each result with a goal, the ranges of its own four leading inputs.",
            )


def _fit(view: StudyView, surface: Surface) -> None:
    with st.expander("The quadratic: fit, stationary point and coefficients"):
        st.write(plain(f"{surfaces.fit_words(surface)} {surfaces.stationary_words(surface)}"))
        titles = {"term": "Term", "coefficient": "Coefficient", "standard_error": "Standard error"}
        table(surface.fit.table.rename(columns=titles).assign(p=surface.fit.table["p"].map(p_words)))
        coding = zip(surface.inputs, surface.centre, surface.half_range, strict=True)
        st.caption(
            plain("Coded as " + "; ".join(f"({v.caption} − {exact(c)}) / {exact(h)}" for v, c, h in coding) + ".")
        )
        name = f"{view.study.name}-surface"
        download_table("Download the fit", surfaces.coefficient_table(surface), name, view.opened.source)
