"""A study as one visitor sees it. Panels share their choices through this."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NoReturn

import streamlit as st

from fruitcore.models.predictor import Predictor
from fruitcore.study.aim import Aim
from fruitcore.study.points import Conditions
from fruitcore.study.study import Study
from fruitcore.workflows.predicting import starting_conditions
from fruitcore.workflows.studies import OpenStudy
from fruitcore.workflows.training import fitted
from pages.kit.work import compute


@dataclass
class _Choices:
    """Lasts across panels and pages, until the study's own declaration changes."""

    study: Study
    aim: Aim
    conditions: dict[str, float | str] = field(default_factory=dict)
    picked: Conditions | None = None
    picked_from: str = ""


class StudyView:
    def __init__(self, opened: OpenStudy) -> None:
        self.opened = opened
        self.study = opened.study
        choices = st.session_state.get(self.key("choices"))
        if choices is None or choices.study != self.study:
            choices = st.session_state[self.key("choices")] = self._carried_over(choices)
        self._choices: _Choices = choices

    def _carried_over(self, old: _Choices | None) -> _Choices:
        """New batches or a new model keep a visitor's choices; a change of roles or of the saved aim does not."""

        def shape(study: Study) -> list[tuple[str, str, bool]]:
            return [(v.name, v.role, v.category) for v in study.variables]

        if old is None or shape(old.study) != shape(self.study):
            return _Choices(self.study, self.study.aim)
        aim = old.aim if old.study.aim == self.study.aim else self.study.aim
        return _Choices(self.study, aim, old.conditions, old.picked, old.picked_from)

    def key(self, name: str) -> str:
        """A widget key that no other study shares."""
        return f"{self.opened.id}-{name}"

    @property
    def version(self) -> tuple[object, ...]:
        """Changes whenever the rows or the declaration do: the start of any key for `compute`."""
        return (self.opened.id, self.opened.data_hash, self.study)

    @cached_property
    def predictor(self) -> Predictor:
        opened = self.opened
        key = ("fit", opened.workspace.path, *self.version)
        return compute(key, "Fitting the models", lambda progress: fitted(opened, progress))

    @property
    def aim(self) -> Aim:
        """The goals and limits that this visitor is trying out."""
        return self._choices.aim

    @aim.setter
    def aim(self, aim: Aim) -> None:
        self._choices.aim = self.study.but(aim=aim).aim

    @property
    def conditions(self) -> Conditions:
        """Where Predict's controls stand."""
        return starting_conditions(self.predictor, self.aim) | self._choices.conditions

    def set_conditions(self, conditions: Conditions) -> None:
        self._choices.conditions.update(conditions)

    @property
    def picked(self) -> Conditions | None:
        """The point picked on the front, for as long as the model behind it stands."""
        return self._choices.picked if self._choices.picked_from == self.predictor.key else None

    def pick(self, conditions: Conditions | None) -> None:
        self._choices.picked, self._choices.picked_from = conditions, self.predictor.key

    def choose_part(self, label: str, parts: list[str]) -> str:
        """Buttons for the parts of a panel, the first one open. The choice outlasts a change of panel."""
        return st.segmented_control(
            label,
            parts,
            default=parts[0],
            required=True,
            key=self.key(f"{label}-{parts[0]}"),
            label_visibility="collapsed",
            persist_state="session",
        )

    def open_next(self, panel: str) -> None:
        """For a button's `on_click`, which spares drawing the present panel once more."""
        st.session_state["next_panel"] = panel

    def go_to(self, panel: str) -> NoReturn:
        """Not for callbacks: write `if st.button(...): view.go_to(...)`."""
        self.open_next(panel)
        st.rerun()
