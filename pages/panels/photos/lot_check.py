"""Is this lot the variety that it was declared to be?"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass

import pandas as pd
import streamlit as st

from fruitcore.photos import drawn
from fruitcore.photos.lots import UNKNOWN, Lot
from fruitcore.photos.scores import sureness
from fruitcore.photos.sources import PhotoFile, files_in
from fruitcore.workflows.photos.lots import classify
from fruitcore.workflows.photos.sets import PhotoSet, previews
from pages.charts.photos import make_up_bars
from pages.kit.downloads import download_table
from pages.kit.show import chart
from pages.kit.text import plain
from pages.kit.work import compute
from pages.panels.photos import widgets

_LOT = "photo_lot"
_ON_A_PAGE = 6
_ALERTS = {
    "as declared": (st.success, ":material/check_circle:", "As declared"),
    "in doubt": (st.warning, ":material/help:", "In doubt"),
    "mixed": (st.warning, ":material/warning:", "Not all as declared"),
    "not as declared": (st.error, ":material/cancel:", "Not as declared"),
    "not recognised": (st.warning, ":material/help:", "Not recognised"),
}


@dataclass(frozen=True)
class _Given:
    """The last photos given. Kept apart from the upload box, which empties on a change of panel."""

    identity: Hashable
    files: Callable[[], list[PhotoFile]]
    drawn: bool = False


def show(photo_set: PhotoSet) -> None:
    declared, given = _controls(photo_set)
    if given is None:
        st.caption(
            "Give one photo, or a photo of each fruit sampled from the lot. Thirty that all match show that about "
            "9 in 10 of the lot do. They are checked on this computer, and not stored."
        )
        return
    key = ("photo lot", photo_set.workspace, photo_set.model.revision, given.identity)
    lot = compute(key, "Checking", lambda progress: classify(photo_set, given.files(), progress))
    if declared:
        finding = lot.check(declared)
        alert, icon, title = _ALERTS[finding.status]
        alert(f"**{title}.** {plain(finding.text)}", icon=icon)
    if lot.skipped:
        with st.expander(f"Files skipped: {len(lot.skipped):,}", expanded=len(lot.skipped) < 4):
            st.text("\n".join(map(str, lot.skipped[:500])))
    if len(lot.photos) > 1:
        st.subheader(f"Make-up of {len(lot.photos):,} {'drawn pictures' if given.drawn else 'photos'}", anchor=False)
        chart(make_up_bars(lot.make_up(declared), declared), "photo-make-up")
    _downloads(photo_set, lot, declared)
    _photos(photo_set, lot, declared, f"photo_lot_page {hash(key)}")


def _controls(photo_set: PhotoSet) -> tuple[str | None, _Given | None]:
    # Every widget's key holds the lot's number, so that "Next lot" empties them all.
    number = st.session_state.get(_LOT, 0)
    kept = f"{_LOT} {number} {photo_set.name}"

    def take(key: str) -> None:
        uploads = st.session_state[key] or []
        uploads = uploads if isinstance(uploads, list) else [uploads]
        given = _Given(tuple(upload.file_id for upload in uploads), lambda: files_in(widgets.named(uploads)))
        st.session_state[kept] = given if uploads else None

    left, right = st.columns([2, 3], gap="medium")
    declared = left.selectbox(
        "Declared variety",
        photo_set.model.report.varieties,
        index=None,
        placeholder="As on the delivery note",
        key=f"{kept} declared",
        persist_state="session",
    )
    actions = left.container(horizontal=True, vertical_alignment="center")
    with right:
        if actions.toggle("Use the camera"):
            st.camera_input("Hold one fruit in the middle", key=(key := f"{kept} camera"), on_change=take, args=(key,))
        else:
            widgets.uploader("Photos of the lot, or a ZIP", key := f"{kept} upload", on_change=take, args=(key,))
    if (
        photo_set.drawn
        and not st.session_state.get(kept)
        and actions.button("Check a drawn lot", icon=":material/draw:")
    ):
        st.session_state[kept] = _Given("drawn", drawn.mixed_lot, drawn=True)
        st.rerun()
    if st.session_state.get(kept) and actions.button("Next lot", icon=":material/refresh:"):
        del st.session_state[kept]
        st.session_state[_LOT] = number + 1
        st.rerun()
    return declared, st.session_state.get(kept)


def _downloads(photo_set: PhotoSet, lot: Lot, declared: str | None) -> None:
    def labelled(rows: pd.DataFrame) -> pd.DataFrame:
        return rows.assign(data_source="drawn") if photo_set.drawn else rows

    with st.container(horizontal=True):
        download_table("Download the make-up", labelled(lot.make_up(declared)), f"{photo_set.name}-lot-make-up")
        download_table("Download every photo's result", labelled(lot.table(declared)), f"{photo_set.name}-lot-photos")


def _photos(photo_set: PhotoSet, lot: Lot, declared: str | None, key: str) -> None:
    order = lot.doubtful_first(declared)
    if len(order) > 1:
        st.subheader("Photo by photo, the doubtful first", anchor=False)
    cards, shown = st.grid(3, min_column_width=260), widgets.page_of(order, _ON_A_PAGE, key)
    known = previews(photo_set.workspace, [digest for i in shown for digest, _ in lot.nearest[i]])
    for i in shown:
        file, variety, confidence, unknown = lot.photos.iloc[i]
        with cards.container(border=True, height="stretch"):
            picture, words = st.columns([2, 3], vertical_alignment="center")
            picture.image(lot.previews[i])
            sure = f"{sureness(confidence)} sure"
            words.markdown(
                f"**{UNKNOWN}**  \nBest guess: {plain(variety)}, {sure.lower()}"
                if unknown
                else f"**{plain(variety)}**  \n{sure}"
            )
            words.caption(plain(file))
            st.caption("Nearest training photos")
            with st.grid(3, wrap=False, min_column_width=60):
                for digest, name in lot.nearest[i]:
                    st.image(known[digest], caption=plain(name))
