"""A window drawn on its map of pass probability."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import altair as alt
import numpy as np
import pandas as pd
from contourpy import contour_generator
from scipy.special import ndtri

from fruitcore.optimise.window.odds_map import OddsMap
from fruitcore.study.points import Conditions
from pages.charts import theme

_OUTSIDE = "Outside the data"
_MEANS = "Predicted means meet the limits"
_MARK_SIZE, _BENEATH_SIZE = 170, 1000
_OVERLAP = 0.025
"""Marks closer than this share of both axes cover each other."""


@dataclass(frozen=True)
class Palette:
    shades: tuple[str, ...]
    """They stand out more from the page as the odds rise, so the map reads in grey too."""
    outside: str
    ink: str
    halo: str
    means: str
    setpoint: str


def _by_theme(light: str, dark: str) -> str:
    """The browser chooses, so the map follows a change of theme without being drawn again."""
    return f"light-dark({light}, {dark})"


PRINTED = Palette(
    ("#f7ede4", "#f0d9a8", "#cfe5c3", "#8fd0bb", "#4db3a2"), "#c3c8cc", "#14201f", "white", theme.LIMIT, "#3f46b8"
)
ON_SCREEN = Palette(
    tuple(map(_by_theme, PRINTED.shades, ("#261f1b", "#4d3f1e", "#3f5635", "#1f6a5b", "#1d8879"))),
    _by_theme(PRINTED.outside, "#3c4348"),
    _by_theme(PRINTED.ink, "#f2f7f6"),
    _by_theme(PRINTED.halo, "#101615"),
    _by_theme(PRINTED.means, "#ff8f97"),
    _by_theme(PRINTED.setpoint, "#c0c5ff"),
)


def window_map(
    odds: OddsMap, palette: Palette, picked: Conditions | None = None, is_window: bool = True
) -> alt.LayerChart:
    """Without `is_window`, the setpoint is only the best point there is, and no box is drawn."""
    layers = _area(odds, palette, picked, is_window) if len(odds.axes) == 2 else _curve(odds, palette, is_window)
    return alt.layer(*layers).resolve_scale(stroke="independent").properties(height=520)


def _axis(odds: OddsMap, i: int) -> Any:
    scale = alt.Scale(domain=odds.ticks[i][[0, -1]].tolist(), nice=False, zero=False)
    axis = alt.Axis(grid=False, tickCount=7)
    return (alt.X, alt.Y)[i]("xy"[i] + ":Q", title=odds.axes[i].title, scale=scale, axis=axis)


def _legend(**options: Any) -> alt.Legend:
    usual: dict[str, Any] = {"orient": "bottom", "title": None, "labelLimit": 260, "symbolOpacity": 1}
    return alt.Legend(columnPadding=8, **(usual | options))


def _area(odds: OddsMap, palette: Palette, picked: Conditions | None, is_window: bool) -> list[alt.Chart]:
    window, x, y = odds.window, _axis(odds, 0), _axis(odds, 1)
    names = [v.name for v in odds.axes]
    regions, colours = _regions(odds, palette)
    legend = _legend(
        orient="top",
        title="Chance that a batch meets every limit",
        titleLimit=400,
        columns=5,
        symbolType="square",
        symbolSize=170,
        symbolStrokeWidth=0,
    )
    fill = alt.Fill("band:N", scale=alt.Scale(domain=list(colours), range=list(colours.values())), legend=legend)
    layers = [
        *(
            alt.Chart(region)
            .mark_line(interpolate="linear-closed", strokeWidth=0, tooltip=None)
            .encode(x, y, fill=fill, detail="shape:N", order="step:Q")
            for region in regions
        ),
        alt.Chart(pd.DataFrame(odds.batches, columns=["x", "y"]))
        .mark_circle(color=palette.ink, size=12, opacity=0.4, clip=True, tooltip=None)
        .encode(x, y),
    ]
    outline = _shapes(odds, -odds.excess, 0, np.inf, _MEANS, joined=False)
    layers.append(
        alt.Chart(outline)
        .mark_line(strokeDash=theme.DASHED, strokeWidth=1.8, tooltip=None)
        .encode(
            x,
            y,
            stroke=alt.Stroke("band:N", scale=alt.Scale(domain=[_MEANS], range=[palette.means]), legend=_legend()),
            detail="shape:N",
            order="step:Q",
        )
    )
    if is_window:
        (left, right), (bottom, top) = map(window.ends, names)
        box = alt.Chart(pd.DataFrame({"x": [left], "x2": right, "y": bottom, "y2": top}))
        for colour, width in ((palette.halo, 5), (palette.ink, 2.5)):
            frame = box.mark_rect(filled=False, stroke=colour, strokeWidth=width, tooltip=None)
            layers.append(frame.encode(x, y, x2="x2:Q", y2="y2:Q"))
    return [*layers, _marks(odds, palette, picked, is_window)]


def _marks(odds: OddsMap, palette: Palette, picked: Conditions | None, is_window: bool) -> alt.Chart:
    """The setpoint lies on top. A mark that another would hide is drawn large enough to show around it."""
    window, names = odds.window, [v.name for v in odds.axes]
    places = {"Setpoint" if is_window else "Best reachable": (window.setpoint, palette.setpoint, "cross")}
    if picked and any(picked[name] != window.setpoint[name] for name in names):
        places = {"Picked point": (picked, theme.ACCENT, "diamond")} | places
    for mark, shape in zip(window.study.marks, ("triangle-up", "square", "triangle-down"), strict=False):
        if set(names) <= set(mark.at):
            places = {mark.title: (mark.at, theme.CATEGORIES[3], shape)} | places
    marks = pd.DataFrame(
        [(*(at[n] for n in names), title) for title, (at, *_) in places.items()], columns=[*"xy", "is"]
    )
    shares = marks[["x", "y"]].to_numpy(float) / np.ptp(odds.ticks, axis=1)
    hidden = np.triu(np.abs(shares[:, None] - shares).max(axis=2) < _OVERLAP, 1).any(axis=1)
    key = _legend(symbolStrokeWidth=0, symbolSize=130, columns=2)
    tints, shapes = ([place[i] for place in places.values()] for i in (1, 2))
    return (
        alt.Chart(marks.assign(size=np.where(hidden, _BENEATH_SIZE, _MARK_SIZE)))
        .mark_point(filled=True, opacity=1, stroke=palette.halo, strokeWidth=1.2)
        .encode(
            _axis(odds, 0),
            _axis(odds, 1),
            size=alt.Size("size:Q", scale=None),
            color=alt.Color("is:N", scale=alt.Scale(domain=list(places), range=tints), legend=key),
            shape=alt.Shape("is:N", scale=alt.Scale(domain=list(places), range=shapes), legend=key),
            tooltip=[alt.Tooltip(f"{field}:Q", title=v.title) for field, v in zip("xy", odds.axes, strict=True)],
        )
    )


def _regions(odds: OddsMap, palette: Palette) -> tuple[list[pd.DataFrame], dict[str, str]]:
    """Each band is painted over the ones below it, so that no seam shows between them."""
    asked = odds.window.study.aim.pass_rate
    levels = sorted({0.5, round(max(0.5, 1 - 2.5 * (1 - asked)), 4), asked, round(1 - (1 - asked) / 10, 5)})
    figures = [f"{100 * level:g}" for level in levels]
    labels = [f"Under {figures[0]}%", *(f"{a}–{b}%" for a, b in pairwise(figures)), f"Over {figures[-1]}%"]
    scores = ndtri(odds.expected.clip(1e-9, 1 - 1e-9))
    bands = [_shapes(odds, scores, ndtri(low), np.inf, label) for low, label in zip([0, *levels], labels, strict=True)]
    colours = dict(zip(labels, palette.shades[-len(labels) :], strict=True)) | {labels[0]: palette.shades[0]}
    if (outside := _shapes(odds, odds.outside, 1e-9, np.inf, _OUTSIDE)).empty:
        return [pd.concat(bands)], colours
    return [pd.concat(bands), outside], colours | {_OUTSIDE: palette.outside}


def _shapes(
    odds: OddsMap, heights: np.ndarray, low: float, high: float, band: str, joined: bool = True
) -> pd.DataFrame:
    """Outlines of where `heights` lies between two levels. A `joined` outline carries its holes, for filling."""
    tracer = contour_generator(odds.ticks[0], odds.ticks[1], heights, fill_type="OuterOffset")
    points = []
    for i, (vertices, offsets) in enumerate(zip(*tracer.filled(low, high), strict=True)):
        for j, ring in enumerate(np.split(vertices, offsets[1:-1])):
            path = np.vstack([ring, vertices[:1]]) if joined else ring
            points += [(*point, f"{i}" if joined else f"{i}.{j}") for point in path]
    frame = pd.DataFrame(points, columns=["x", "y", "shape"]).astype({"x": float, "y": float})
    return frame.assign(band=band, step=range(len(frame)))


def _curve(odds: OddsMap, palette: Palette, is_window: bool) -> list[alt.Chart]:
    window, x, ticks = odds.window, _axis(odds, 0), odds.ticks[0]
    y = alt.Y(
        "y:Q", title="Chance that a batch meets every limit", scale=alt.Scale(domain=[0, 1]), axis={"format": "%"}
    )
    curve = alt.Chart(pd.DataFrame({"x": ticks, "y": np.where(odds.outside > 0, np.nan, odds.expected)}))
    met = pd.DataFrame({"x": ticks, "y": np.where(odds.excess <= 0, 0.02, np.nan), "band": _MEANS})
    low, high = window.ends(odds.axes[0].name)
    box = alt.Chart(pd.DataFrame({"x": [low], "x2": high} if is_window else {"x": [], "x2": []}))
    stroke = alt.Stroke("band:N", scale=alt.Scale(domain=[_MEANS], range=[palette.means]), legend=_legend())
    return [
        box.mark_rect(color=theme.MAIN, opacity=0.18).encode(x, x2="x2:Q"),
        alt.Chart(pd.DataFrame({"y": [window.study.aim.pass_rate]})).mark_rule(color=theme.MUTED).encode(y),
        alt.Chart(met).mark_line(strokeDash=theme.DASHED, strokeWidth=3).encode(x, y, stroke=stroke),
        curve.mark_line(color=theme.MAIN, strokeWidth=2.5).encode(x, y),
        alt.Chart(pd.DataFrame({"x": [window.setpoint[odds.axes[0].name]]}))
        .mark_rule(color=palette.setpoint, strokeWidth=2)
        .encode(x),
    ]
