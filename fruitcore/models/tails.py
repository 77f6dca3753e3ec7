"""Where batches go further wrong than a bell-shaped scatter allows, so that a margin of a few SDs keeps fewer out."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

HEAVY = 0.25
"""The share of the squared error that far batches must make up. In a bell-shaped scatter it is 1% or less."""
_FAR = 4 / 0.675
"""Four standard deviations, in medians of the errors' sizes."""
_FEWEST_ROWS = 15


@dataclass(frozen=True)
class Tail:
    """To one side of the prediction. Sizes are in standard deviations of all batches."""

    sign: int
    among: int
    skewness: float = 0
    upsets: int = 0
    """Batches that lie far beyond all others."""
    size: float = 0
    spread: float = 1
    calm: float = 1
    """The scatter of the other batches."""

    def beyond(self, margins: np.ndarray, caution: float) -> np.ndarray:
        """The share of batches that overshoot such margins, with the upsets' count raised by `caution` of its SDs."""
        if self.upsets:
            share = (self.upsets + caution * np.sqrt(self.upsets)) / self.among
            return ndtr(-margins / self.calm) + share * ndtr((self.size - margins) / self.spread)
        # A gamma distribution, by Wilson and Hilferty's cube root.
        return ndtr(-6 / self.skewness * (np.cbrt(1 + self.skewness * margins / 2) - 1) - self.skewness / 6)


def tails_of(errors: np.ndarray) -> tuple[Tail, ...]:
    """`errors` are held out and standardised, or NaN. Nothing where a bell could have given them."""
    errors = errors[np.isfinite(errors)]
    if (count := len(errors)) < _FEWEST_ROWS or not np.ptp(errors):
        return ()
    off = np.abs(errors - np.median(errors))
    far = errors[is_far := off > max(2, _FAR * np.median(off))]
    if far @ far > HEAVY * (errors @ errors):
        sides = {sign: np.abs(far[np.sign(far) == sign]) for sign in (-1, 1)}
        calm = float(np.sqrt(np.mean(errors[~is_far] ** 2))) or 1
        # A few upsets do not show how large the next will be.
        return tuple(
            Tail(sign, count, 0, len(sizes), float(sizes.mean()), float(max(sizes.std(), sizes.mean() / 3)), calm)
            for sign, sizes in sides.items()
            if len(sizes)
        )
    skewness = float(np.mean((errors - errors.mean()) ** 3) / errors.std() ** 3)
    # The model's own errors dilute it, and a sample tends to fall short, so its standard error is added.
    chance = np.sqrt(6 / count)
    return (Tail(int(np.sign(skewness)), count, abs(skewness) + chance),) if abs(skewness) > 2.3 * chance else ()
