"""Exact Shapley values of one smooth node, written as a sum of waves.

As a complex exponential, the wave of a sum is the product of its parts' waves. So the background is averaged once for
all rows, and coalitions are met as pairs, one from each half of the inputs, in a few matrix products.
"""

from collections.abc import Callable

import numpy as np

from fruitcore.explain.shapley import coalitions, joining_weights
from fruitcore.models.network.activations import ACTIVATIONS

# Each activation's Fourier transform, as the amplitude of a sine wave; times 1j, of a cosine wave.
SPECTRA: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "tansig": lambda frequency: np.pi / np.sinh(np.pi * frequency / 2),
    "radbas": lambda frequency: 1j * np.sqrt(np.pi) * np.exp(-(frequency**2) / 4),
}
# The waves repeat this far beyond the node's reach, and end at this frequency. They are then within 1e-6 of it.
_MARGIN, _HIGHEST_FREQUENCY = 8, 9.5


def wave_count(own: np.ndarray, other: np.ndarray) -> int:
    """A steep node needs many."""
    return round(_HIGHEST_FREQUENCY * _half_period(own, other) / (2 * np.pi))


def node_values(activation: str, own: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Inputs x rows, as are `own` and `other`: what each input adds to the sum, in rows and in background rows."""
    inputs, half, half_period = len(own), len(own) // 2, _half_period(own, other)
    frequencies = (2 * np.arange(wave_count(own, other)) + 1) * np.pi / half_period
    amplitudes = 2 * SPECTRA[activation](frequencies) / half_period / other.shape[1]
    low, high, joining = coalitions(half), coalitions(inputs - half), joining_weights(inputs)
    # What a coalition gives its members beyond what it gives everyone. The latter follows from the values' total.
    sizes = high.sum(axis=1)[:, None] + low.sum(axis=1)
    surplus = (joining[sizes - 1] + joining[sizes]).astype(np.float32)
    parts = low @ own[:half], high @ own[half:], ~low @ other[:half], ~high @ other[half:]
    sums, by_low, by_high = [part.astype(np.float32) for part in parts], 0 * parts[0], 0 * parts[1]
    for frequency, amplitude in zip(frequencies.tolist(), amplitudes.tolist(), strict=True):
        ours_low, ours_high, theirs_low, theirs_high = (_wave(frequency * each) for each in sums)
        weighted = theirs_high @ (amplitude * theirs_low).T * surplus
        by_low += (weighted.T @ ours_high * ours_low).imag
        by_high += (weighted @ ours_low * ours_high).imag
    values, node = np.vstack([low.T @ by_low, high.T @ by_high]), ACTIVATIONS[activation].value
    total = node(own.sum(axis=0)) - node(other.sum(axis=0)).mean()
    return values + (total - values.sum(axis=0)) / inputs


def _half_period(own: np.ndarray, other: np.ndarray) -> float:
    both = np.hstack([own, other])
    return float(max(both.max(axis=1).sum(), -both.min(axis=1).sum())) + _MARGIN


def _wave(angles: np.ndarray) -> np.ndarray:
    """exp(1j * angles), which numpy is far slower at in single precision."""
    wave = np.empty(angles.shape, np.complex64)
    wave.real, wave.imag = np.cos(angles), np.sin(angles)
    return wave
