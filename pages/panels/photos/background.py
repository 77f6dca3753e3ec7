"""The chosen photo set, and its one background job."""

from collections.abc import Callable, Hashable
from typing import NoReturn

import streamlit as st

from fruitcore.errors import UserError
from fruitcore.photos.training import AUTO
from fruitcore.progress import Progress
from fruitcore.workflows import jobs
from fruitcore.workflows.photos.sets import PhotoSet
from fruitcore.workflows.photos.training import train
from pages.kit.session import workspace
from pages.kit.text import plain

CHOSEN = "photo_set"
_PROBLEM = "photo_problem"


def choose(name: str | None) -> None:
    st.session_state[CHOSEN] = name or ""
    st.session_state.pop(_PROBLEM, None)


def _key(name: str) -> Hashable:
    return "photo training", workspace(), name.casefold()


def is_running(name: str) -> bool:
    return jobs.find(_key(name)) is not None


def start(name: str, work: Callable[[Progress], object]) -> NoReturn:
    if is_running(name):
        raise UserError("This set is being trained. Try again when that is done.")
    jobs.start(_key(name), work)
    choose(name)
    st.rerun()


def collect(name: str) -> None:
    """Clears away the set's job if it has ended, and remembers why it failed."""
    if (job := jobs.find(_key(name))) and job.outcome.done():
        jobs.forget(_key(name))
        try:
            job.outcome.result()
        except UserError as error:
            st.session_state[_PROBLEM] = (name, error)


# It polls instead of waiting, so that the rest of the page can be used during minutes of training.
@st.fragment(run_every=0.7)
def progress_bar(name: str) -> None:
    job = jobs.find(_key(name))
    if job is None or job.outcome.done():
        st.rerun()
    st.progress(job.fraction, plain(f"Training: {job.step}" if job.step else "Training"))
    st.caption("Training goes on if you open another page.")


def problem(name: str) -> UserError | None:
    """Why the set's last job stopped."""
    whose, error = st.session_state.get(_PROBLEM, ("", None))
    return error if whose == name else None


def train_button(label: str, photo_set: PhotoSet) -> None:
    if st.button(label, type="primary"):
        start(photo_set.name, lambda progress: train(photo_set, photo_set.method or AUTO, progress))
