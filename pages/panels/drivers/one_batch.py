"""Why did this batch come out as it did?"""

import numpy as np
import pandas as pd
import streamlit as st

from fruitcore.explain.drivers import effects_at
from fruitcore.study.points import batch_names, to_point, to_points
from fruitcore.study.variable import Variable
from fruitcore.tables.grid import some
from fruitcore.workflows.diagnosis import diagnosis, measured_words, missed_limits
from fruitcore.workflows.explaining import find_batch, waterfall_steps
from pages.charts.effects import waterfall
from pages.kit.show import chart
from pages.kit.text import plain
from pages.kit.view import StudyView
from pages.panels.drivers.choices import choose, choose_response, has_drivers

_LISTED = 500


def show(view: StudyView) -> None:
    with st.container(horizontal=True):
        batch = _choose_batch(view)
        response = _choose_result(view, batch)
    _explain(view, batch, response)


def show_batch(view: StudyView, batch: pd.DataFrame) -> None:
    """For one row that another panel has chosen."""
    _explain(view, batch, _choose_result(view, batch))


def _choose_batch(view: StudyView) -> pd.DataFrame | None:
    """None stands for Predict's conditions. The list holds the latest batches; an older one can be typed."""
    rows = view.opened.rows
    latest = rows.iloc[: -_LISTED - 1 : -1]
    labels = {
        name: f"{name} · ✕ {some([missed[0].caption], len(missed))}" if missed else name
        for name, missed in zip(
            batch_names(view.study, latest), missed_limits(view.study, view.aim, latest), strict=True
        )
    }
    name = st.selectbox(
        "Batch",
        list(labels),
        None,
        lambda name: labels.get(name, name),
        placeholder="The conditions set in Predict",
        help="Newest first. ✕ marks the limits that a batch missed.",
        accept_new_options=True,
        key=view.key("drivers-batch"),
        width=320,
    )
    return None if name is None else find_batch(view.study, rows, name)


def _choose_result(view: StudyView, batch: pd.DataFrame | None) -> Variable:
    """Opens on a result whose limit the batch missed, if there is one."""
    responses = view.predictor.responses
    if batch is not None:
        for missed in missed_limits(view.study, view.aim, batch)[0]:
            if missed in responses:
                return choose(view, "Result", responses, f"missed-{batch.index[0]}", responses.index(missed))
    return choose_response(view, responses)


def _explain(view: StudyView, batch: pd.DataFrame | None, response: Variable) -> None:
    study, predictor, limit = view.study, view.predictor, view.aim.limits.get(response.name)
    measured = np.nan if batch is None else batch[response.name].iloc[0]
    if pd.notna(measured):
        st.markdown(f"**{plain(measured_words(response, measured, limit))}**")
    if not has_drivers(view, response):
        return
    point = to_point(study, view.conditions) if batch is None else to_points(study, batch)[0]
    effects, title = effects_at(predictor, response.name, point), response.title
    if response.category:
        level = int(predictor.predict(point[None, :], [response.name])[response.name][0])
        effects, title = effects.for_level(level), f"Chance of {response.levels[level]} (%)"
        st.markdown(plain(f"The model expects {response.levels[level]} at these conditions."))
    else:
        st.markdown(plain(diagnosis(predictor, effects, measured, limit)))
    if not np.isnan(point).any() and predictor.support.excess(point[None, :])[0] > 0:
        st.warning("These conditions lie outside the batches, so this explains a guess.", icon=":material/warning:")
    chart(waterfall(waterfall_steps(effects), title), "waterfall")
    leaning = " The model has learnt from this batch too; Monitor judges by one that has not." * pd.notna(measured)
    st.caption(f"Each bar is what one input adds to the average batch's prediction, or takes from it.{leaning}")
