"""The controls for a study's columns, shared by New study and Setup. They edit a list of entries in place."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import streamlit as st

from fruitcore.workflows.drafts import MODELLED, Entry
from pages.kit.session import controlled
from pages.kit.text import plain

ROLES = {
    "setting": "Setting",
    "given": "Given",
    "response": "Result",
    "id": "Batch id",
    "lot": "Lot",
    "time": "Date",
    "block": "Block",
    "ignore": "Ignore",
}
ROLE_HELP = (
    "A **setting** is yours to choose, such as a temperature. A **given** comes with the fruit, such as its cultivar. "
    "A **result** is measured afterwards. Batches of one **lot** are validated together, and a **block**, such as the "
    "day, is averaged out. An ignored column is kept, and can be given a role later."
)
WAYS = {"none": "No goal", "min": "As low as possible", "max": "As high as possible", "target": "On a target"}
_PAGE = 30


@dataclass(frozen=True)
class Row:
    """The controls of one entry."""

    entries: list[Entry]
    position: int
    prefix: str

    @property
    def entry(self) -> Entry:
        return self.entries[self.position]

    def _put(self, **changes: Any) -> None:
        self.entries[self.position] = self.entry.changed(**changes)

    def _widget(
        self, field: str, words: str, value: Any, read: Callable[[Any], Any] = lambda value: value
    ) -> dict[str, Any]:
        key = f"{self.prefix}-{self.position}-{field}-{words}"
        label = plain(f"{self.entry.name or f'Column {self.position + 1}'} {words}")
        return {"label": label, "label_visibility": "collapsed"} | controlled(
            key, value, lambda new: self._put(**{field: read(new)})
        )

    def heading(self, place: Any, *, by_label: bool = False) -> None:
        entry = self.entry
        title = entry.title if by_label else entry.name
        hint = "computed" if entry.derived else entry.hint
        place.markdown(
            f"**{plain(title)}**" + (f"  \n:small[:gray[{plain(hint)}]]" if hint else ""), help=entry.reason or None
        )

    def role(self, place: Any) -> None:
        widget = self._widget(
            "role", "role", self.entry.role or "ignore", lambda role: None if role == "ignore" else role
        )
        place.selectbox(
            options=["response", "ignore"] if self.entry.derived else list(ROLES), format_func=ROLES.get, **widget
        )

    def text(self, place: Any, field: str, words: str, placeholder: str = "") -> None:
        place.text_input(
            placeholder=placeholder, max_chars=200, **self._widget(field, words, getattr(self.entry, field), str.strip)
        )

    def number(self, place: Any, field: str, words: str, placeholder: str = "") -> None:
        place.number_input(
            value=None, format="%g", placeholder=placeholder, **self._widget(field, words, getattr(self.entry, field))
        )

    def kind(self, place: Any) -> None:
        if self.entry.role in MODELLED and not self.entry.derived:
            kinds = {False: "Number", True: "Category"}
            place.selectbox(
                options=list(kinds), format_func=kinds.get, **self._widget("category", "kind", self.entry.category)
            )

    def levels(self, place: Any) -> None:
        def read(text: str) -> tuple[str, ...]:
            return tuple(dict.fromkeys(filter(None, map(str.strip, text.split(",")))))

        place.text_input(
            placeholder="Choices, with commas between",
            **self._widget("levels", "choices", ", ".join(self.entry.levels), read),
        )

    def aliases(self, place: Any) -> None:
        widget = self._widget("aliases", "other headers", list(self.entry.aliases), tuple)
        place.multiselect(options=self.entry.aliases, accept_new_options=True, placeholder="", **widget)

    def level_today(self, place: Any) -> None:
        today = self.entry.today if self.entry.today in self.entry.levels else None
        place.selectbox(
            options=self.entry.levels, index=None, placeholder="", **self._widget("today", "level today", today)
        )

    def aim(self, goal: Any, at_least: Any, at_most: Any) -> None:
        entry = self.entry
        way = "target" if isinstance(entry.goal, float | int) else entry.goal or "none"
        widget = self._widget(
            "goal", "goal", way, lambda way: {"none": None, "target": float(entry.typical)}.get(way, way)
        )
        goal.selectbox(options=list(WAYS), format_func=WAYS.get, **widget)
        if way == "target":
            self.number(goal, "goal", "target")
        self.number(at_least, "at_least", "at least")
        self.number(at_most, "at_most", "at most")


def rows(
    entries: list[Entry], prefix: str, titles: dict[str, float], shown: Callable[[Entry], object] = bool
) -> Iterator[tuple[Row, list[Any]]]:
    """A line of cells under `titles` for each entry that is `shown`, a page at a time where there are many."""
    positions = [position for position, entry in enumerate(entries) if shown(entry)]
    if len(positions) > _PAGE:
        start = st.selectbox(
            "Columns shown",
            range(0, len(positions), _PAGE),
            format_func=lambda first: f"{first + 1} to {min(first + _PAGE, len(positions))} of {len(positions)}",
            key=f"{prefix}-page-{next(iter(titles))}",
            width=220,
        )
        positions = positions[start : start + _PAGE]
    widths = list(titles.values())
    st.html(_titles_as_style(titles))
    with st.container(gap="xsmall", key="entries"):
        for place, title in zip(st.columns(widths, gap="xsmall"), titles, strict=True):
            place.caption(plain(title))
        for position in positions:
            yield Row(entries, position, prefix), st.columns(widths, gap="xsmall", vertical_alignment="center")


def _titles_as_style(titles: Iterable[str]) -> str:
    """On a tablet a line wraps, and style.css writes each cell's title above it."""
    escaped = ("".join(f"\\{ord(letter):06x}" for letter in title) for title in titles)
    rules = (
        f'.st-key-entries [data-testid="stColumn"]:nth-child({place}) {{ --title: "{title}"; }}'
        for place, title in enumerate(escaped, 1)
    )
    return f"<style>{''.join(rules)}</style>"
