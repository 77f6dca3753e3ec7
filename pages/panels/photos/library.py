"""The training photos: look through them, correct their labels, add more."""

import pandas as pd
import streamlit as st

from fruitcore.photos.sources import files_in
from fruitcore.workflows.photos.sets import PhotoSet, delete_set, previews, relabel
from fruitcore.workflows.photos.training import add_and_train
from pages.kit.show import plain_errors, words_table
from pages.kit.text import plain
from pages.panels.photos import background, widgets

_ON_A_PAGE = 18
_LEFT_OUT = "(left out of training)"


def show(photo_set: PhotoSet) -> None:
    side, gallery = st.columns([1, 2], gap="large")
    with side:
        st.subheader(f"{len(photo_set.used):,} {'drawn pictures' if photo_set.drawn else 'photos'}", anchor=False)
        counts = photo_set.used["variety"].value_counts().sort_index()
        words_table(pd.DataFrame({"Variety": counts.index, "Photos": counts.to_numpy()}))
        if not photo_set.drawn:
            st.caption(f"Last upload. {photo_set.summary}")
            with st.card("Add photos or a variety"), plain_errors():
                _add(photo_set)
        _delete(photo_set)
    with gallery, plain_errors():
        _gallery(photo_set)


def _add(photo_set: PhotoSet) -> None:
    # The key changes with the photos, which empties the box once they are in.
    uploads = widgets.uploader("A ZIP of variety folders, or photos", f"photo_more {photo_set.photos_hash}")
    variety = st.selectbox(
        "They are all of this variety",
        photo_set.varieties,
        index=None,
        placeholder="Choose, or type a new one",
        accept_new_options=True,
        help="Leave this empty for a ZIP whose folders name the varieties.",
        key=f"photo_more_variety {photo_set.photos_hash}",
    )
    if st.button("Add and train", type="primary", disabled=not uploads):
        files, place, name = files_in(uploads), photo_set.workspace, photo_set.name
        background.start(name, lambda progress: add_and_train(place, name, files, progress, variety=variety))
    st.caption("Only the new photos are looked at, so this is quick.")


def _delete(photo_set: PhotoSet) -> None:
    with st.popover("Delete this set", icon=":material/delete:", disabled=background.is_running(photo_set.name)):
        st.markdown(f"Delete **{plain(photo_set.name)}** with its photos and models? Your own files are not touched.")
        if st.button("Delete for good", type="primary"):
            delete_set(photo_set)
            del st.session_state[background.CHOSEN]
            st.rerun()


def _gallery(photo_set: PhotoSet) -> None:
    shelves = photo_set.photos["variety"].where(photo_set.photos["used"], _LEFT_OUT)
    names = sorted(shelves.unique(), key=lambda name: (name == _LEFT_OUT, name))
    shelf = st.selectbox("Show", names, width=280, key=f"photo_shelf {photo_set.name}")
    photos = photo_set.photos[shelves == shelf].sort_values("file")
    key = f"{shelf} {photo_set.photos_hash}"
    cells = st.grid(6, min_column_width=84)
    shown = widgets.page_of(list(photos.itertuples()), _ON_A_PAGE, f"photo_page {shelf}")
    pictures, ticked = previews(photo_set.workspace, [photo.digest for photo in shown]), []
    for photo in shown:
        with cells.container(gap=None):
            st.image(pictures[photo.digest])
            if st.checkbox(plain(photo.file.rpartition("/")[2]), key=f"photo_tick {photo.digest} {key}"):
                ticked.append(photo.digest)
    if st.checkbox(f"All {len(photos):,}, on every page", key=f"photo_all {key}"):
        ticked = photos["digest"].tolist()
    _refile(photo_set, ticked, key)


def _refile(photo_set: PhotoSet, ticked: list[str], key: str) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        variety = st.selectbox(
            "File the ticked photos as",
            sorted(photo_set.photos["variety"].unique()),
            index=None,
            placeholder="Choose, or type a new variety",
            accept_new_options=True,
            key=f"photo_target {key}",
            width=280,
        )
        moved = st.button("Correct the label", disabled=not (ticked and variety))
        left_out = st.button("Leave out", disabled=not ticked, help="They stay in the set, and can be taken back.")
    if moved or left_out:
        relabel(photo_set, ticked, variety if moved else None)
        st.rerun()
