"""Predictions for many rows at once: a paper's measurements, or an uploaded sheet."""

import pandas as pd
import streamlit as st

from fruitcore.tables.conform import rows_for
from fruitcore.workflows.predicting import comparison_table, prediction_table
from pages.kit.downloads import download_table
from pages.kit.lazy import lazy_expander
from pages.kit.show import table
from pages.kit.upload import show_notices, table_input
from pages.kit.view import StudyView
from pages.kit.work import compute

SHOWN_ROWS = 500


def show(view: StudyView) -> None:
    published = view.opened.published
    if len(published):
        st.subheader(f"The paper's {len(published)} measurements beside the predictions", anchor=False)
        st.caption("The simulated rows were anchored to these, so agreement here reproduces nothing.")
        beside_predictions(view, published, "published")
    lazy_expander("Predict a whole sheet", lambda: _uploaded(view), view.key("sheet"), ":material/table_view:")


def beside_predictions(view: StudyView, rows: pd.DataFrame, whose: str) -> None:
    responses = {v.name: v.caption for v in view.predictor.responses}
    first = list(responses)[:2]
    names = st.multiselect("Results shown", responses, first, responses.__getitem__, key=view.key(f"beside-{whose}"))
    compared = comparison_table(view.predictor, rows.head(SHOWN_ROWS), names or first, whose)
    table(compared, view.study, height="content" if len(compared) <= 15 else "auto")


def _uploaded(view: StudyView) -> None:
    sheet = table_input(view.key("predict-sheet"), "A row for each set of conditions. Nothing is stored.")
    if sheet is None:
        return
    predictor = view.predictor

    def work(_: object) -> tuple[pd.DataFrame, pd.DataFrame, tuple[str, ...]]:
        read = rows_for(sheet, predictor.study)
        return read.rows, prediction_table(predictor, read.rows), read.notices

    rows, predicted, notices = compute(("sheet", *view.version, sheet.digest, sheet.reading), "Predicting", work)
    show_notices(notices)
    if outside := int(predicted["extrapolated"].sum()):
        st.warning(f"{outside:,} of {len(rows):,} rows lie outside the data. Treat their figures as guesses.")
    download_table("Download the predictions", predicted, f"{view.study.name}-predictions", view.opened.source)
    beside_predictions(view, rows, "measured")
    if len(rows) > SHOWN_ROWS:
        st.caption(f"The first {SHOWN_ROWS} rows are shown; the download has all {len(rows):,}.")
