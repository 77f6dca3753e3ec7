"""One trained network: its fit, its measures, what it leans on, and its export."""

from dataclasses import dataclass
from functools import partial

import pandas as pd
import streamlit as st

from fruitcore.explain.descriptives import describe
from fruitcore.explain.workbook import network_workbook
from fruitcore.models.network.training import stops_early
from fruitcore.models.network.trial import PARTS, Trial
from fruitcore.study.digits import number, p_words
from fruitcore.study.study import Sensor
from fruitcore.workflows import network_lab
from fruitcore.workflows.explaining import entanglements
from fruitcore.workflows.scorecards import measures
from fruitcore.workflows.screening import summary_words
from pages.charts.effects import ranked_bars
from pages.charts.network import radar, training_curves
from pages.charts.statistics import along_samples, histogram_chart, normal_plot
from pages.charts.validation import parity_plot
from pages.kit.downloads import download_file, download_table
from pages.kit.lazy import lazy_tabs
from pages.kit.show import chart, words_table
from pages.kit.text import plain
from pages.kit.trial import start as try_out
from pages.kit.view import StudyView
from pages.kit.work import compute
from pages.panels.drivers.choices import choose


@dataclass(frozen=True)
class Lab:
    view: StudyView
    sensor: Sensor | None

    def key(self, name: str) -> str:
        return self.view.key(f"network-{self.sensor.title if self.sensor else ''}-{name}")


def show_trial(lab: Lab, trial: Trial, key: tuple[object, ...]) -> None:
    view, responses = lab.view, trial.examples.responses
    output = responses.index(choose(view, "Show", responses, lab.key("shown"))) if len(responses) > 1 else 0
    st.markdown(f"**{plain(network_lab.headline(trial, output))}**")
    if trial.metrics(output)["test"].n < 15:
        st.caption("So few test batches give a rough figure: another shuffle may give a very different one.")
    _actions(lab, trial)
    samples = network_lab.samples_of(trial, output, view.study, view.opened.rows)
    parts = {
        "Fit": lambda: _fit(trial, output, samples),
        "Measures": lambda: _measures(lab, trial, output),
        "Input shares": lambda: _shares(lab, trial, output, key),
        "Residuals": lambda: _residuals(trial, output, samples),
        "Training curve": lambda: _curve(trial),
        "The split": lambda: _split(lab, trial),
    }
    lazy_tabs(parts, lab.key("tab"))


def _actions(lab: Lab, trial: Trial) -> None:
    opened, name = lab.view.opened, f"{lab.view.study.name}-network"
    exported = partial(network_lab.exported, opened, trial, lab.sensor)
    in_use = network_lab.in_use(trial.examples.study, trial)
    with st.container(horizontal=True):
        download_file("Excel workbook with formulas", lambda: network_workbook(*exported()), f"{name}.xlsx")
        download_table("Weights", lambda: exported()[0].table, f"{name}-weights", opened.source)
        adopted = not (in_use or lab.sensor) and st.button("Adopt as the study's model")
    if in_use:
        st.success(
            "This design is in use. The downloads hold the network behind its predictions, fitted to all batches.",
            icon=":material/check:",
        )
    if adopted:
        with st.spinner("Refitting it on all the batches"):
            changed = network_lab.adopt(opened, trial)
        if opened.bundled:
            try_out(changed)
        st.rerun()


def _fit(trial: Trial, output: int, samples: pd.DataFrame) -> None:
    response, cells = trial.examples.responses[output], st.grid(3, min_column_width=280)
    for part, found in trial.metrics(output).items():
        with cells.container():
            st.caption(f"**{part.capitalize()}**: {found.n:,} batches, R² {number(found.r2, 0.01)}")
            chart(parity_plot(samples[samples["part"] == part], response.title, among=samples))
    if len(tested := samples[samples["part"] == "test"]):
        st.caption("**Along the test batches**")
        chart(along_samples(tested, response.title))


def _measures(lab: Lab, trial: Trial, output: int) -> None:
    figures, drawing = st.columns([1.2, 1], gap="large")
    with figures:
        words_table(measures(trial.examples.responses[output], trial.metrics(output)))
    with drawing:
        st.altair_chart(radar(network_lab.eleven_measures(trial, output)), width="content")
        st.caption(
            "Each spoke is scaled to its largest size among the parts. Outward is better for r², E and OI, and inward "
            "for the rest. MAPE, MARE and AAD are one formula, and leave out measurements of zero. "
            "MBE is measured minus predicted; RE and CRM have the other sign."
        )
        name = f"{lab.view.study.name}-network-measures"
        download_table("Download the measures", network_lab.metric_table(trial), name, lab.view.opened.source)


def _shares(lab: Lab, trial: Trial, output: int, key: tuple[object, ...]) -> None:
    response, study = trial.examples.responses[output], trial.examples.study
    if not network_lab.has_learnt(trial, output):
        st.info(network_lab.NOTHING_LEARNT)
        return
    shares = compute((*key, "shares"), "Weighing the inputs", lambda _: network_lab.share_table(trial))
    own = shares[shares["response"] == response.name].nlargest(20, "garson_percent")
    names = [study[name].caption for name in own["input"]]
    titles = {"garson_percent": "Garson's share (%)", "importance": f"Average SHAP effect on {response.title}"}
    for column, (field, title) in zip(st.columns(2, gap="large"), titles.items(), strict=True):
        column.altair_chart(ranked_bars(names, own[field].tolist(), title))
    for text in entanglements(study, trial.examples.points):
        st.warning(plain(text), icon=":material/link:")
    st.caption("Garson's shares come from the sizes of the weights alone. Where the two disagree, trust SHAP.")
    download_table("Download the shares", shares, f"{study.name}-network-shares", lab.view.opened.source)


def _residuals(trial: Trial, output: int, samples: pd.DataFrame) -> None:
    residuals, unit = samples["residual"].to_numpy(), trial.examples.responses[output].unit
    title = f"Measured minus predicted ({unit})" if unit else "Measured minus predicted"
    for column, draw in zip(st.columns(2, gap="large"), (histogram_chart, normal_plot), strict=True):
        with column:
            chart(draw(residuals, title))
    shape = describe({"residual": residuals}).iloc[0]
    st.caption(
        plain(
            f"All parts: skewness {number(shape['skewness'], 0.1)}, kurtosis {number(shape['kurtosis'], 0.1)}, "
            f"normality p {p_words(shape['normality_p'])}. A p below 0.05 says that the errors are not normal."
        )
    )


def _curve(trial: Trial) -> None:
    chart(training_curves(trial.training), "curves")
    if stops_early(trial.design):
        st.caption("Training stops once the validation error no longer falls, and keeps its best epoch.")
    else:
        st.caption("Bayesian regularisation needs no early stop, so the validation batches are unseen too.")


def _split(lab: Lab, trial: Trial) -> None:
    summaries = network_lab.part_summaries(trial)
    part = st.segmented_control(
        "Part", PARTS, default=PARTS[0], required=True, format_func=str.capitalize, key=lab.key("part")
    )
    words_table(summary_words(trial.examples.study, summaries[summaries["part"] == part]))
    st.caption("A lot, or a set of runs with identical inputs, stays in one part. At most 20,000 batches are used.")
    download_table("Download these statistics", summaries, f"{lab.view.study.name}-split", lab.view.opened.source)
