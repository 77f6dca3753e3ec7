"""The Pareto front, as a scatter and as parallel coordinates."""

from collections.abc import Mapping, Sequence
from textwrap import wrap
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from fruitcore.optimise.front import Front
from fruitcore.study.digits import quantity
from fruitcore.study.variable import Variable
from pages.charts import theme
from pages.charts.labels import INK

PICK = "pick"
"""The name of the selection; its field is "id", the point's place in the front."""

_SHAPES = ["diamond", "cross", "triangle", "square"]
_LEVEL_TITLES = 7


def _channel(kind: Any, field: str, variable: Variable) -> Any:
    if variable.category:
        return kind(f"{field}:N", title=variable.title)
    scale = alt.Scale(zero=False, padding=18, nice=False)
    return kind(f"{field}:Q", title=variable.title, scale=scale, axis=alt.Axis(tickCount=7))


def front_scatter(
    front: Front, picked: int, axes: Sequence[Variable], landmarks: Mapping[str, Mapping[str, Any]]
) -> alt.LayerChart:
    """`axes` are x, y and optionally the colour. `landmarks` are named points to show beside the front."""
    described = list({v.name: v for v in (*axes, *front.space.study.settings[:8])}.values())
    data = pd.DataFrame({f"axis{i}": front.table[v.name] for i, v in enumerate(axes)}).rename_axis("id").reset_index()
    for i, variable in enumerate(described):
        data[f"text{i}"] = [quantity(variable, value) for value in front.table[variable.name]]
    x, y = _channel(alt.X, "axis0", axes[0]), _channel(alt.Y, "axis1", axes[1])
    colour: Any = alt.value(theme.MAIN)
    if len(axes) > 2:
        legend = alt.Legend(orient="top", title=axes[2].title, titleLimit=400, gradientThickness=8)
        scale = alt.Scale(range=theme.CATEGORIES) if axes[2].category else alt.Scale(scheme=theme.SEQUENTIAL)
        colour = alt.Color("axis2", scale=scale, legend=legend)
    points = (
        alt.Chart(data)
        .mark_circle(size=95, opacity=0.9, stroke=theme.MUTED, strokeWidth=0.5, cursor="pointer")
        .encode(
            x, y, color=colour, tooltip=[alt.Tooltip(f"text{i}:N", title=v.caption) for i, v in enumerate(described)]
        )
        .add_params(alt.selection_point(PICK, fields=["id"], toggle=False))
    )
    ring = alt.Chart(data.iloc[[picked]]).mark_point(size=420, color=theme.ACCENT, strokeWidth=3, tooltip=None)
    named = [(title, at[axes[0].name], at[axes[1].name]) for title, at in landmarks.items()]
    others = alt.Chart(pd.DataFrame(named, columns=["title", "axis0", "axis1"])).encode(x, y)
    return (
        alt.layer(
            points,
            ring.encode(x, y),
            others.mark_point(
                size=150, filled=True, color=theme.LIMIT, stroke="white", strokeWidth=1, opacity=1
            ).encode(
                shape=alt.Shape(
                    "title:N",
                    title=" ",
                    legend=alt.Legend(orient="top", symbolStrokeWidth=0),
                    scale=alt.Scale(range=_SHAPES),
                ),
                tooltip=alt.Tooltip("title:N", title="Point"),
            ),
        )
        .resolve_legend(color="independent", shape="independent")
        .properties(height=440)
    )


def front_parallel(front: Front, picked: int, variables: Sequence[Variable]) -> alt.LayerChart | alt.FacetChart:
    lines, ends = [], []
    for place, variable in enumerate(variables):
        values = front.table[variable.name]
        numbers = pd.factorize(values)[0] if variable.category else values.to_numpy()
        height = (numbers - numbers.min()) / np.ptp(numbers) if np.ptp(numbers) else np.full(len(values), 0.5)
        lines.append(pd.DataFrame({"id": values.index, "place": place, "height": height}))
        bare = variable.but(unit="")
        ends += [
            (place, -0.05, quantity(bare, values.iloc[np.argmin(numbers)])),
            (place, 1.05, quantity(bare, values.iloc[np.argmax(numbers)])),
        ]
    crowded = len(variables) > _LEVEL_TITLES
    titles = [[v.title] if crowded else wrap(v.title, 80 // len(variables)) for v in variables]
    x = alt.X(
        "place:Q",
        scale=alt.Scale(domain=[-0.4, len(variables) - 0.6], nice=False),
        axis=theme.words_axis(titles, grid=True, labelAngle=-60 if crowded else 0),
    )
    y = alt.Y("height:Q", scale=alt.Scale(domain=[-0.1, 1.1], nice=False), axis=None)
    data = pd.concat(lines)
    every = alt.Chart(data).mark_line(color=theme.MAIN, opacity=0.25, cursor="pointer", tooltip=None)
    return alt.layer(
        every.encode(x, y, detail="id:N").add_params(alt.selection_point(PICK, fields=["id"], toggle=False)),
        alt.Chart(data[data["id"] == picked]).mark_line(color=theme.ACCENT, strokeWidth=3.5, tooltip=None).encode(x, y),
        alt.Chart(pd.DataFrame(ends, columns=["place", "height", "text"]))
        .mark_text(color=INK, tooltip=None, angle=300 if crowded else 0)
        .encode(x, y, text="text:N"),
    ).properties(height=540 if crowded else 400)
