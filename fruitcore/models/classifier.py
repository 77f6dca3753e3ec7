"""The fitted model of a categorical response."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from fruitcore.models.chunks import by_chunks
from fruitcore.models.forest import Forest
from fruitcore.models.gp.process import Basis, lifted, lifted_centres, surfaces


@dataclass(frozen=True)
class Lift:
    """Features, soft steps in each, and a bump around each of some rows."""

    basis: Basis
    centres: np.ndarray
    metric: np.ndarray

    def __call__(self, features: np.ndarray) -> np.ndarray:
        _, bumps = surfaces(lifted(features) @ lifted_centres(self.centres, self.metric))
        return np.hstack([self.basis(features), bumps])


@dataclass(frozen=True)
class Classifier:
    """Multinomial logistic regression on lifted features, averaged with trees; without a lift, the levels' shares."""

    lift: Lift | None
    weights: np.ndarray
    offsets: np.ndarray
    forest: Forest | None = None
    forest_weight: float = 0

    def probabilities(self, features: np.ndarray) -> np.ndarray:
        if (lift := self.lift) is None:
            return np.tile(softmax(self.offsets), (len(features), 1))
        scores = by_chunks(lambda part: lift(part) @ self.weights, features, len(self.weights))
        smooth = softmax(scores + self.offsets, axis=1)
        return smooth + self.forest_weight * (self.forest.predict(features) - smooth) if self.forest else smooth

    def predict(self, features: np.ndarray) -> np.ndarray:
        return self.probabilities(features).argmax(axis=1).astype(float)
