"""Batches that go far further wrong than a bell-shaped scatter allows. No margin of a few SDs keeps them out."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

HEAVY = 0.25
"""The share of the squared error that far batches must make up. In a bell-shaped scatter it is 1% or less."""
_FAR = 4 / 0.675
"""Four standard deviations, in medians of the errors' sizes."""
_FEWEST_ROWS = 15


@dataclass(frozen=True)
class Upsets:
    """Those to one side of the prediction. Sizes are in standard deviations of all batches, these included."""

    sign: int
    count: int
    among: int
    size: float
    spread: float

    def beyond(self, margins: np.ndarray, caution: float) -> np.ndarray:
        """The share of all batches that overshoot such margins, with the count raised by `caution` of its SDs."""
        return (self.count + caution * np.sqrt(self.count)) / self.among * ndtr((self.size - margins) / self.spread)


def upsets_among(errors: np.ndarray) -> tuple[Upsets, ...]:
    """`errors` are held out and standardised, or NaN."""
    if len(errors := errors[np.isfinite(errors)]) < _FEWEST_ROWS:
        return ()
    far = errors[np.abs(errors) > max(2, _FAR * np.median(np.abs(errors)))]
    if far @ far <= HEAVY * (errors @ errors):
        return ()
    sides = {sign: np.abs(far[np.sign(far) == sign]) for sign in (-1, 1)}
    return tuple(
        # A few upsets do not show how large the next will be.
        Upsets(sign, len(sizes), len(errors), float(sizes.mean()), float(max(sizes.std(), sizes.mean() / 3)))
        for sign, sizes in sides.items()
        if len(sizes)
    )
