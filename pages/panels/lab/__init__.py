"""What do the lab's raw readings come to?"""

from collections.abc import Callable

import streamlit as st

from fruitcore.errors import UserError, quoted
from fruitcore.study.lab import DRY_ENOUGH, REFERENCE_RATE
from fruitcore.tables.read import table_of
from fruitcore.tables.table import Table
from fruitcore.workflows.lab import bench, drying, losses, sensory
from fruitcore.workflows.lab.calculators import TITLES
from fruitcore.workflows.lab.sheet import Sheet
from pages.charts.lab import drying_curves, flow_curves
from pages.kit.downloads import download_table
from pages.kit.heat import heat_map
from pages.kit.show import table
from pages.kit.upload import table_input
from pages.kit.view import StudyView
from pages.panels.lab.frame import SHOWN_ROWS, Bench
from pages.panels.lab.sheet import settled_sheet


def show(view: StudyView) -> None:
    offered = view.study.lab
    if unknown := [name for name in offered if name not in TITLES]:
        raise UserError(f"The study offers {quoted(unknown)}, which is no calculation. Use {quoted(list(TITLES))}.")
    names = {TITLES[name]: name for name in offered}
    name = names[view.choose_part("Calculation", list(names))] if len(names) > 1 else offered[0]
    _CALCULATORS[name](Bench(view, name))


def _drying(lab: Bench) -> None:
    about = (
        "A dryer's weight log gives the **drying time**, and with the electricity meter's running total, the "
        "**energy for each kilogram of water**. A row for each weighing; several batches may share a sheet."
    )
    if log := lab.sheet(about, "Upload a weight log", drying.FIELDS):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            initial = lab.number(
                "Initial moisture (% of fresh weight)",
                None,
                placeholder="from the log" if log.columns["moisture"] else "such as 85",
                help="On a wet basis. It serves the batches whose log gives none.",
            )
            end = lab.number("Dry at (kg of water per kg of dry matter)", DRY_ENOUGH, step=0.01)
            tare = lab.number("Empty tray (kg)", 0.0, help="Leave it at 0 if the scale was tared.")
        meter = None
        if not log.columns["meter"] and (second := table_input(f"{lab.key}-meter", "Meter readings, if kept apart")):
            meter = settled_sheet(f"{lab.key}-meter", second, drying.METER_FIELDS)
        results = lab.run(drying.drying_results, log, meter, initial, end, tare)
        lab.report(results, drying_curves(results.curves, end))


def _rehydration(lab: Bench) -> None:
    about = "**Rehydration** is a sample's weight after soaking over its weight before. A row for each sample."
    if sheet := lab.sheet(about, "Upload the weights", bench.REHYDRATION_FIELDS):
        lab.report(lab.run(bench.rehydration_results, sheet))


def _browning(lab: Bench) -> None:
    about = r"The **browning index** from a colorimeter's L\*, a\* and b\*. A row for each sample."
    if sheet := lab.sheet(about, "Upload the colour readings", bench.BROWNING_FIELDS):
        lab.report(lab.run(bench.browning_results, sheet))


def _viscosity(lab: Bench) -> None:
    about = (
        "A **power law**, stress = k × rateⁿ, through each sample's readings. A row for each shear rate. "
        "Where n is below 1, the juice thins as it is pumped."
    )
    if sheet := lab.sheet(about, "Upload the viscometer's readings", bench.VISCOSITY_FIELDS):
        rate = lab.number("Quote the viscosity at a shear rate of (1/s)", REFERENCE_RATE, width=320)
        results = lab.run(bench.viscosity_results, sheet, rate)
        lab.report(results, flow_curves(results.curves))


def _sensory(lab: Bench) -> None:
    about = (
        "A panel's **9-point scores**: a row for each sample and panellist, and a column for each attribute. "
        "A row for each single score works too."
    )
    if sheet := lab.sheet(about, "Upload a sensory sheet", sensory.FIELDS, lambda t: sensory.with_scores(Sheet(t))):
        results = lab.run(sensory.sensory_results, sheet)
        shades, texts = sensory.score_map(results)
        heat_map(shades, texts)
        st.caption(
            "Mean scores, from 1 (dislike extremely) to 9 (like extremely). Within a column, samples that share a "
            "letter cannot be told apart (Tukey, 5%)."
        )
        lab.hand_over(results)


def _losses(lab: Bench) -> None:
    study, opened = lab.view.study, lab.view.opened
    st.markdown(
        "One sheet for the **fresh** fruit and one for the **cooked**, with the same sample ids and the same measures. "
        "Each pair gives the percentage lost; a negative loss is a gain."
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        if opened.source == "simulated":
            lab.offer_trial("Try made-up sheets")
        for state, blank in zip(("fresh", "cooked"), losses.sheets_like(study, opened.rows[:0]), strict=True):
            download_table(f"Blank {state} sheet", blank, f"{study.name}-{state}", type="tertiary")
    sheets: list[Table | None] = []
    if lab.trying:
        sheets += [table_of(sheet, "made-up.csv") for sheet in losses.sheets_like(study, opened.rows[::5])]
    else:
        for state, side in zip(("fresh", "cooked"), st.columns(2), strict=True):
            with side:
                sheets.append(table_input(f"{lab.key}-{state}", f"Upload the {state} sheet"))
    fresh, cooked = sheets
    if fresh is not None and cooked is not None:
        results = lab.run(losses.loss_results, study, fresh, cooked)
        st.markdown(f"**{len(results.table):,} samples paired.**")
        table(results.table.drop(columns=[v.name for v in study.inputs], errors="ignore").head(SHOWN_ROWS), study)
        lab.hand_over(results)


_CALCULATORS: dict[str, Callable[[Bench], None]] = {
    "drying": _drying,
    "rehydration": _rehydration,
    "browning": _browning,
    "viscosity": _viscosity,
    "sensory": _sensory,
    "losses": _losses,
}
