"""Which network would the papers' methods give, and how good is it?"""

from dataclasses import asdict

import streamlit as st

from fruitcore.models.network.activations import ACTIVATIONS, OUTPUT_ACTIVATIONS
from fruitcore.models.network.design import MOST_NODES, SCALINGS, TRAINERS, Design
from fruitcore.models.network.trial import SPLITS, Examples, examples_of, run_trial
from fruitcore.study.study import Sensor, Study
from fruitcore.workflows.network_lab import outputs_of, starting_design
from pages.kit.view import StudyView
from pages.kit.work import compute
from pages.panels.network_lab.search import search_designs
from pages.panels.network_lab.trial import Lab, show_trial

_SCALING_WORDS = {"standard": "Mean 0, SD 1", "-1..1": "−1 to 1", "0.15..0.85": "0.15 to 0.85"}


def show(view: StudyView, sensor: Sensor | None = None, split: str = "70/15/15") -> None:
    """With a `sensor`, the lab works on its inputs and responses in place of the study's."""
    study = view.study.for_sensor(sensor) if sensor else view.study
    lab = Lab(view, sensor)
    if not outputs_of(study, view.opened.rows):
        st.info("The network lab needs a numeric result that varies. Add batches that have one.")
        return
    examples, version = _examples(lab, study, split)
    design = _design(lab, starting_design(study, examples.responses[0]))
    search_designs(lab, examples, design, version)
    trial = compute((*version, design), "Training the network", lambda _: run_trial(examples, design))
    show_trial(lab, trial, (*version, design))


def _examples(lab: Lab, study: Study, split: str) -> tuple[Examples, tuple[object, ...]]:
    rows = lab.view.opened.rows
    offered = [v.name for v in outputs_of(study, rows)]
    with st.container(horizontal=True):
        names = st.multiselect(
            "Outputs",
            offered,
            offered[:1],
            lambda name: study[name].caption,
            key=lab.key("outputs"),
            width=480,
            persist_state="session",
        )
        split = st.selectbox(
            "Training/test/validation", list(SPLITS), list(SPLITS).index(split), key=lab.key("split"), width=180
        )
        seed = st.number_input(
            "Shuffle", 0, 9999, help="Another number draws another split.", key=lab.key("draw"), width=140
        )
    version = ("network lab", *lab.view.version, lab.sensor, *names, split, seed)
    return compute(version, "Splitting the batches", lambda _: examples_of(study, rows, names, split, seed)), version


def _design(lab: Lab, start: Design) -> Design:
    """The controls stand at the study's own network, and move to whatever is picked in a search."""
    picked: Design | None = st.session_state.pop(lab.key("picked"), None)
    for name, value in asdict(picked or start).items():
        if picked or lab.key(name) not in st.session_state:
            st.session_state[lab.key(name)] = value

    def control(name: str, width: int) -> dict:
        return {"key": lab.key(name), "width": width, "persist_state": "session"}

    with st.container(horizontal=True):
        return Design(
            st.number_input("Hidden nodes", 1, MOST_NODES, **control("hidden", 130)),
            st.selectbox("Trainer", list(TRAINERS), format_func=_trainer_words, **control("trainer", 290)),
            st.selectbox("Hidden activation", list(ACTIVATIONS), **control("activation", 130)),
            st.selectbox("Output activation", OUTPUT_ACTIVATIONS, **control("output_activation", 130)),
            st.selectbox("Scaling", list(SCALINGS), format_func=_SCALING_WORDS.__getitem__, **control("scaling", 150)),
            st.session_state[lab.key("seed")],
        )


def _trainer_words(trainer: str) -> str:
    return f"{TRAINERS[trainer]} ({trainer})"
