"""What charts share: colours that read on both the light and the dark page, and an axis of words."""

import json
from collections.abc import Sequence
from typing import Any, Final

import altair as alt

MAIN = "#1b998b"
"""Predictions, and whatever is recommended."""
ACCENT = "#e07b39"
"""The picked point, or the current conditions."""
SECOND = "#6c74d9"
"""Measured and published values beside predictions."""
LIMIT = "#d64550"
"""Limits, and what breaks them."""
MUTED = "#7d8891"
"""Labels, guides and background points."""

CATEGORIES = [MAIN, ACCENT, SECOND, "#d1497a", "#8a9a2b", "#3b9ad9", "#a1714f", "#9b62c3", "#c9a227", MUTED]
SEQUENTIAL: Final = "viridis"
DASHED = [5, 4]


def words_axis(labels: Sequence[Sequence[str]], first: float = 0, **options: Any) -> alt.Axis:
    """Labels of one or more lines at `first`, `first` + 1 and so on of a numeric scale."""
    return alt.Axis(
        values=[first + i for i in range(len(labels))],
        labelExpr=f"{json.dumps(labels)}[floor(datum.value)]",
        labelOverlap=False,
        labelFlush=False,
        labelLimit=0,
        labelFontWeight=600,
        title=None,
        ticks=False,
        domain=False,
        **options,
    )
