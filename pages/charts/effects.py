"""SHAP values as bars, a beeswarm, a dependence plot and a waterfall."""

from collections.abc import Sequence

import altair as alt
import numpy as np
import pandas as pd

from fruitcore.explain.drivers import Effects
from fruitcore.study.digits import number, quantity
from fruitcore.study.points import to_rows
from fruitcore.study.study import Study
from pages.charts import theme
from pages.charts.labels import INK

_NAMES = alt.Axis(title=None, labelLimit=340, ticks=False, domain=False, labelPadding=8, labelOverlap=False)


def ranked_bars(names: Sequence[str], sizes: Sequence[float], title: str) -> alt.LayerChart:
    """A bar for each name, in the given order, with its figure."""
    largest = max(sizes) or 1
    data = pd.DataFrame({"name": names, "size": sizes, "text": [number(size, largest / 10) for size in sizes]})
    base = alt.Chart(data).encode(
        alt.X(
            "size:Q", title=title, scale=alt.Scale(domain=[0, 1.18 * largest], nice=False), axis=alt.Axis(tickCount=5)
        ),
        alt.Y("name:N", sort=list(names), axis=_NAMES),
        tooltip=[alt.Tooltip("name:N", title="Input"), alt.Tooltip("text:N", title=title)],
    )
    return alt.LayerChart(
        layer=[
            base.mark_bar(color=theme.MAIN, cornerRadiusEnd=3, size=18),
            base.mark_text(align="left", dx=5, color=INK).encode(text="text:N"),
        ],
        height=alt.Step(30),
    )


def effect_title(effects: Effects, start: str = "Effect") -> str:
    what = f"{start} on {'the chance' if effects.response.category else effects.response.caption}"
    return f"{what} ({effects.unit})" if effects.unit else what


def beeswarm(effects: Effects, most: int = 12) -> alt.LayerChart:
    """A dot for each batch and input. Shape repeats what colour says: whether the input was low or high."""
    shown, parts = effects.order[:most], []
    width = np.ptp(effects.values[..., 0]) / 70 or 1
    for row, place in enumerate(shown):
        variable, x, effect = effects.inputs[place], pd.Series(effects.points[:, place]), effects.values[:, place, 0]
        turn = x.groupby(np.round(effect / width)).cumcount().to_numpy()
        offset = (turn + 1) // 2 * np.where(turn % 2, 1, -1)
        third = pd.cut((x.rank() - 0.5) / len(x), [0, 1 / 3, 2 / 3, 1], labels=["Low", "Middle", "High"]).astype(str)
        value = [variable.levels[int(v)] if variable.category else quantity(variable, v) for v in x]
        cells = {"effect": effect, "row": row + 0.5 + 0.38 * offset / max(6, np.abs(offset).max()), "value": value}
        parts.append(pd.DataFrame(cells | {"third": "A category" if variable.category else third}))
    data = pd.concat(parts)
    styles = pd.DataFrame(
        {"colour": [theme.SECOND, theme.MUTED, theme.ACCENT, theme.MAIN]}
        | {"shape": ["triangle-down", "circle", "triangle-up", "square"]},
        index=["Low", "Middle", "High", "A category"],
    )
    styles = styles[styles.index.isin(data["third"])]
    legend = alt.Legend(orient="top", title="The input's value", titleOrient="left")
    names = theme.words_axis([[effects.inputs[i].caption] for i in shown], 0.5, grid=False)
    dots = (
        alt.Chart(data)
        .mark_point(filled=True, size=32, opacity=0.8)
        .encode(
            alt.X(
                "effect:Q",
                title=effect_title(effects),
                scale=alt.Scale(padding=12, nice=False),
                axis=alt.Axis(tickCount=8),
            ),
            alt.Y("row:Q", scale=alt.Scale(domain=[0, len(shown)], reverse=True, nice=False), axis=names),
            alt.Color(
                "third:N", scale=alt.Scale(domain=list(styles.index), range=list(styles["colour"])), legend=legend
            ),
            alt.Shape(
                "third:N", scale=alt.Scale(domain=list(styles.index), range=list(styles["shape"])), legend=legend
            ),
            tooltip=[alt.Tooltip("value:N", title="Value"), alt.Tooltip("effect:Q", title="Effect", format="+.3~r")],
        )
    )
    zero = alt.Chart().mark_rule(color=theme.MUTED).encode(x=alt.datum(0))
    return alt.LayerChart(layer=[dots, zero], height=110 + 42 * len(shown))


