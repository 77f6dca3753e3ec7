"""Do groups of batches really differ?"""

import pandas as pd
import streamlit as st

from fruitcore.explain.letters import TESTS
from fruitcore.study.variable import Variable
from fruitcore.workflows.comparing import (
    Comparison,
    anova_words,
    compare,
    factors,
    letter_words,
    verdict_words,
)
from fruitcore.workflows.screening import numeric_variables
from pages.charts.statistics import box_plot
from pages.kit.downloads import download_table
from pages.kit.show import chart, table, words_table
from pages.kit.text import plain
from pages.kit.view import StudyView
from pages.kit.work import compute
from pages.panels.drivers.choices import choose


def show(view: StudyView) -> None:
    study, rows = view.study, view.opened.rows
    offered = compute(("factors", *view.version), "Finding groups", lambda _: factors(study, rows))
    if not offered or not numeric_variables(study):
        st.info("Comparing needs a numeric column, and batches that differ in an input, a block or a lot. Add some.")
        return
    with st.container(horizontal=True):
        variable = choose(view, "Compare", numeric_variables(study), "compared")
        if not (offered := [v for v in offered if v != variable]):
            st.info("Nothing else varies between these batches. Choose another column.")
            return
        factor = choose(view, "Between", offered, "factor")
        others = st.multiselect(
            "Allowing for",
            [v.name for v in offered if v != factor],
            format_func=lambda name: study[name].caption,
            placeholder="Nothing else",
            max_selections=7,
            key=view.key("drivers-others"),
        )
    answer = st.container()
    with st.expander("Test settings", type="compact"), st.container(horizontal=True, vertical_alignment="bottom"):
        test = st.selectbox("Letters by", list(TESTS), format_func=TESTS.__getitem__, key=view.key("letters-test"))
        alpha = st.selectbox("Significance level", (0.01, 0.05, 0.1), 1, key=view.key("letters-alpha"))
        interactions = st.toggle("Interactions of pairs", True, key=view.key("anova-pairs"))
    with answer:
        by = [factor.name, *others]
        key = ("compare", *view.version, variable.name, *by, interactions)
        found = compute(key, "Comparing", lambda _: compare(study, rows, variable.name, by, interactions=interactions))
        letters = compute((*key, test, alpha), "Testing pairs", lambda _: found.letters(factor.name, test, alpha))
        st.markdown(f"**{plain(verdict_words(found, variable, factor, alpha))}**")
        _result(view, found, letters, variable, factor)


def _result(view: StudyView, found: Comparison, letters: pd.DataFrame, variable: Variable, factor: Variable) -> None:
    drawing, means = st.columns([1.4, 1], gap="large")
    with drawing:
        marks = dict(zip(letters["level"], letters["letters"], strict=True))
        chart(box_plot(found.values, found.groups[factor.name], (variable.title, factor.title), marks), "boxes")
    with means:
        table(letter_words(found, letters, variable))
        notes = ["Groups that share a letter cannot be told apart."]
        notes += ["Each mean is taken over the same mix of the other factors."] * (found.groups.shape[1] > 1)
        notes += ["A lot counts once in each group, by its average."] * found.by_lot
        st.caption(" ".join(notes))
    st.markdown("**Analysis of variance**")
    words_table(anova_words(view.study, found))
    with st.container(horizontal=True):
        download_table("Download the letters", letters, f"{view.study.name}-letters", view.opened.source)
        download_table("Download the analysis", found.anova.table, f"{view.study.name}-anova", view.opened.source)
