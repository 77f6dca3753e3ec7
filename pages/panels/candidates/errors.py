"""How far can the predictions be trusted for a new sample, and for a new candidate?"""

import pandas as pd
import streamlit as st

from fruitcore.workflows.rankings import candidates_of
from fruitcore.workflows.unseen import Unseen, unseen_errors
from pages.charts.papers import output_against_target
from pages.kit.downloads import download_table
from pages.kit.lazy import lazy_expander
from pages.kit.show import chart, words_table
from pages.kit.text import plain
from pages.kit.view import StudyView
from pages.kit.work import compute


def _kind(view: StudyView) -> str:
    return view.study[candidates_of(view.opened)].caption.lower()


def show(view: StudyView) -> None:
    title = plain(f"Prediction error on an unseen sample and an unseen {_kind(view)}")
    lazy_expander(title, lambda: comparison(view), view.key("unseen"), ":material/fact_check:")


def comparison(view: StudyView) -> None:
    opened = view.opened
    unseen = compute(("unseen", *view.version), "Validating", lambda progress: unseen_errors(opened, progress))
    names, titles = zip((None, "All results"), *((v.name, v.title) for v in unseen.responses), strict=True)
    with st.container(horizontal=True, vertical_alignment="bottom", horizontal_alignment="distribute"):
        place = st.selectbox("Errors of", range(len(titles)), format_func=titles.__getitem__, width=320)
        download_table("Download the errors", unseen.errors, f"{view.study.name}-errors", opened.source)
    words_table(unseen.summary(names[place]))
    st.caption(
        plain(
            f"Root mean square error and mean R², on {unseen.rows:,} batches. An unseen sample has others of its "
            f"{_kind(view)} among the training rows; an unseen {_kind(view)} has none. A polynomial with more terms "
            "than rows passes through them all, and predicts poorly."
        )
    )
    _output_fits(unseen)


def _output_fits(unseen: Unseen) -> None:
    st.markdown("**The network's output against its target**")
    drawing, figures = st.columns([1.3, 1], gap="large")
    with drawing:
        held_out = unseen.fits["Unseen samples"]
        chart(output_against_target(held_out.points, held_out.curves, unseen.responses[0].unit or "no unit"))
    with figures:
        r2 = pd.DataFrame({title: fits.r2 for title, fits in unseen.fits.items()}).map("{:.3f}".format)
        words_table(r2.rename("Degree {}".format).reset_index(names="R² of the curve"))
        st.caption(
            "The chart shows unseen samples. These curves describe the network's output and predict nothing "
            "themselves. Pooling the results flatters R², as they differ far more from each other than between samples."
        )
