"""Text on charts: legible on both pages, and clear of other text."""

import numpy as np
import pandas as pd

INK = "currentColor"
"""The page's own text colour, light or dark."""


def with_room(heights: pd.Series, gap: float) -> list[bool]:
    """Which labels to write, the first having priority, so that no two come within `gap` of each other."""
    taken: list[float] = []
    written = []
    for height in heights:
        written.append(all(abs(height - other) >= gap for other in taken))
        taken += [height] * written[-1]
    return written


def away_from_neighbour(points: pd.DataFrame) -> np.ndarray:
    """For each of the points (x, y), the signs of the direction that leads away from its nearest neighbour."""
    scaled = (points / (points.max() - points.min()).replace(0, 1)).to_numpy(float)
    apart = scaled[:, None] - scaled[None]
    # A name is far wider than it is tall.
    distance = np.hypot(apart[..., 0] / 3, apart[..., 1]) + np.diag(np.full(len(points), np.inf))
    return np.where(apart[np.arange(len(points)), distance.argmin(axis=1)] < 0, -1, 1)
