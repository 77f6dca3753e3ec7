"""How much batches vary at the same conditions, checked against held-out errors."""

from dataclasses import dataclass

import numpy as np

_ROWS_FOR_SLOPES = 30
_SLOPE_WITH_MEAN, _SLOPE_WITH_INPUTS = 0.35, 0.25
"""Prior standard deviations of the change in log variance over one standard deviation."""


@dataclass(frozen=True)
class Noise:
    """On the working scale. Its logarithm may drift with the mean and the features, within the range of the rows."""

    variance: float
    dof: float
    between_blocks: float = 0
    slopes: np.ndarray | None = None
    """For the mean, each feature, and a constant."""
    drift: tuple[float, float] = (0, 0)

    def sd(self, features: np.ndarray, mean: np.ndarray) -> np.ndarray:
        if self.slopes is None:
            return np.full(len(mean), np.sqrt(self.variance + self.between_blocks))
        drift = np.clip(self.slopes[0] * mean + features @ self.slopes[1:-1] + self.slopes[-1], *self.drift)
        return np.sqrt(self.variance * np.exp(drift) + self.between_blocks)


@dataclass(frozen=True)
class HeldOut:
    """The rows that were held out, on the working scale."""

    features: np.ndarray
    mean: np.ndarray
    error: np.ndarray
    calm_error: np.ndarray
    """With wild values pulled in. Where those few happen to lie says little about where batches scatter most."""
    doubt: np.ndarray
    """The variance of `mean`, as the model saw it."""
    independent: float
    """How many independent rows these are worth."""


def calibrated(variance: float, dof: float, held: HeldOut) -> tuple[Noise, float]:
    """The noise, and the factor by which to multiply the model's doubt, so that both match the held-out errors.

    Errors larger than expected are put down to the model first, since misfit does not average out over batches.
    """
    noise = Noise(variance, dof) if held.independent < _ROWS_FOR_SLOPES else _sloped(variance, dof, held)
    each = noise.sd(held.features, held.mean) ** 2
    expected = each * dof / max(dof - 2, dof / 2) + held.doubt
    ratio = float(np.mean(np.minimum(held.error**2 / expected, 9 + held.independent / 10)))
    # A few rows give this ratio a wide scatter; it takes more of them to narrow intervals than to widen them.
    trust = held.independent / (held.independent + (8 if ratio > 1 else 40))
    ratio = 1 + trust * (ratio - 1)
    share = float(np.mean(held.doubt / expected))
    on_model = min(1 + (ratio - 1) / max(share, 1e-9), 2 * ratio) if ratio > 1 else ratio
    on_noise = (ratio - on_model * share) / max(1 - share, 1e-9) if ratio > 1 else ratio
    return Noise(noise.variance * max(on_noise, min(ratio, 1)), noise.dof, 0, noise.slopes, noise.drift), on_model


def _sloped(variance: float, dof: float, held: HeldOut) -> Noise:
    """Fisher scoring on the squared errors, with a prior that keeps the slopes near zero."""
    raw = np.column_stack([held.mean, held.features])
    centre, spread = raw.mean(axis=0), np.where(np.ptp(raw, axis=0) > 0, raw.std(axis=0), np.inf)
    design, inputs = (raw - centre) / spread, held.features.shape[1]
    prior = np.diag([_SLOPE_WITH_MEAN**-2, *[inputs * _SLOPE_WITH_INPUTS**-2] * inputs])
    weight, slopes = held.independent / len(raw) / 2, np.zeros(inputs + 1)
    for _ in range(6):
        each = variance * np.exp(np.clip(design @ slopes, -4, 4))
        squared = held.calm_error**2 / (each + held.doubt)
        # Student's weights, so that one wild row cannot tilt the noise everywhere.
        squared /= squared.mean() + 1e-300
        squared /= 1 + squared / 8
        scaled = design * (each / (each + held.doubt))[:, None]
        information = weight * scaled.T @ scaled + prior
        pull = weight * scaled.T @ (squared / (squared.mean() + 1e-300) - 1) - prior @ slopes
        slopes += np.linalg.solve(information, pull)
    drift = np.clip(design @ slopes, -4, 4)
    level = -float(np.log(np.exp(drift).mean()))
    low, high = np.quantile(drift, [0.02, 0.99]) + level
    dof = 2 / (2 / dof + 1 / information[0, 0])
    return Noise(variance, dof, 0, np.append(slopes / spread, level - centre @ (slopes / spread)), (low, high))


def shrunk_correlation(errors: np.ndarray, independent: float) -> np.ndarray:
    """Between columns of standardised errors with blanks, pulled towards none where few rows have both."""
    known, values = np.isfinite(errors).astype(float), np.clip(np.nan_to_num(errors), -4, 4)
    squares, both = (values**2).T @ known, known.T @ known * independent / len(errors)
    raw = values.T @ values / np.sqrt(np.maximum(squares * squares.T, 1e-300))
    # The rule of James and Stein: a correlation keeps the share of its square that chance does not explain.
    chance = (1 - raw**2) ** 2 / np.maximum(both - 1, 1)
    shrunk = raw * np.clip(1 - chance / np.maximum(raw**2, 1e-12), 0, 1) * both / (both + 3)
    np.fill_diagonal(shrunk, 1)
    sizes, vectors = np.linalg.eigh(shrunk)
    mended = (vectors * np.maximum(sizes, 0.01)) @ vectors.T
    return mended / np.sqrt(np.outer(mended.diagonal(), mended.diagonal()))
