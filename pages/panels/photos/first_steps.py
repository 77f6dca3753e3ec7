"""A new photo set: from the plant's ZIP, or from drawn pictures."""

from pathlib import PurePath

import streamlit as st

from fruitcore.errors import UserError, quoted
from fruitcore.photos import drawn
from fruitcore.photos.decoding import FORMATS
from fruitcore.photos.sources import files_in
from fruitcore.photos.splitting import MIN_PHOTOS
from fruitcore.workflows.photos.sets import MAX_NAME, find_set, tidy_name
from fruitcore.workflows.photos.training import add_and_train
from pages.kit.session import workspace
from pages.kit.show import plain_errors
from pages.panels.photos import background, widgets

_DRAWN_SET = "Drawn example"
_FOLDERS = """dates.zip
├─ Ajwa/      IMG_0412.jpg …
├─ Medjool/   IMG_0538.jpg …
└─ Sukkari/   IMG_0671.heic …"""


def show() -> None:
    st.markdown(
        "Is this lot the variety on the delivery note? Train once on photos of your own fruit, then check each "
        "incoming lot from a few new photos."
    )
    with st.grid(2, min_column_width=320):
        with st.card("Train on your photos"), plain_errors():
            _own_photos()
        with st.card("No photos yet?"), plain_errors():
            _example()


def _own_photos() -> None:
    upload = st.file_uploader("A ZIP with a folder of photos per variety", "zip", key="photo_first_upload")
    suggested = PurePath(upload.name).stem[:MAX_NAME] if upload else ""
    typed = st.text_input("Name of the photo set", placeholder=suggested or "Dates at intake", max_chars=MAX_NAME)
    if st.button("Train", type="primary", disabled=not upload) and upload:
        place, name = workspace(), tidy_name(typed.strip() or suggested)
        if find_set(place, name):
            raise UserError(f"There is a set called {quoted(name)}. Choose another name, or open it and add to it.")
        files = files_in(widgets.named([upload]))
        background.start(name, lambda progress: add_and_train(place, name, files, progress))
    st.code(_FOLDERS, language=None)
    st.caption(
        f"At least {MIN_PHOTOS} photos a variety, each of a different fruit; 30 or more is good. {FORMATS}. "
        "Keep the fruit in the middle, with the light and background that you will use at intake."
    )


def _example() -> None:
    st.markdown("See how it works on 45 **drawn** pictures of three made-up varieties.")
    with st.grid(3, wrap=False, min_column_width=60, width=330):
        for file in drawn.training_set(each=1):
            st.image(file.read(), caption=file.name.partition("/")[0])
    if st.button("Try with drawn pictures", icon=":material/draw:"):
        place, files = workspace(), drawn.training_set()
        background.start(_DRAWN_SET, lambda progress: add_and_train(place, _DRAWN_SET, files, progress, drawn=True))
    st.markdown(
        "**Public photos of dates**\n"
        "- Nine Saudi varieties, 1,658 photos of single fruits (Alhamdan and Howe, 2021), in the repository "
        "alidhl/date-fruit-classification.\n"
        "- Five varieties on the palm, 8,072 photos of bunches, as in the DeepDate paper: "
        "[IEEE DataPort](https://doi.org/10.21227/x46j-sk98)."
    )
