"""A lot's make-up, the confusion matrix, and accuracy against feature count."""

from collections.abc import Sequence
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from fruitcore.photos.backbones import BACKBONES
from fruitcore.photos.comparison import NO_SELECTION, Trial, on_front
from fruitcore.photos.lots import UNKNOWN
from fruitcore.photos.scores import Scores
from pages.charts import theme
from pages.charts.labels import INK

PICK = "pick"
"""The name of the selection; its field is "id", the trial's place in the list."""

_MAX_CELLS = 1400


def make_up_bars(make_up: pd.DataFrame, declared: str | None) -> alt.LayerChart:
    names = make_up["variety"]
    colours = np.select(
        [names == UNKNOWN, (names == declared) | (declared is None)], [theme.MUTED, theme.MAIN], theme.ACCENT
    )
    data = make_up.assign(
        label=names.mask(names == declared, names + " (declared)"),
        colour=colours,
        text=[f"{row.photos:,} · {row.share:.0%}" for row in make_up.itertuples()],
    )
    scale, axis = alt.Scale(domain=[0, 1.12], nice=False), alt.Axis(format="%", values=[0, 0.25, 0.5, 0.75, 1])
    base = alt.Chart(data).encode(
        alt.Y("label:N", sort=data["label"].tolist(), title=None, axis=alt.Axis(labelLimit=240))
    )
    share = alt.X("share:Q", title="Share of the lot, with its 95% interval", scale=scale, axis=axis)
    return alt.LayerChart(
        layer=[
            base.mark_bar(height=18, tooltip=None).encode(share, color=alt.Color("colour:N", scale=None)),
            base.mark_rule(color=theme.SECOND, strokeWidth=2, tooltip=None).encode(x="share_low:Q", x2="share_high:Q"),
            base.mark_text(align="left", dx=6, color=INK, fontWeight=600, tooltip=None).encode(
                x="share_high:Q", text="text:N"
            ),
        ],
        height=60 + 30 * len(data),
    )


def confusion_matrix(scores: Scores, varieties: Sequence[str]) -> alt.LayerChart:
    counts, names = np.array(scores.counts), np.array(varieties)
    truth, guess = np.nonzero(counts)
    cells = pd.DataFrame({"truth": names[truth], "guess": names[guess], "photos": counts[truth, guess]})
    cells = cells.assign(colour=np.where(truth == guess, theme.MAIN, theme.LIMIT)).nlargest(_MAX_CELLS, "photos")
    scale = alt.Scale(domain=list(varieties), paddingInner=0.06)
    lines: dict[str, Any] = {"grid": True, "tickBand": "extent", "labelOverlap": False}
    base = alt.Chart(cells).encode(
        alt.X("guess:N", title="Taken for", scale=scale, axis=alt.Axis(labelAngle=-35, **lines)),
        alt.Y("truth:N", title="Filed as", scale=scale, axis=alt.Axis(**lines)),
        tooltip=[
            alt.Tooltip("truth:N", title="Filed as"),
            alt.Tooltip("guess:N", title="Taken for"),
            alt.Tooltip("photos:Q", title="Photos"),
        ],
    )
    return alt.LayerChart(
        layer=[
            base.mark_rect(cornerRadius=3).encode(color=alt.Color("colour:N", scale=None)),
            base.mark_text(color="white", fontWeight=600, fontSize=13).encode(text="photos:Q"),
        ],
        height=100 + len(varieties) * (32 if len(varieties) < 16 else 18),
    )


def feature_front(trials: Sequence[Trial], picked: int) -> alt.LayerChart:
    data = pd.DataFrame(
        {
            "id": index,
            "title": trial.title,
            "features": len(trial.columns),
            "accuracy": trial.validation.accuracy,
            "source": f"all of {BACKBONES[trial.backbone].title}"
            if trial.selection == NO_SELECTION
            else trial.selection,
            "head": trial.head,
        }
        for index, trial in enumerate(trials)
    )
    loose = alt.Scale(zero=False, padding=24, nice=False)
    percent = alt.Axis(tickCount=6, labelExpr="datum.value > 1 ? '' : format(datum.value, '.1~%')")
    x = alt.X("features:Q", title="Features", scale=loose, axis=alt.Axis(tickCount=6))
    y = alt.Y("accuracy:Q", title="Validation accuracy", scale=loose, axis=percent)
    sources, legend = data["source"].unique().tolist(), alt.Legend(orient="bottom", title=None, columns=3)
    # A large hollow mark under a small solid one: two classifiers with the same score stay apart.
    network = alt.datum.head == "network"
    points = (
        alt.Chart(data.sort_values("head", kind="stable"))
        .mark_point(filled=True, opacity=1, strokeWidth=2, cursor="pointer")
        .encode(
            x,
            y,
            color=alt.Color("source:N", scale=alt.Scale(domain=sources, range=theme.CATEGORIES), legend=legend),
            stroke=alt.Stroke("source:N", scale=alt.Scale(domain=sources, range=theme.CATEGORIES), legend=legend),
            shape=alt.Shape("source:N", scale=alt.Scale(domain=sources), legend=legend),
            size=alt.when(network).then(alt.value(260)).otherwise(alt.value(70)),
            fillOpacity=alt.when(network).then(alt.value(0.05)).otherwise(alt.value(1)),
            tooltip=[
                alt.Tooltip("title:N", title="Model"),
                alt.Tooltip("accuracy:Q", title="Validation accuracy", format=".1%"),
                alt.Tooltip("features:Q", title="Features", format=","),
            ],
        )
        .add_params(alt.selection_point(PICK, fields=["id"], toggle=False))
    )
    line = alt.Chart(data[on_front(trials)]).mark_line(color=theme.MUTED, strokeDash=theme.DASHED, tooltip=None)
    ring = alt.Chart(data.iloc[[picked]]).mark_point(size=900, color=theme.ACCENT, strokeWidth=2, tooltip=None)
    return alt.LayerChart(layer=[line.encode(x, y), points, ring.encode(x, y)], height=420)
