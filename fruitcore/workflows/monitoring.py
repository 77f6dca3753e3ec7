"""Judging batches by a model that had not seen them."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from fruitcore.models.predictor import Predictor
from fruitcore.monitor.drift import judge
from fruitcore.monitor.review import Review
from fruitcore.optimise.window.record import Record
from fruitcore.progress import Progress, silent
from fruitcore.workflows.issuing import batches_behind, issued_windows
from fruitcore.workflows.predicting import prediction_table
from fruitcore.workflows.studies import OpenStudy, arrivals
from fruitcore.workflows.training import TooFewRows, fitted


def since_window(opened: OpenStudy, record: Record) -> pd.Series:
    """Which of the study's batches came after the window was drawn."""
    return pd.Series(~opened.rows.index.isin(batches_behind(opened, record).index), opened.rows.index)


def latest_import(opened: OpenStudy) -> pd.Series:
    """Which batches came with the latest import; none where all came at once."""
    arrived = arrivals(opened)
    return (arrived == arrived.max()) & (arrived > arrived.min())


def counts_to_watch(opened: OpenStudy) -> list[int]:
    """How many of the last batches to offer, fewest first. Three quarters stay behind for the model."""
    return sorted({min(count, len(opened.rows) // 4) for count in (30, 100, 500)})


def latest_batches(opened: OpenStudy, count: int) -> pd.Series:
    return pd.Series(np.arange(len(opened.rows), 0, -1) <= count, opened.rows.index)


def review_stored(opened: OpenStudy, new: pd.Series, progress: Progress = silent) -> Review:
    """The batches that `new` marks, by a model of the others."""
    rows = opened.rows[new]
    return _review(opened, rows, *judge(_model_of(opened, ~new, progress), rows))


def check(
    opened: OpenStudy, predictor: Predictor, rows: pd.DataFrame, progress: Progress = silent
) -> tuple[Review, pd.DataFrame]:
    """The review of a file's rows and its table. A batch that the study already holds is judged by an earlier model."""
    if (time := opened.study.column("time")) and rows[time].notna().all():
        in_order = rows.sort_values(time, kind="stable")
    else:
        in_order = rows
    table, arrived = prediction_table(predictor, in_order), arrivals(opened)
    stored_at = _stored_at(opened, in_order, arrived)
    judged = [judge(predictor, in_order[stored_at.isna()])]
    for moment in sorted(stored_at.dropna().unique()):
        with suppress(TooFewRows):
            earlier, later = _model_of(opened, arrived < moment, progress), stored_at >= moment
            judged.append(judge(earlier, in_order[later]))
            table.loc[later] = prediction_table(earlier, in_order)[later]
            break
    scores, alarms = (pd.concat(parts).reindex(in_order.index) for parts in zip(*judged, strict=True))
    review = _review(opened, in_order, scores, alarms.fillna(0))
    return review, pd.concat([table, review.verdicts], axis=1).loc[rows.index]


def _stored_at(opened: OpenStudy, rows: pd.DataFrame, arrived: pd.Series) -> pd.Series:
    """When each row, known by its id or else by its values, entered the study's models; blank if it has not."""
    study, results = opened.study, [v.name for v in opened.study.responses if not v.rule]
    by_id = (name := study.column("id")) and rows[name].notna().all()
    names = [name] if by_id else [*(v.name for v in study.inputs), *(n for n in results if rows[n].notna().any())]
    # A batch that still waits for its lab results has taught the model nothing.
    taught = opened.rows[opened.rows[results].notna().any(axis=1)]
    known = arrived[taught.index].groupby(_fingerprints(taught[names])).min()
    return known.reindex(_fingerprints(rows[names])).set_axis(rows.index)


def _fingerprints(rows: pd.DataFrame) -> np.ndarray:
    return pd.util.hash_pandas_object(rows, index=False).to_numpy()


def _model_of(opened: OpenStudy, earlier: pd.Series, progress: Progress) -> Predictor:
    """Often the study's own model from before the latest import, which the workspace still holds."""
    return fitted(replace(opened, rows=opened.rows[earlier]), progress)


def _review(opened: OpenStudy, rows: pd.DataFrame, scores: pd.DataFrame, alarms: pd.DataFrame) -> Review:
    return Review(opened.study, rows, scores, alarms, [record.window for record in issued_windows(opened)])
