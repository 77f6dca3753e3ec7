"""How far can the predictions be trusted, and what would make them better?"""

import pandas as pd
import streamlit as st

from fruitcore.models.equation import equation
from fruitcore.models.recipes import KINDS, recipe_of
from fruitcore.models.report import Report
from fruitcore.study.variable import Recipe, Variable
from fruitcore.workflows import scorecards
from fruitcore.workflows.explaining import held_out_samples
from fruitcore.workflows.training import choose_recipe
from pages.charts.validation import parity_plot, residual_plot
from pages.kit import trial
from pages.kit.downloads import download_table
from pages.kit.heat import heat_map
from pages.kit.lazy import lazy_expander
from pages.kit.show import chart, plain_errors, table, words_table
from pages.kit.text import plain
from pages.kit.view import StudyView
from pages.kit.work import compute


def show(view: StudyView) -> None:
    predictor = view.predictor
    st.subheader(plain(scorecards.headline(predictor)), anchor=False)
    st.caption(
        "Measured on batches that the model had not seen. The typical error is their root mean square: about two "
        "batches in three come closer. Good explains 70% of the variation or more; not usable, 10% or less, or no "
        "more than chance could."
    )
    words_table(scorecards.scorecard(predictor))
    for text, responses in scorecards.advice(predictor).items():
        names = ", ".join(response.caption for response in responses)
        st.info(f"**To improve {plain(names)}.** {plain(text)}", icon=":material/lightbulb:")
    key = ("slips", *view.version)
    for text in compute(key, "Checking the inputs", lambda _: scorecards.slips(view.study, view.opened.rows)):
        st.warning(plain(text), icon=":material/rule:")
    scores = scorecards.training_table(predictor)
    download_table("Download this table", scores, f"{view.study.name}-models", view.opened.source, type="tertiary")
    st.divider()
    _one_response(view)
    lazy_expander("Network lab: the papers' trainers, splits and searches", lambda: _lab(view), view.key("lab"))


def _lab(view: StudyView) -> None:
    from pages.panels import network_lab  # slow to import

    network_lab.show(view)


def _one_response(view: StudyView) -> None:
    study = view.study
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox(
            "Look closer at",
            [response.name for response in study.responses],
            format_func=lambda name: study[name].title,
            key=view.key("models-response"),
            persist_state="session",
            width=340,
        )
        response, report = study[name], view.predictor.reports[name]
        chosen = None if response.rule else _offer_kinds(view, response)
    if chosen:
        with plain_errors():
            _use(view, *chosen)
    if not len(report.rows):
        st.info(plain(report.advice))
        return
    st.caption(plain(scorecards.method_words(view.predictor, response)))
    if response.category:
        _levels(response, report)
    else:
        _errors(view, response, report)


def _offer_kinds(view: StudyView, response: Variable) -> tuple[str, str | None] | None:
    """The kind that was asked for, and for which response, or for all."""
    current = recipe_of(view.study, response).kind
    kinds = {"auto": KINDS["auto"], "linear": "Logistic regression"} if response.category else KINDS
    kind = st.selectbox(
        "Kind of model",
        list(kinds),
        list(kinds).index(current) if current in kinds else 0,
        format_func=kinds.__getitem__,
        key=view.key(f"models-kind-{response.name}-{current}"),
        help="Every panel follows this choice. Automatic averages the models that the batches support.",
        width=280,
    )
    if kind == current or (kind == "auto" and current not in kinds):
        return None
    for_one = st.button("Use for this result", type="primary")
    for_all = len(view.study.responses) > 1 and st.button("Use for all results")
    return (kind, response.name if for_one else None) if for_one or for_all else None


def _use(view: StudyView, kind: str, response: str | None) -> None:
    opened = view.opened
    key = ("recipe", *view.version, opened.revision, kind, response)
    changed = compute(key, "Fitting", lambda progress: choose_recipe(opened, Recipe(kind=kind), response, progress))
    if opened.bundled:
        trial.start(changed)
    st.rerun()


def _errors(view: StudyView, response: Variable, report: Report) -> None:
    samples = held_out_samples(view.predictor, view.opened.rows, response.name)
    left, right = st.columns(2, gap="large")
    with left:
        st.markdown("**Predicted against measured**")
        chart(parity_plot(samples, response.title), "models-parity")
    with right:
        st.markdown("**What is left over**")
        chart(residual_plot(samples, response.title, response.unit), "models-residuals")
    if report.metrics:
        with st.expander("All measures of error"), st.container(width=520):
            words_table(scorecards.measures(response, {"held out": report.metrics}))
    if coefficients := equation(view.predictor, response.name):
        with st.expander("The equation, in plant units"), st.container(width=520):
            terms = pd.DataFrame(coefficients.items(), columns=["Term", "Coefficient"])
            table(terms, column_config={"Coefficient": st.column_config.NumberColumn(format="%.8g")})


def _levels(response: Variable, report: Report) -> None:
    counts = scorecards.confusion_table(response, report)
    left, right = st.columns([1.2, 1], gap="large")
    with left:
        st.markdown("**What each level (row) was taken for (column)**")
        heat_map(scorecards.row_shares(counts), counts.astype(str))
    with right:
        st.markdown(f"**{scorecards.accuracy(report):.1%} right**")
        words_table(scorecards.level_scores(counts))
        st.caption("Precision: how often this answer is right. Recall: how much of this level is found.")
