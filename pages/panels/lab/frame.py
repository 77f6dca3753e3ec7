"""What the calculations share: a sheet comes in, results go out."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from fruitcore.tables.read import table_of
from fruitcore.tables.table import Table
from fruitcore.workflows.lab.sheet import Field, Results, Sheet, as_batches, made_up
from pages.charts.lab import MOST_CURVES
from pages.kit.downloads import download_file, download_table
from pages.kit.lazy import lazy_expander
from pages.kit.show import chart, table
from pages.kit.text import plain
from pages.kit.upload import table_input
from pages.kit.view import StudyView
from pages.kit.work import compute
from pages.panels.batches import upload
from pages.panels.lab.sheet import settled_sheet

_HEADERS = {
    "batch": "Batch",
    "row": "Row",
    "drying_time_min": "Drying time (min)",
    "sec_mj_kg": "Specific energy (MJ/kg of water)",
    "water_removed_kg": "Water removed (kg)",
    "rehydration_capacity": "Rehydration (g/g)",
    "browning_index": "Browning index",
    "viscosity_pa_s": "Viscosity (Pa·s)",
    "consistency": "Consistency k (Pa·sⁿ)",
    "flow_index": "Flow index n",
    "r2": "R² of the fit",
}
SHOWN_ROWS, _SHOWN_NOTICES = 500, 8


class Bench:
    def __init__(self, view: StudyView, name: str) -> None:
        self.view, self.name, self.key = view, name, view.key(f"lab-{name}")
        self.trying = False

    def offer_trial(self, label: str) -> None:
        self.trying = st.toggle(label, key=f"{self.key}-trial", persist_state="session")

    def sheet(
        self, about: str, label: str, fields: Sequence[Field], guess: Callable[[Table], Sheet] = Sheet
    ) -> Sheet | None:
        st.markdown(about)
        example = made_up(self.name)
        with st.container(horizontal=True, vertical_alignment="center"):
            self.offer_trial("Try a made-up sheet")
            download_file("Example sheet", example.data, f"made-up-{example.filename}", type="tertiary")
        given = example if self.trying else table_input(self.key, label)
        return None if given is None else settled_sheet(self.key, given, fields, guess)

    def number(self, label: str, value: float | None, **options: Any) -> Any:
        key = f"{self.key}-{label}"
        return st.number_input(label, 0.0, value=value, format="%g", key=key, persist_state="session", **options)

    def run(self, calculation: Callable[..., Results], *given: Any) -> Results:
        sheets = (Sheet(part) if isinstance(part, Table) else part for part in given)
        key = (self.name, *(part.version if isinstance(part, Sheet) else part for part in sheets))
        return compute(key, "Calculating", lambda _: calculation(*given))

    def report(self, results: Results, draw: Any = None) -> None:
        rows = results.table.head(SHOWN_ROWS)
        figures, drawing = st.columns(2, gap="medium") if draw else (st.container(), None)
        with figures:
            table(rows.rename(columns=_HEADERS), self.view.study, width="stretch" if draw else "content")
        if drawing:
            with drawing:
                chart(draw, "lab-chart")
                if len(results.table) > MOST_CURVES:
                    st.caption(f"The chart shows the first {MOST_CURVES}.")
        self.hand_over(results)

    def hand_over(self, results: Results) -> None:
        if notices := results.notices:
            more = [f"… and {len(notices) - _SHOWN_NOTICES:,} more."] if len(notices) > _SHOWN_NOTICES else []
            st.warning(plain("\n".join([*notices[:_SHOWN_NOTICES], *more])), icon=":material/info:")
        source = "simulated" if self.trying else None
        download_table("Download the results", results.table, f"{self.view.study.name}-{self.name}", source)
        batches = as_batches(self.view.study, results)
        if self.trying:
            st.caption("These readings are made up, so they cannot be added to your batches.")
        elif batches is not None:
            lazy_expander(
                "Add these results to my batches",
                lambda: upload.review(self.view, table_of(batches, f"{self.name}.csv"), self.key),
                f"{self.key}-add",
            )
