"""Candidates by their score, and against each other on two goals."""

from collections.abc import Sequence

import altair as alt
import pandas as pd

from fruitcore.optimise.ranking import Ranking
from fruitcore.study.variable import Variable
from pages.charts import theme
from pages.charts.labels import INK, away_from_neighbour

PICK = "pick"
"""The name of the selection; its field is "name"."""
MOST_SHOWN = 25
_KINDS = ["Unbeaten", "Beaten on every goal by another"]
_COLOUR = alt.Color("picked:N", scale=alt.Scale(domain=[True, False], range=[theme.ACCENT, theme.MAIN]), legend=None)
_SIZE = alt.Size("picked:N", scale=alt.Scale(domain=[True, False], range=[340, 140]), legend=None)


def _shown(ranking: Ranking, picked: str) -> pd.DataFrame:
    scores = ranking.scores.head(MOST_SHOWN)
    return scores.assign(name=scores.index, picked=scores.index == picked).rename_axis(None)


def score_chart(ranking: Ranking, picked: str) -> alt.LayerChart | alt.FacetChart:
    data = _shown(ranking, picked)
    data["label"] = data["rank"].astype(str) + ". " + data["name"] + data["meets_limits"].map({True: "", False: " ✕"})
    title = "Score, with its 90% interval"
    base = alt.Chart(data).encode(
        alt.Y("label:N", sort=data["label"].tolist(), title=None, axis=alt.Axis(labelLimit=200, labelOverlap=False))
    )
    x = alt.X("score:Q", title=title, scale=alt.Scale(domain=[0, 100]))
    tooltip = [alt.Tooltip("name:N", title="Name"), alt.Tooltip("score:Q", title="Score", format=".0f")]
    return alt.layer(
        base.mark_rule(strokeWidth=2, tooltip=None).encode(
            alt.X("score_low:Q", title=title), alt.X2("score_high:Q"), _COLOUR
        ),
        base.mark_circle(opacity=1, cursor="pointer")
        .encode(x, _COLOUR, _SIZE, tooltip=tooltip)
        .add_params(alt.selection_point(PICK, fields=["name"], toggle=False)),
    ).properties(height=alt.Step(36 if len(data) <= 12 else 22))


def pareto_chart(ranking: Ranking, picked: str, axes: Sequence[Variable]) -> alt.LayerChart | alt.FacetChart:
    """Each candidate's means, with whiskers for their 90% intervals."""
    data = _shown(ranking, picked)
    data["kind"] = data["unbeaten"].map(dict(zip((True, False), _KINDS, strict=True)))
    for axis, variable in zip("xy", axes, strict=True):
        mean, margin = ranking.means[variable.name], ranking.margins[variable.name]
        data = data.assign(**{axis: mean, f"{axis}_low": mean - margin, f"{axis}_high": mean + margin})
    data[["across", "up"]] = away_from_neighbour(data[["x", "y"]])
    scale = alt.Scale(zero=False, padding=50, nice=False)

    def x(field: str) -> alt.X:
        return alt.X(f"{field}:Q", title=axes[0].title, scale=scale)

    def y(field: str) -> alt.Y:
        return alt.Y(f"{field}:Q", title=axes[1].title, scale=scale)

    base = alt.Chart(data)
    whiskers = base.mark_rule(color=theme.MUTED, opacity=0.4, tooltip=None)
    legend = alt.Legend(orient="top", title=None, labelLimit=300, symbolFillColor=theme.MAIN)
    shape = alt.Shape("kind:N", scale=alt.Scale(domain=_KINDS, range=["circle", "triangle-down"]), legend=legend)
    tooltip = [alt.Tooltip("name:N", title="Name")]
    tooltip += [alt.Tooltip(f"{axis}:Q", title=v.title, format=".3~r") for axis, v in zip("xy", axes, strict=True)]
    return alt.layer(
        whiskers.encode(x("x_low"), y("y"), x2="x_high:Q"),
        whiskers.encode(x("x"), y("y_low"), y2="y_high:Q"),
        base.mark_text(
            dx=alt.expr("9 * datum.across"),
            dy=alt.expr("-10 * datum.up"),
            align=alt.expr("datum.across > 0 ? 'left' : 'right'"),
            color=INK,
            tooltip=None,
        ).encode(x("x"), y("y"), text="name:N"),
        base.mark_point(filled=True, opacity=1, cursor="pointer")
        .encode(x("x"), y("y"), _COLOUR, _SIZE, shape, tooltip=tooltip)
        .add_params(alt.selection_point(PICK, fields=["name"], toggle=False)),
    ).properties(height=400)
