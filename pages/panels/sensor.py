"""What is this batch's quality, from the values that the lab already has?"""

from typing import Any

import pandas as pd
import streamlit as st

from fruitcore.models.predictor import Predictor
from fruitcore.study.derived import Index
from fruitcore.study.digits import decimals, number
from fruitcore.study.study import Sensor
from fruitcore.study.variable import Variable, round_step
from fruitcore.tables.conform import rows_for
from fruitcore.workflows.predicting import Reading, is_outside, todays_conditions
from fruitcore.workflows.sensing import SoftSensor, headers, soft_sensor
from pages.kit.downloads import download_table
from pages.kit.lazy import lazy_expander
from pages.kit.show import table
from pages.kit.text import plain
from pages.kit.upload import show_notices, table_input
from pages.kit.view import StudyView
from pages.kit.work import compute
from pages.panels import index_editor, network_lab

_SHOWN_ROWS = 500


def show(view: StudyView) -> None:
    sensor = view.study.sensors[0]
    if len(view.study.sensors) > 1:
        sensor = st.selectbox("Sensor", view.study.sensors, format_func=lambda sensor: sensor.title, width=420)
    opened = view.opened
    models = compute(("sensor", *view.version, sensor), "Training", lambda step: soft_sensor(opened, sensor, step))
    st.subheader(plain(sensor.title), anchor=False)
    _typed(view, sensor, models)
    lazy_expander("A whole sheet of lab values", lambda: _uploaded(view, sensor, models), view.key("sensor-whole"))
    lazy_expander(
        "The network: splits, measures, Garson's shares, sweep and Excel",
        lambda: network_lab.show(view, sensor, "70/20/10"),
        view.key("sensor-network"),
    )
    if any(isinstance(view.study[name].rule, Index) for name in sensor.responses):
        index_editor.show(view)


@st.fragment
def _typed(view: StudyView, sensor: Sensor, models: SoftSensor) -> None:
    model = models.model
    controls, results = st.columns([1.3, 1], gap="medium")
    with controls, st.grid(3, min_column_width=135, vertical_alignment="bottom"):
        usual = todays_conditions(model)
        values = {v.name: _control(view, model, v, usual[v.name]) for v in model.study.inputs}
    with results.container(key="sensed"):
        if is_outside(model, values):
            st.warning("No batch has had values like these together. Check them, and treat the result as a guess.")
        for own, linear in models.readings(values):
            with st.container(horizontal=True):
                _result(models, model, own, "by the network" if sensor.recipe.kind == "network" else "by the sensor")
                _result(models, models.linear, linear, "by linear regression")


def _control(view: StudyView, model: Predictor, variable: Variable, usual: float | str) -> float | str:
    options: dict[str, Any] = {"key": view.key(f"sensor-{variable.name}"), "persist_state": "session"}
    if isinstance(usual, str):
        return st.selectbox(plain(variable.title), variable.levels, variable.level_index(usual), **options)
    seen = model.points[:, model.study.inputs.index(variable)]
    step = round_step(seen.max() - seen.min())
    return st.number_input(
        plain(variable.title),
        value=round(usual, decimals(step, 1)),
        step=step,
        format="%g",
        help=f"The batches run from {number(seen.min(), step * 10)} to {number(seen.max(), step * 10)}.",
        **options,
    )


def _result(models: SoftSensor, model: Predictor, reading: Reading, how: str) -> None:
    response = reading.response
    with st.container(border=True, gap="xxsmall"):
        if isinstance(reading.value, str):
            st.metric(plain(f"{response.title} {how}"), plain(reading.value))
            return
        value, low, high = (number(x, reading.margin) for x in (reading.value, reading.low, reading.high))
        st.metric(plain(f"{response.title} {how}"), value)
        if reading.verdict == "not usable":
            st.caption("These values do not predict it, so this is the average.")
        elif words := models.class_words(reading):
            st.markdown(f"**{words}**")
        st.caption(plain(f"90%: {low} to {high}\n{models.error_words(model, response.name)}"))


def _uploaded(view: StudyView, sensor: Sensor, models: SoftSensor) -> None:
    study = models.model.study
    download_table("Blank sheet", view.opened.rows.loc[[], list(sensor.inputs)], "lab-values", type="tertiary")
    sheet = table_input(view.key("sensor-sheet"), "A row for each batch. Nothing is stored.")
    if sheet is None:
        return

    def work(_: object) -> tuple[pd.DataFrame, tuple[str, ...]]:
        read = rows_for(sheet, study)
        return models.table(read.rows), read.notices

    sensed, notices = compute(("sensed", *view.version, sensor, sheet.digest, sheet.reading), "Estimating", work)
    show_notices(notices)
    if outside := int(sensed["extrapolated"].sum()):
        st.warning(f"{outside:,} of {len(sensed):,} rows lie outside the data. Treat their figures as guesses.")
    download_table("Download the estimates", sensed, f"{study.name}-sensor", view.opened.source)
    first = [v.name for v in study.with_role("id") if v.name in sensed]
    order = [*first, *(name for name in sensed if name not in (*first, *sensor.inputs)), *sensor.inputs]
    table(sensed[order].head(_SHOWN_ROWS).rename(columns=headers(study)), study)
