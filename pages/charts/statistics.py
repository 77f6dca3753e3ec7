"""Box plots, histograms and normal plots."""

from collections.abc import Mapping

import altair as alt
import numpy as np
import pandas as pd

from fruitcore.explain.descriptives import boxes, histogram, normal_quantiles
from pages.charts import theme


def box_plot(
    values: pd.Series, groups: pd.Series, titles: tuple[str, str], letters: Mapping[str, str]
) -> alt.LayerChart:
    """The spread of `values` in each group, over a sample of the values themselves. `titles` name the two."""
    summary = boxes(values, groups).rename_axis("place").reset_index()
    summary = summary.assign(place=summary["place"] + 0.5, letters=summary["group"].map(letters).fillna(""))
    dots = pd.DataFrame({"value": values, "group": groups}).dropna()
    extremes = dots.sort_values("value").iloc[np.r_[:30, -30:0]] if len(dots) > 500 else dots[:0]
    dots = pd.concat([dots.sample(min(len(dots), 500), random_state=0), extremes])
    jitter = np.random.default_rng(0).uniform(-0.2, 0.2, len(dots))
    dots["place"] = dots.pop("group").astype(str).map(dict(summary[["group", "place"]].to_numpy())) + jitter
    axis = theme.words_axis([[name] for name in summary["group"]], 0.5, grid=False, labelAngle=-35 * (len(summary) > 6))
    axis.title = titles[1]
    x = alt.X("place:Q", scale=alt.Scale(domain=[0, len(summary)], nice=False), axis=axis)
    y = alt.Y("value:Q", title=titles[0], scale=alt.Scale(zero=False, padding=22))
    base = alt.Chart(summary.assign(left=summary["place"] - 0.28, right=summary["place"] + 0.28))
    tooltip = [alt.Tooltip("group:N", title=titles[1]), alt.Tooltip("n:Q", title="Batches")]
    return alt.LayerChart(
        layer=[
            alt.Chart(dots).mark_circle(size=20, color=theme.SECOND, opacity=0.6, tooltip=None).encode(x, y),
            base.mark_rule(color=theme.MUTED, tooltip=None).encode(x, y="low:Q", y2="high:Q"),
            base.mark_rect(color=theme.MAIN, fillOpacity=0.2, stroke=theme.MAIN).encode(
                x="left:Q",
                x2="right:Q",
                y="q1:Q",
                y2="q3:Q",
                tooltip=[*tooltip, alt.Tooltip("median:Q", format=".4~r")],
            ),
            base.mark_rule(color=theme.MAIN, strokeWidth=3, tooltip=None).encode(
                x="left:Q", x2="right:Q", y="median:Q"
            ),
            base.mark_text(color=theme.ACCENT, fontSize=15, fontWeight=700, tooltip=None).encode(
                x, y=alt.value(4), text="letters:N"
            ),
        ],
        height=380,
    )


def histogram_chart(values: np.ndarray, title: str) -> alt.Chart:
    return (
        alt.Chart(histogram(values))
        .mark_bar(color=theme.MAIN, binSpacing=1)
        .encode(
            alt.X("start:Q", bin="binned", title=title, axis=alt.Axis(format=",.4~r", tickCount=8)),
            alt.X2("end:Q"),
            alt.Y("count:Q", title="Batches"),
        )
        .properties(height=280)
    )


def normal_plot(values: np.ndarray, title: str) -> alt.LayerChart:
    """Normal values lie on the dashed line."""
    base = alt.Chart(normal_quantiles(values)).encode(
        alt.X("expected:Q", title="Expected if normal", scale=alt.Scale(zero=False))
    )
    return alt.LayerChart(
        layer=[
            base.mark_circle(color=theme.MAIN, size=30).encode(
                alt.Y("observed:Q", title=title, scale=alt.Scale(zero=False))
            ),
            base.mark_line(color=theme.MUTED, strokeDash=theme.DASHED, tooltip=None).encode(y="expected:Q"),
        ],
        height=280,
    )


def along_samples(samples: pd.DataFrame, title: str, most: int = 600) -> alt.Chart:
    """`samples` has batch, measured and predicted, in the order of the batches. Long runs are thinned evenly."""
    data = samples.assign(place=np.arange(1, len(samples) + 1)).iloc[:: 1 + (len(samples) - 1) // most]
    data = data.rename(columns=str.capitalize).melt(["Place", "Batch"], ["Measured", "Predicted"], "kind")
    legend = alt.Legend(orient="top", title=None, symbolType="stroke", symbolSize=400)
    return (
        alt.Chart(data)
        .mark_line(point=alt.OverlayMarkDef(size=22) if len(data) <= 500 else False, strokeWidth=1.3)
        .encode(
            alt.X("Place:Q", title="Batch, in order", scale=alt.Scale(nice=False), axis=alt.Axis(tickMinStep=1)),
            alt.Y("value:Q", title=title, scale=alt.Scale(zero=False)),
            alt.Color("kind:N", scale=alt.Scale(range=[theme.SECOND, theme.ACCENT]), legend=legend),
            alt.StrokeDash("kind:N", scale=alt.Scale(range=[[1, 0], [4, 2]]), legend=legend),
            tooltip=[
                "Batch:N",
                alt.Tooltip("kind:N", title="Value"),
                alt.Tooltip("value:Q", title=title, format=".4~r"),
            ],
        )
        .properties(height=320)
    )
