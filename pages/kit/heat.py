"""A heat map, as a table whose cells keep room for their figures: a wide one scrolls past its rows' names."""

from html import escape

import pandas as pd
import streamlit as st

from pages.charts import theme

_MOST_SHOWN = 60
_UPRIGHT_TITLES = 7
_STRONGEST = 0.62
"""At this opacity the page's own text colour still reads, light or dark."""


def heat_map(shades: pd.DataFrame, texts: pd.DataFrame, signed: bool = False) -> None:
    """`shades` run from 0 to 1 or, if `signed`, from -1 to 1. `texts` has the same shape."""

    def cell(shade: float, text: str) -> str:
        if pd.isna(shade):
            return "<td></td>"
        colour = (theme.SECOND if shade < 0 else theme.ACCENT) if signed else theme.MAIN
        return f'<td style="background: {colour}{round(255 * _STRONGEST * abs(shade)):02x}">{escape(text)}</td>'

    shown = shades.iloc[:_MOST_SHOWN, :_MOST_SHOWN]
    head = "".join(f"<th><span>{escape(str(title))}</span></th>" for title in shown.columns)
    rows = (
        f"<tr><th>{escape(str(name))}</th>{''.join(map(cell, row, words))}</tr>"
        for name, row, words in zip(shown.index, shown.to_numpy(float), texts.to_numpy(), strict=False)
    )
    turned = " fc-turned" * (shown.shape[1] > _UPRIGHT_TITLES)
    st.html(f'<table class="fc-heat{turned}"><thead><tr><td></td>{head}</tr></thead>{"".join(rows)}</table>')
    if shown.shape != shades.shape:
        st.caption(f"The first {_MOST_SHOWN} rows and columns are shown.")
