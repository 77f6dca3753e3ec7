"""How often is the model right, and where does it go wrong?"""

import pandas as pd
import streamlit as st

from fruitcore.photos.scores import share_interval, sureness
from fruitcore.photos.training import Mistake, Report
from fruitcore.workflows.photos.sets import PhotoSet, previews, relabel
from fruitcore.workflows.photos.training import cautions
from pages.charts.photos import confusion_matrix
from pages.kit.downloads import download_table
from pages.kit.show import chart, table, words_table
from pages.kit.text import plain
from pages.panels.photos import widgets

_ON_A_PAGE = 10
_MEASURES = {"accuracy": "Accuracy", "precision": "Precision", "recall": "Recall", "f1": "F1"}


def show(photo_set: PhotoSet) -> None:
    report = photo_set.model.report
    _figures(report)
    matrix, varieties = st.columns([3, 2], gap="large")
    with matrix:
        st.subheader("What the test photos were taken for", anchor=False)
        chart(confusion_matrix(report.test, report.varieties), "photo-confusion")
    with varieties:
        st.subheader("By variety", anchor=False)
        totals, shares = map(sum, report.test.counts), (f"{share:.0%}" for share in report.test.per_variety)
        words_table(pd.DataFrame({"Variety": report.varieties, "Right": list(shares), "Test photos": list(totals)}))
    _mistakes(photo_set, report.mistakes)
    with st.expander("How the classifier was chosen"):
        st.caption("On validation photos from the training part. The test photos had no say.")
        comparison(photo_set, report)


def _figures(report: Report) -> None:
    test = report.test
    low, high = share_interval(test.right, test.photos)
    figures = [
        ("Named right", f"{test.accuracy:.1%}", f"{test.right:,} of {test.photos:,} test photos"),
        ("Likely range on such photos", f"{low:.1%} to {high:.1%}", "95% interval"),
        ("Called unknown", f"{report.test_unknown / test.photos:.1%}", f"{report.test_unknown:,} of the test photos"),
        ("Learnt from", f"{report.learnt_from:,} photos", f"{len(report.varieties)} varieties"),
    ]
    with st.grid(4):
        for label, value, detail in figures:
            st.metric(label, value, delta_description=detail, border=True)
    same = "The score holds for photos taken like these; another camera, light or season may do worse."
    st.caption(plain(" ".join([f"{report.kept.title}.", same, *cautions(report)])))


def _mistakes(photo_set: PhotoSet, mistakes: list[Mistake]) -> None:
    st.subheader("Mistakes", anchor=False)
    if not mistakes:
        st.caption("None, in the test or in validation.")
        return
    st.caption("Each was judged by a model that had not seen it. A confident mistake is often a misfiled photo.")
    cards, shown = st.grid(5, min_column_width=170), widgets.page_of(mistakes, _ON_A_PAGE, "photo_mistakes")
    pictures = previews(photo_set.workspace, [mistake.digest for mistake in shown])
    photos = photo_set.photos.set_index("digest")
    for mistake in shown:
        photo = photos.loc[mistake.digest]
        with cards.container(border=True, height="stretch", gap="xsmall"):
            st.image(pictures[mistake.digest])
            st.markdown(f"Filed as **{plain(mistake.variety)}**  \nTaken for **{plain(mistake.guess)}**")
            part = "test" if mistake.in_test else "validation"
            st.caption(f"{sureness(mistake.confidence)} sure, in {part}  \n{plain(photo['file'])}")
            if not photo["used"] or photo["variety"] != mistake.variety:
                st.badge(f"Now {plain(photo['variety'])}" if photo["used"] else "Left out", icon=":material/check:")
                continue
            st.button(
                f"File as {plain(mistake.guess)}",
                key=f"photo_refile {mistake.digest}",
                on_click=relabel,
                args=(photo_set, [mistake.digest], mistake.guess),
            )


def comparison(photo_set: PhotoSet, report: Report) -> None:
    """Every candidate's validation scores and times, and each variety's accuracy."""
    rows = [
        {
            "Model": trial.title + (" (kept)" if trial == report.kept else ""),
            **{title: f"{getattr(trial.validation, name):.1%}" for name, title in _MEASURES.items()},
            "Features": f"{len(trial.columns):,}",
            "Selection (s)": f"{trial.selection_seconds:.1f}",
            "Training (s)": f"{trial.training_seconds:.1f}",
        }
        | ({} if trial.predicting_seconds is None else {"Predicting (ms)": f"{1000 * trial.predicting_seconds:.1f}"})
        for trial in report.trials
    ]
    table(pd.DataFrame(rows), height="content")
    st.markdown("**Accuracy by variety**")
    shares = [[trial.title, *(f"{share:.0%}" for share in trial.validation.per_variety)] for trial in report.trials]
    table(pd.DataFrame(shares, columns=[" ", *report.varieties]), height="content")
    scores = report.table().assign(data_source="drawn") if photo_set.drawn else report.table()
    download_table("Download the comparison", scores, f"{photo_set.name}-comparison")
