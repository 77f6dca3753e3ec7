"""What a paper prints, beside what we compute."""

from collections.abc import Mapping, Sequence

import altair as alt
import pandas as pd

from fruitcore.study.study import Study
from fruitcore.study.variable import Variable
from pages.charts import theme

_LEGEND = alt.Legend(orient="top", title=None, labelLimit=300)
_COLOURS = [theme.SECOND, theme.MAIN, theme.ACCENT]
_FREE = alt.Scale(zero=False, padding=14, nice=False)


def _kinds(names: Sequence[str]) -> list[alt.Color | alt.Shape]:
    """The paper's own comes first."""
    return [
        alt.Color("kind:N", scale=alt.Scale(domain=list(names), range=_COLOURS), legend=_LEGEND),
        alt.Shape("kind:N", scale=alt.Scale(domain=list(names), range=["diamond", "circle", "square"]), legend=_LEGEND),
    ]


def scatter(x: pd.Series, y: pd.Series, titles: tuple[str, str]) -> alt.Chart:
    return (
        alt.Chart(pd.DataFrame({"x": x, "y": y}))
        .mark_circle(size=55, color=theme.SECOND, tooltip=None)
        .encode(
            alt.X("x:Q", title=titles[0], scale=_FREE, axis=alt.Axis(labelBound=True)),
            alt.Y("y:Q", title=titles[1], scale=_FREE),
        )
        .properties(height=250)
    )


def overlaid(fronts: Mapping[str, pd.DataFrame], axes: Sequence[Variable]) -> alt.Chart:
    """Several tables of points on two of their columns."""
    across, up = axes
    data = pd.concat(pd.DataFrame({"kind": k, "x": t[across.name], "y": t[up.name]}) for k, t in fronts.items())
    tooltip = [alt.Tooltip(f"{axis}:Q", title=v.title, format=".4~r") for axis, v in zip("xy", axes, strict=True)]
    return (
        alt.Chart(data.iloc[::-1])
        .mark_point(filled=True, opacity=0.8)
        .encode(
            alt.X("x:Q", title=across.title, scale=_FREE),
            alt.Y("y:Q", title=up.title, scale=_FREE),
            *_kinds(list(fronts)),
            size=alt.condition(alt.datum.kind == next(iter(fronts)), alt.value(150), alt.value(50)),
            tooltip=[alt.Tooltip("kind:N", title="From"), *tooltip],
        )
        .properties(height=420)
    )


def dots_by_row(table: pd.DataFrame, title: str) -> alt.Chart:
    """A line for each row of `table`, with a dot for each of its columns."""
    data = table.rename_axis("row").reset_index().melt("row", var_name="kind")
    return (
        alt.Chart(data)
        .mark_point(size=80, filled=True, opacity=0.9)
        .encode(
            alt.X("value:Q", title=title),
            alt.Y(
                "row:N",
                sort=list(table.index),
                title=None,
                axis=alt.Axis(grid=True, labelLimit=260, labelOverlap=False),
            ),
            *_kinds(list(table)),
            tooltip=[alt.Tooltip("kind:N", title="From"), alt.Tooltip("value:Q", title=title, format=".3~r")],
        )
        .properties(height=alt.Step(26))
    )


def ranges_chart(study: Study, ranges: pd.DataFrame) -> alt.Chart:
    """One response's printed and computed ranges, each input on its own allowed range from 0 to 100%."""
    sources = {"The paper's": ("printed_low", "printed_high"), "Ours": ("low_alone", "high_alone")}
    bars = [
        (v.caption, kind, *((row[end] - v.low) / (v.high - v.low) for end in ends))
        for v, row in ((study[row["input"]], row) for row in ranges.to_dict("records"))
        for kind, ends in sources.items()
        if v.low is not None and v.high is not None
    ]
    return (
        alt.Chart(pd.DataFrame(bars, columns=["input", "kind", "low", "high"]).dropna())
        .mark_bar(cornerRadius=3, tooltip=None)
        .encode(
            alt.X("low:Q", title="Place in the indicator's range", axis=alt.Axis(format="%", tickCount=5)),
            alt.X2("high:Q"),
            alt.Y("input:N", sort=None, title=None, axis=alt.Axis(labelLimit=220)),
            alt.YOffset("kind:N", sort=list(sources)),
            _kinds(list(sources))[0],
            alt.Opacity("kind:N", scale=alt.Scale(domain=list(sources), range=[0.4, 1]), legend=_LEGEND),
        )
        .properties(height=alt.Step(15))
    )


def output_against_target(points: pd.DataFrame, curves: pd.DataFrame, unit: str) -> alt.LayerChart | alt.FacetChart:
    """`points` has target and output; `curves` has degree, target and output."""
    x, y = (
        alt.X("target:Q", title=f"Measured ({unit})", scale=_FREE),
        alt.Y("output:Q", title=f"Network ({unit})", scale=_FREE),
    )
    lines = [
        alt.Color("degree:N", scale=alt.Scale(range=_COLOURS), legend=_LEGEND),
        alt.StrokeDash("degree:N", legend=_LEGEND),
    ]
    dots = alt.Chart(points.iloc[:: 1 + len(points) // 1500]).mark_circle(
        size=20, color=theme.MUTED, opacity=0.35, tooltip=None
    )
    fits = alt.Chart(curves).mark_line(tooltip=None)
    return alt.layer(dots.encode(x, y), fits.encode(x, y, *lines)).properties(height=340)
