"""Each of a paper's claims beside what we compute."""

from collections import Counter
from collections.abc import Sequence
from html import escape

import streamlit as st

from fruitcore.papers.check import Check, check_table
from fruitcore.workflows.papers import example_checks, paper_of
from pages.kit.downloads import download_table
from pages.kit.view import StudyView
from pages.kit.work import compute

_BADGES = {"Agrees": ("good", "✓"), "Differs": ("doubt", "≠"), "Note": ("plain", "·"), "No evidence": ("plain", "○")}


def show(view: StudyView) -> None:
    opened = view.opened
    printed = paper_of(opened).printed_checks()
    findings = Counter(check.finding for check in printed)
    st.subheader("Checked on the paper's printed numbers", anchor=False)
    st.caption(
        f"Agrees: {findings['Agrees']}. Differs: {findings['Differs']}. Notes: {findings['Note']}. "
        "The raw data is not public, so no experimental result can be confirmed or refuted here."
    )
    _table(printed)
    st.subheader("From the example", anchor=False)
    st.caption("The example was built to follow the paper, so agreement below reproduces nothing.")
    key = ("claims", *view.version)
    simulated = compute(key, "Working through the example", lambda progress: example_checks(opened, progress))
    _table(simulated)
    download_table("Download the checks", check_table([*printed, *simulated]), f"{view.study.name}-checks")


def _table(checks: Sequence[Check]) -> None:
    widths = {"Claim": "22%", "Printed": "23%", "We compute": "auto", "Finding": "8.5rem"}
    head = "".join(f'<th style="width: {width}">{title}</th>' for title, width in widths.items())
    st.html(f'<table class="fc-table fc-claims"><tr>{head}</tr>{"".join(map(_row, checks))}</table>')


def _row(check: Check) -> str:
    tone, sign = _BADGES[check.finding]
    cells = [
        f"<b>{escape(check.claim)}</b>",
        escape(check.printed),
        f'{escape(check.computed)}<div class="fc-note">{escape(check.comment)}</div>',
        f'<div class="fc-status fc-{tone}">{sign} {check.finding}</div><div class="fc-note">on {check.basis}</div>',
    ]
    return f"<tr>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>"
