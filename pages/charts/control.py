"""Control charts: a response along the batches, and its surprise to the model."""

from collections.abc import Sequence

import altair as alt
import numpy as np
import pandas as pd

from fruitcore.monitor.capability import ControlLimits
from fruitcore.monitor.review import Review
from fruitcore.study.aim import Limit
from fruitcore.study.digits import exact
from fruitcore.study.variable import Variable
from pages.charts import theme
from pages.charts.labels import INK, with_room

LATEST = 500
"""The most batches drawn."""


def response_chart(review: Review, response: Variable, control: ControlLimits) -> alt.LayerChart | alt.FacetChart:
    values = review.rows[response.name]
    limit = review.limits.get(response.name, Limit())
    beyond = (values < control.low) | (values > control.high)
    states = np.select([limit.excess(values) > 0, beyond], ["Out of specification", "Beyond a control line"], "Fine")
    lines = [(end, f"Limit {exact(end)}", theme.LIMIT) for end in (limit.low, limit.high) if end is not None]
    lines += [(end, "Control line", theme.MUTED) for end in (control.low, control.high)]
    lines.append((control.centre, "Mean", theme.MUTED))
    return _along(review, values, response.title, states, ("Beyond a control line", "Out of specification"), lines)


def surprise_chart(review: Review, response: Variable) -> alt.LayerChart | alt.FacetChart:
    scores = review.scores[response.name]
    states = np.select([review.alarms[response.name] != 0, scores.abs() > 3], ["Drift alarm", "Outlier"], "Fine")
    lines = [(0.0, "As predicted", theme.MUTED), (3.0, "+3 SD", theme.MUTED), (-3.0, "−3 SD", theme.MUTED)]
    return _along(review, scores, "Measured minus predicted (SDs)", states, ("Outlier", "Drift alarm"), lines)


def _along(
    review: Review,
    values: pd.Series,
    title: str,
    states: np.ndarray,
    troubles: tuple[str, str],
    lines: Sequence[tuple[float, str, str]],
) -> alt.LayerChart | alt.FacetChart:
    data = pd.DataFrame({"value": values, "batch": review.batch_names, "state": states})
    data = data.assign(place=np.arange(1, len(data) + 1)).dropna().tail(LATEST)
    x = alt.X(
        "place:Q",
        title="Batch, in order",
        axis=alt.Axis(tickMinStep=1, format="d"),
        scale=alt.Scale(zero=False, nice=False, padding=8),
    )
    y = alt.Y("value:Q", title=title, scale=alt.Scale(zero=False))
    domain, legend = ["Fine", *troubles], alt.Legend(title=" ", orient="top")
    batches = alt.Chart(data).encode(x, y)
    guides = pd.DataFrame(lines, columns=["value", "name", "colour"]).dropna()
    named = guides[with_room(guides["value"], np.ptp([*guides["value"], *data["value"]] or [0]) / 11)]
    return (
        alt.layer(
            alt.Chart(guides).mark_rule(strokeDash=theme.DASHED).encode(y, color=alt.Color("colour:N", scale=None)),
            alt.Chart(named).mark_text(align="left", x="width", dx=4, fontSize=11, color=INK).encode(y, text="name:N"),
            batches.mark_line(color=theme.MAIN, strokeWidth=1, opacity=0.5),
            batches.mark_point(filled=True, size=55, opacity=1).encode(
                color=alt.Color("state:N", legend=legend).scale(
                    domain=domain, range=[theme.MAIN, theme.ACCENT, theme.LIMIT]
                ),
                shape=alt.Shape("state:N", legend=legend).scale(domain=domain, range=["circle", "triangle", "cross"]),
                tooltip=[alt.Tooltip("batch:N", title="Batch"), alt.Tooltip("value:Q", title=title, format=".4~r")],
            ),
        )
        .resolve_scale(color="independent", shape="independent")
        .properties(height=330)
    )
