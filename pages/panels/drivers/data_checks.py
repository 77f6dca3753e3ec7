"""Is anything odd in the batches themselves?"""

from functools import partial

import streamlit as st

from fruitcore.explain.correlation import pearson
from fruitcore.explain.descriptives import describe
from fruitcore.study.variable import Variable
from fruitcore.workflows.explaining import held_out_samples
from fruitcore.workflows.screening import (
    closest_pair,
    correlation_marks,
    correlation_table,
    numeric_variables,
    outlier_table,
    summary_words,
)
from pages.charts.statistics import along_samples, histogram_chart, normal_plot
from pages.kit.downloads import download_table
from pages.kit.heat import heat_map
from pages.kit.lazy import lazy_tabs
from pages.kit.show import chart, table, words_table
from pages.kit.text import plain
from pages.kit.view import StudyView
from pages.kit.work import compute
from pages.panels.drivers.choices import choose

_MOST_CORRELATED = 36


def show(view: StudyView) -> None:
    variables = numeric_variables(view.study)
    if not variables or len(view.opened.rows) < 3:
        st.info("These checks need a numeric column and three batches or more. Add some under Batches.")
        return
    parts = {"Outliers": _outliers, "Summary": _summary, "Correlations": _correlations, "Along the batches": _along}
    lazy_tabs({title: partial(part, view, variables) for title, part in parts.items()}, view.key("data-check"))


def _outliers(view: StudyView, variables: list[Variable]) -> None:
    study, rows = view.study, view.opened.rows
    reaches = {1.5: "Unusual: 1.5 interquartile ranges", 3.0: "Extreme: 3 interquartile ranges"}
    reach = st.selectbox("Point out", list(reaches), format_func=reaches.__getitem__, key=view.key("reach"), width=320)
    found = compute(("outliers", *view.version, reach), "Screening", lambda _: outlier_table(study, rows, reach))
    if found.empty:
        st.success("No value lies that far outside the middle half of its column.", icon=":material/check:")
        return
    st.markdown(f"**Values that stand out: {len(found):,}, in {found['batch'].nunique():,} of {len(rows):,} batches.**")
    st.caption(
        "Check them against the lab sheets. They stay in the models until you correct or exclude them under Batches."
    )
    shown = found.head(1000).assign(name=lambda t: t["name"].map({v.name: v.title for v in variables}))
    titles = ["Batch", "Column", "Value", "Usual from", "Usual to", "Ranges beyond the quartile"]
    table(
        shown.set_axis(titles, axis=1),
        column_config={t: st.column_config.NumberColumn(format="%.4g") for t in titles[2:5]},
    )
    download_table("Download the outliers", found, f"{study.name}-outliers", view.opened.source)


def _summary(view: StudyView, variables: list[Variable]) -> None:
    rows = view.opened.rows
    summary = compute(("describe", *view.version), "Summing up", lambda _: describe(rows[[v.name for v in variables]]))
    words_table(summary_words(view.study, summary))
    st.caption("A normal column has skewness and kurtosis near 0, and a normality p (Shapiro-Wilk) above 0.05.")
    download_table("Download the summary", summary, f"{view.study.name}-summary", view.opened.source)
    variable = choose(view, "Distribution of", variables, "compared")
    if len(values := rows[variable.name].dropna().to_numpy()) > 2:
        for column, draw in zip(st.columns(2, gap="large"), (histogram_chart, normal_plot), strict=True):
            with column:
                chart(draw(values, variable.title))


def _correlations(view: StudyView, variables: list[Variable]) -> None:
    rows = view.opened.rows
    found = compute(("pearson", *view.version), "Correlating", lambda _: pearson(rows[[v.name for v in variables]]))
    shown = variables[:_MOST_CORRELATED]
    names, titles = [v.name for v in shown], [v.title for v in shown]
    shades = found.r.loc[names, names].set_axis(titles).set_axis(titles, axis=1)
    st.markdown(f"**{plain(closest_pair(view.study, found))}**")
    heat_map(shades, correlation_marks(found).loc[names, names], signed=True)
    more = f" The download has all {len(variables)} columns." if len(variables) > len(shown) else ""
    st.caption(
        "Pearson's r runs from −1 (one falls as the other rises) to 1 (they rise together). A star marks p below "
        f"0.05. Each pair uses the batches that have both values.{more}"
    )
    matrix = correlation_table(found)
    download_table("Download the correlations", matrix, f"{view.study.name}-correlations", view.opened.source)


def _along(view: StudyView, variables: list[Variable]) -> None:
    if not (responses := [v for v in view.predictor.responses if v in variables]):
        st.info("This view needs a numeric result.")
        return
    response = choose(view, "Result", responses, "response")
    samples = held_out_samples(view.predictor, view.opened.rows, response.name)
    chart(along_samples(samples, response.title), "along")
    st.caption("Each batch is predicted by a model that did not train on it.")
    download_table("Download these values", samples, f"{view.study.name}-held-out", view.opened.source)