def dependence(study: Study, effects: Effects, place: int, partner: int | None) -> alt.LayerChart:
    """One input's effect against its value, coloured by a `partner` input."""
    variable, rows = effects.inputs[place], to_rows(study, effects.points)
    data = pd.DataFrame({"value": rows[variable.name], "effect": effects.values[:, place, 0]})
    tooltip = [alt.Tooltip("value", title=variable.title), alt.Tooltip("effect:Q", title="Effect", format="+.3~r")]
    x = alt.X("value:Q", title=variable.title, scale=alt.Scale(zero=False, padding=14, nice=False))
    if variable.category:
        x = alt.X("value:N", title=variable.title, axis=alt.Axis(labelAngle=0))
    channels: dict[str, object] = {"color": alt.value(theme.MAIN)}
    if partner is not None:
        other = effects.inputs[partner]
        data["partner"] = rows[other.name]
        scale = alt.Scale(range=theme.CATEGORIES) if other.category else alt.Scale(scheme=theme.SEQUENTIAL)
        legend = alt.Legend(orient="top", title=other.title, titleLimit=400)
        channels["color"] = alt.Color("partner", scale=scale, legend=legend)
        if other.category:
            channels["shape"] = alt.Shape("partner", legend=legend)
        tooltip.append(alt.Tooltip("partner", title=other.title))
    dots = alt.Chart(data).mark_point(filled=True, size=60, opacity=0.85, stroke=theme.MUTED, strokeWidth=0.4)
    zero = alt.Chart().mark_rule(color=theme.MUTED).encode(y=alt.datum(0))
    y = alt.Y("effect:Q", title=effect_title(effects))
    return alt.LayerChart(layer=[dots.encode(x, y, tooltip=tooltip, **channels), zero], height=380)


def waterfall(steps: pd.DataFrame, title: str) -> alt.LayerChart:
    """`steps` has name, start and end; its first and last rows are the two totals."""
    change = steps["end"] - steps["start"]
    total = steps.index.isin(steps.index[[0, -1]])
    error = change.abs().max() / 10 or None
    text = [
        number(end, error) if is_total else f"{'−' if step < 0 else '+'}{number(abs(step), error)}"
        for end, step, is_total in zip(steps["end"], change, total, strict=True)
    ]
    data = steps.assign(text=text, right=steps[["start", "end"]].max(axis=1), total=total, up=change >= 0)
    scale = alt.Scale(zero=False, nice=False, padding=60)
    # Without a list, the order of the last drawing would outlive a change of data.
    base = alt.Chart(data).encode(alt.Y("name:N", sort=list(steps["name"]), axis=_NAMES))
    return alt.LayerChart(
        layer=[
            base.mark_bar(size=18, cornerRadius=2, tooltip=None).encode(
                alt.X("start:Q", title=title, scale=scale, axis=alt.Axis(tickCount=8)),
                alt.X2("end:Q"),
                color=alt.condition("datum.up", alt.value(theme.ACCENT), alt.value(theme.SECOND)),
            ),
            base.mark_point(shape="diamond", filled=True, size=150, color=theme.MAIN, tooltip=None).encode(
                x="end:Q", opacity=alt.condition("datum.total", alt.value(1), alt.value(0))
            ),
            base.mark_text(align="left", dx=10, color=INK, fontWeight=600, tooltip=None).encode(
                x="right:Q", text="text:N"
            ),
        ],
        height=alt.Step(30),
    )
