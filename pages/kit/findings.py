"""What is wrong or doubtful in a file that is about to be stored."""

from typing import Any

import pandas as pd
import streamlit as st

from fruitcore.workflows.import_plan import Plan
from pages.kit.downloads import download_file

MOST_SHOWN = 1000


def show_findings(plan: Plan, key: str) -> None:
    """The rows that cannot be stored, and the values that can but look wrong."""
    if rejected := plan.counts["rejected"]:
        st.error(
            f"{rejected:,} of {len(plan.table):,} rows cannot be stored as they are. Correct the file and upload it "
            "again, or go on without them and add them later.",
            icon=":material/error:",
        )
        table_by_row(plan.problems)
        download_file("Download the rejected rows", plan.rejected_csv, "rejected-rows.csv", key=f"{key}-rejected")
    if len(plan.doubts):
        st.warning(
            "Some values look implausible. They are stored all the same: correct or exclude any that is wrong.",
            icon=":material/warning:",
        )
        table_by_row(plan.doubts.rename(columns={"Problem": "Remark"}))


def table_by_row(rows: pd.DataFrame) -> None:
    config: dict[str, Any] = {"Row": st.column_config.NumberColumn(width=60, pinned=True)}
    st.dataframe(
        rows.head(MOST_SHOWN),
        hide_index=True,
        column_config=config,
        placeholder="",
        height=250 if len(rows) > 6 else "auto",
    )
    if len(rows) > MOST_SHOWN:
        st.caption(f"The first {MOST_SHOWN:,} of {len(rows):,}.")
