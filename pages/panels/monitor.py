"""Are new batches inside the window, in specification, and as the model expected?"""

import pandas as pd
import streamlit as st

from fruitcore.monitor.capability import control_limits, ppk
from fruitcore.monitor.review import Review
from fruitcore.study.aim import Limit
from fruitcore.study.digits import limit_text, number
from fruitcore.workflows import monitoring
from fruitcore.workflows.issuing import issued_windows
from pages.charts.control import LATEST, response_chart, surprise_chart
from pages.kit.downloads import download_table
from pages.kit.show import chart, table
from pages.kit.text import plain
from pages.kit.view import StudyView
from pages.kit.work import compute
from pages.panels.window.register import warn_of_contradicted

_TITLES = {"in_window": "Inside the window", "in_spec": "In specification", "as_predicted": "As predicted"}
_RESULTS = {"pass": "✓ Pass", "fail": "✕ Fail", "open": "Open"}
_UNTOLD = {"in_window": "No window is in force", "in_spec": "No limits, or no results", "as_predicted": "No results"}


def show(view: StudyView) -> None:
    opened, _ = view.opened, view.predictor
    warn_of_contradicted(view)
    new = _batches_to_watch(view)
    if not new.any():
        st.info("No batch has come in since. Add the next ones under Batches, and they are judged here.")
        return
    windows = tuple(record.id for record in issued_windows(opened))
    key = ("review", *view.version, new.to_numpy().tobytes(), windows)
    review = compute(
        key, "Fitting the earlier batches", lambda progress: monitoring.review_stored(opened, new, progress)
    )
    _headline(review)
    st.caption(f"Judged by a model of the other {(~new).sum():,} batches, which has seen none of these.")
    _charts(view, review)
    _record(view, review)


def _batches_to_watch(view: StudyView) -> pd.Series:
    opened = view.opened
    choices = {f"Since “{r.title}” was issued": monitoring.since_window(opened, r) for r in issued_windows(opened)[:5]}
    if (latest := monitoring.latest_import(opened)).any():
        choices["The latest import"] = latest
    for count in monitoring.counts_to_watch(opened):
        choices[f"The last {count} batches"] = monitoring.latest_batches(opened, count)
    return choices[st.selectbox("Batches to watch", list(choices), width=420)]


def _headline(review: Review) -> None:
    drifting = [_drift_text(review, name) for name, alarms in review.alarms.items() if alarms.any()]
    if drifting:
        advice = (
            "Check the line and the lab; chance alone sounds it about once in 200 batches for each result. "
            "If the change is here to stay, mark its date in Setup."
        )
        st.warning(plain(" ".join(["Drift alarm.", *drifting[:4], advice])), icon=":material/notification_important:")
    elif failed := review.verdicts["in_spec"].eq(False).sum():
        text = f"{failed:,} of these {len(review.rows):,} batches missed a limit, with no drift alarm."
        st.warning(f"{text} Drivers, under One batch, says why for each.", icon=":material/rule:")
    elif review.verdicts["as_predicted"].isna().all():
        st.info("These batches have no numeric results yet, so drift cannot be judged.", icon=":material/info:")
    else:
        st.success("No drift: these batches follow the model.", icon=":material/check_circle:")
    with st.grid(3, min_column_width=150):
        for name, title in _TITLES.items():
            told = review.verdicts[name].dropna()
            value = f"{told.sum():,} of {len(told):,}" if len(told) else "–"
            st.metric(
                title, value, delta_description=None if len(told) else _UNTOLD[name], border=True, height="stretch"
            )


def _drift_text(review: Review, name: str) -> str:
    alarms = review.alarms[name]
    first = alarms.ne(0).idxmax()
    side = "above" if alarms[first] > 0 else "below"
    return f"{review.study[name].caption} had moved {side} its prediction by batch {review.batch_names[first]}."


def _charts(view: StudyView, review: Review) -> None:
    study = view.study
    names = [v.name for v in study.responses if not v.category and review.rows[v.name].notna().any()]
    if not names:
        return
    names.sort(key=lambda name: (name not in review.alarms or not review.alarms[name].any(), name not in review.limits))
    name = st.selectbox("Result", names, format_func=lambda name: study[name].caption, width=420)
    values, limit = review.rows[name], review.limits.get(name, Limit())
    measured, surprising = st.columns(2, gap="medium")
    with measured:
        chart(response_chart(review, study[name], control_limits(values)), "control")
        if name in review.limits:
            rough = " It is rough under 30 batches." if values.count() < 30 else ""
            against = f"against “{limit_text(study[name], limit)}”; 1.33 or more is usually asked.{rough}"
            st.markdown(f"**Ppk {number(ppk(values, limit), 0.1)}** :gray[{plain(against)}]")
    if name in review.scores:
        with surprising:
            chart(surprise_chart(review, study[name]))
            st.caption("A change of settings moves the first chart. Only a change in the process moves this one.")
    if len(values) > LATEST:
        st.caption(f"The charts show the latest {LATEST} batches.")


def _record(view: StudyView, review: Review) -> None:
    record = review.lot_record()
    with st.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="bottom"):
        st.subheader(f"Pass or fail, by {record.columns[0]}", anchor=False)
        download_table("Download the record", record, f"{view.study.name}-record", view.opened.source)
    shown = record.iloc[:-2001:-1].dropna(axis=1, how="all")
    if (shown["batches"] == 1).all():
        counts = shown.filter(like="batches_")
        shown = shown.iloc[:, :3].join(counts.astype(object).replace({1: "yes", 0: "no"}))
    titles = {f"batches_{name}": title for name, title in (_TITLES | {"drift": "Drift alarm"}).items()}
    shown["result"] = shown["result"].map(_RESULTS)
    table(shown.rename(columns=lambda name: titles.get(name, name.replace("_", " ").capitalize())))
    note = " “Open” means that a lab result is still missing, or that no limit is set."
    st.caption(f"Newest first.{note if record['result'].eq('open').any() else ''}")
