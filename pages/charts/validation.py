"""Held-out predictions against measurements. `samples` has batch, measured and predicted."""

import altair as alt
import pandas as pd

from pages.charts import theme

_MOST_DOTS = 1000
_HEIGHT = 320


def parity_plot(samples: pd.DataFrame, title: str, among: pd.DataFrame | None = None) -> alt.LayerChart:
    """A perfect model lies on the dashed line. The axes span `among`, so that several plots can share them."""
    both = (samples if among is None else among)[["measured", "predicted"]].to_numpy()
    ends = [float(both.min()), float(both.max())]
    scale = alt.Scale(domain=ends, nice=False, zero=False, padding=8)
    x = alt.X("predicted:Q", title=f"Predicted {title}", scale=scale)
    y = alt.Y("measured:Q", title=f"Measured {title}", scale=scale)
    return _dots_and_line(samples, pd.DataFrame({"predicted": ends, "measured": ends}), x, y)


def residual_plot(samples: pd.DataFrame, title: str, unit: str) -> alt.LayerChart:
    """A sound model leaves an even band around the dashed line."""
    data = samples.assign(error=samples["measured"] - samples["predicted"])
    reach = float(data["error"].abs().max()) or 1
    x = alt.X("predicted:Q", title=f"Predicted {title}", scale=alt.Scale(zero=False, nice=False, padding=8))
    words = f"Measured minus predicted ({unit})" if unit else "Measured minus predicted"
    y = alt.Y("error:Q", title=words, scale=alt.Scale(domain=[-reach, reach], nice=False, padding=8))
    return _dots_and_line(data, pd.DataFrame({"predicted": data["predicted"].agg(["min", "max"]), "error": 0}), x, y)


def _dots_and_line(data: pd.DataFrame, line: pd.DataFrame, x: alt.X, y: alt.Y) -> alt.LayerChart:
    tooltip = [alt.Tooltip(f"{name}:Q", title=name.capitalize(), format=".4~r") for name in ("measured", "predicted")]
    dots = alt.Chart(data.iloc[:: 1 + len(data) // _MOST_DOTS])
    layers = [
        alt.Chart(line).mark_line(color=theme.MUTED, strokeDash=theme.DASHED, tooltip=None).encode(x, y),
        dots.mark_circle(color=theme.MAIN, size=60 if len(data) < 100 else 26).encode(
            x, y, tooltip=[alt.Tooltip("batch:N", title="Batch"), *tooltip]
        ),
    ]
    return alt.LayerChart(layer=layers, height=_HEIGHT)
