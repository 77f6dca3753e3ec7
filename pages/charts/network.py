"""How a network trained, and how it does on each part of the split."""

from collections.abc import Mapping
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from fruitcore.models.network.training import Training
from pages.charts import theme
from pages.charts.labels import INK

_PARTS = ["Training", "Validation", "Test"]
_COLOURS = [theme.MAIN, theme.ACCENT, theme.SECOND]


def _by_part() -> list[object]:
    legend = alt.Legend(orient="top", title=None, symbolType="stroke", symbolSize=400)
    return [
        alt.Color("part:N", scale=alt.Scale(domain=_PARTS, range=_COLOURS), legend=legend),
        alt.StrokeDash("part:N", scale=alt.Scale(domain=_PARTS, range=[[1, 0], [6, 3], [2, 2]]), legend=legend),
    ]


def training_curves(training: Training) -> alt.LayerChart:
    curves = pd.DataFrame(training.curves).rename(columns=str.capitalize).rename_axis("epoch").clip(lower=1e-12)
    data = curves.iloc[:: 1 + len(curves) // 400].reset_index().melt("epoch", var_name="part")
    x = alt.X("epoch:Q", title="Epoch", axis=alt.Axis(tickMinStep=1))
    y = alt.Y(
        "value:Q",
        title="Mean squared error, scaled",
        scale=alt.Scale(type="log"),
        axis=alt.Axis(tickCount=4, grid=False),
    )
    kept = alt.Chart(pd.DataFrame({"epoch": [training.kept_epoch]})).encode(x)
    return alt.LayerChart(
        layer=[
            alt.Chart(data).mark_line(tooltip=None).encode(x, y, *_by_part()),
            kept.mark_rule(color=theme.MUTED, tooltip=None),
            kept.mark_text(text="Kept", align="right", dx=-4, y=8, color=INK, tooltip=None),
        ],
        height=340,
    )


def radar(measures: Mapping[str, Mapping[str, float]]) -> alt.LayerChart:
    """A spoke for each measure and a ring for each part. Each spoke is scaled to its largest size among the parts."""
    values = pd.DataFrame(measures).fillna(0)
    angles = pd.Series(np.linspace(0, 2 * np.pi, len(values), endpoint=False), values.index)
    directions = pd.DataFrame({"x": np.sin(angles), "y": np.cos(angles), "name": values.index})
    # A bias is as bad either way, but a negative efficiency must not pass for a good one.
    sizes = values.clip(lower=0).where(pd.Series(~values.index.isin(["RE", "CRM"]), values.index), values.abs(), axis=0)
    reach = sizes.div(sizes.max(axis=1).replace(0, 1), axis=0)

    def ring(radius: pd.Series | float, **more: object) -> pd.DataFrame:
        return directions.assign(
            x=directions["x"] * radius, y=directions["y"] * radius, step=range(len(values)), **more
        )

    data = pd.concat([ring(reach[part], part=part, value=values[part]) for part in values])
    web = pd.concat([ring(radius, size=radius) for radius in (0.25, 0.5, 0.75, 1.0)])
    x = alt.X("x:Q", axis=None, scale=alt.Scale(domain=[-1.55, 1.55], nice=False))
    y = alt.Y("y:Q", axis=None, scale=alt.Scale(domain=[-1.2, 1.2], nice=False))
    faint: dict[str, Any] = {"color": theme.MUTED, "opacity": 0.3, "strokeWidth": 1, "tooltip": None}
    labels = ring(1.13).replace({"name": {"Squared correlation": "r²"}})
    tooltip = [alt.Tooltip("name:N", title="Measure"), alt.Tooltip("value:Q", title="Value", format=".3~r")]
    return alt.LayerChart(
        layer=[
            alt.Chart(web)
            .mark_line(interpolate="linear-closed", **faint)
            .encode(x, y, order="step:Q", detail="size:N"),
            alt.Chart(directions).mark_rule(**faint).encode(x, y, x2=alt.datum(0), y2=alt.datum(0)),
            alt.Chart(data)
            .mark_line(interpolate="linear-closed")
            .encode(x, y, *_by_part(), order="step:Q", tooltip=tooltip),
            alt.Chart(labels).mark_text(color=INK, fontWeight=600, tooltip=None).encode(x, y, text="name:N"),
        ],
        width=430,
        height=380,
    )


def error_by_size(ranking: pd.DataFrame) -> alt.Chart:
    return (
        alt.Chart(ranking[["hidden", "relative_error"]])
        .mark_line(point=alt.OverlayMarkDef(color=theme.MAIN), color=theme.MAIN)
        .encode(
            alt.X("hidden:Q", title="Hidden nodes", scale=alt.Scale(zero=False), axis=alt.Axis(tickMinStep=1)),
            alt.Y(
                "relative_error:Q",
                title="Error, share of spread",
                scale=alt.Scale(zero=False),
                axis=alt.Axis(format="%"),
            ),
            tooltip=[
                alt.Tooltip("hidden:Q", title="Hidden nodes"),
                alt.Tooltip("relative_error:Q", title="Error", format=".1%"),
            ],
        )
        .properties(height=240)
    )
