"""Transfer functions, under the names that the papers use."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Activation:
    value: Callable[[np.ndarray], np.ndarray]
    slope: Callable[[np.ndarray, np.ndarray], np.ndarray]
    """Takes the argument and the value, since most slopes are cheapest from the value."""
    formula: str
    """The same function in a spreadsheet, of the cell `{z}`."""


ACTIVATIONS = {
    "tansig": Activation(np.tanh, lambda z, a: 1 - a * a, "TANH({z})"),
    # Through tanh, which cannot overflow.
    "logsig": Activation(lambda z: 0.5 + 0.5 * np.tanh(0.5 * z), lambda z, a: a * (1 - a), "(1+TANH({z}/2))/2"),
    # Clipping is three times as quick as np.maximum.
    "poslin": Activation(lambda z: np.clip(z, 0, np.inf), lambda z, a: (z > 0).astype(z.dtype), "MAX(0,{z})"),
    "purelin": Activation(lambda z: z, lambda z, a: np.ones_like(z), "{z}"),
    "radbas": Activation(lambda z: np.exp(-z * z), lambda z, a: -2 * z * a, "EXP(-MIN(700,{z}*{z}))"),
}
OUTPUT_ACTIVATIONS = ("purelin", "poslin", "logsig", "tansig")
