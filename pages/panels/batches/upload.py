"""Adding a file's batches: match its columns, see what would happen to every row, then store."""

import pandas as pd
import streamlit as st

from fruitcore.tables.cells import recorded
from fruitcore.tables.matching import match
from fruitcore.tables.table import Table
from fruitcore.workflows.import_plan import Options, Plan
from fruitcore.workflows.importing import import_table, preview, receiving_study
from pages.kit.cells import table_as_read
from pages.kit.findings import MOST_SHOWN, show_findings, table_by_row
from pages.kit.flash import flash
from pages.kit.session import controlled, open_page, study_path
from pages.kit.text import plain
from pages.kit.upload import clear_input, show_notices, table_input
from pages.kit.view import StudyView

_LEAVE_OUT = ""
_OUTCOMES = {"added": "To add", "updated": "To update", "unchanged": "Unchanged", "rejected": "Rejected"}


def show(view: StudyView) -> None:
    key = view.key("upload")
    table = table_input(key, "Upload new batches, late lab results or a filled-in run sheet")
    if table is not None and (name := _reviewed(view, table, key)):
        clear_input(key)
        open_page(study_path(name), "Batches")


def review(view: StudyView, table: Table, key: str) -> None:
    """For rows that were computed on another panel. Once they are stored, goes to the study's batches."""
    if name := _reviewed(view, table, key):
        open_page(study_path(name), "Batches")


def _reviewed(view: StudyView, table: Table, key: str) -> str | None:
    """The name of the study that took the rows, in the run in which they were stored."""
    state = st.session_state.get(f"{key}-review")
    if state is None or state["file"] != (table.digest, table.reading):
        state = st.session_state[f"{key}-review"] = {
            "file": (table.digest, table.reading),
            "chosen": {},
            "all_new": False,
        }
    _match_columns(view, table, state["chosen"], key)
    options = Options(dict(state["chosen"]), skip_rejected=True, all_new=state["all_new"])
    if state.get("planned") != (options, view.opened.workspace.stamp):
        with st.spinner("Checking every row"):
            state.update(plan=preview(view.opened, table, options), planned=(options, view.opened.workspace.stamp))
    plan: Plan = state["plan"]
    if plan.matching.doubtful:
        st.info("Say above what each unmatched column is. You are asked only once.", icon=":material/help:")
        return None
    _account(plan, key)
    if state["all_new"] or (plan.counts["unchanged"] and view.study.column("id") not in plan.matching.headers):
        st.checkbox(
            "The unchanged rows are new batches that happen to read the same as stored ones",
            **controlled(f"{key}-all-new", state["all_new"], lambda value: state.update(all_new=value)),
        )
    return _store(view, table, plan, options, key)


def _match_columns(view: StudyView, table: Table, chosen: dict[str, str | None], key: str) -> None:
    study = receiving_study(view.opened)
    found = match(table, study)
    by_header = {header: name for name, header in found.headers.items()}
    loose = [h for h in table.names if h in found.extra or by_header.get(h, h) != h]
    if not loose:
        return
    titles = {v.name: v.title for v in recorded(study) if found.headers.get(v.name) != v.name} | {
        _LEAVE_OUT: "Leave it out"
    }
    with st.expander("Which column is which", bool(found.doubtful)), st.grid(3):
        for header in sorted(loose, key=lambda header: header not in found.doubtful)[:60]:
            proposed = None if header in found.doubtful else by_header.get(header, _LEAVE_OUT)
            current = (chosen[header] or _LEAVE_OUT) if header in chosen else proposed

            def choose(name: str, header: str = header) -> None:
                chosen[header] = name or None

            widget = controlled(f"{key}-column-{header}", current, choose)
            st.selectbox(
                plain(header), list(titles), None, titles.__getitem__, placeholder="Which column is this?", **widget
            )


def _account(plan: Plan, key: str) -> None:
    titles = {v.name: v.title for v in plan.study.variables}
    with st.grid(4, min_column_width=110):
        for outcome, count in plan.counts.items():
            st.metric(_OUTCOMES[outcome], f"{count:,}", border=True)
    show_findings(plan, key)
    if len(plan.changes):
        with st.expander(
            f"Cells that change ({len(plan.changes):,})", expanded=bool(plan.changes["before"].notna().any())
        ):
            changes = plan.changes.head(MOST_SHOWN)
            columns = {
                "Column": changes["name"].replace(titles),
                "Stored": changes["before"],
                "In the file": changes["after"],
            }
            table_by_row(
                pd.DataFrame({"Row": plan.table.lines[changes.index], **{k: v.array for k, v in columns.items()}})
            )
    with st.expander("Every row, as it was understood"):
        rows = (
            plan.cells[list(plan.matching.headers)]
            .head(MOST_SHOWN)
            .set_axis(plan.table.lines[:MOST_SHOWN])
            .rename_axis("Row")
        )
        rows.insert(0, "", plan.outcomes[:MOST_SHOWN].astype("str"))
        table_as_read(rows, {"": "Outcome"} | titles)
    show_notices(plan.notices)


def _store(view: StudyView, table: Table, plan: Plan, options: Options, key: str) -> str | None:
    count = plan.counts["added"] + plan.counts["updated"]
    if not count:
        st.info("There is nothing new to store in this file.", icon=":material/info:")
        return None
    if view.opened.bundled:
        st.caption("Your batches go to your own copy of this example, which holds none of its simulated rows.")
    label = f"Store {count:,} {'batch' if count == 1 else 'batches'}" + ", without the rejected" * bool(
        plan.counts["rejected"]
    )
    if not st.button(label, type="primary", icon=":material/save:", key=f"{key}-store"):
        return None
    with st.spinner("Storing"):
        imported = import_table(view.opened, table, options)
        del st.session_state[f"{key}-review"]
        flash(f"{table.filename}: {imported.plan.summary}. The models take this in when you next open them.")
    return imported.name
