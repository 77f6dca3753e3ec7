"""Least-squares polynomials: the baselines that every other model is measured against."""

from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np

from fruitcore.models.chunks import by_chunks
from fruitcore.models.encoding import Encoding


@dataclass(frozen=True)
class Polynomial:
    factors: np.ndarray
    """A row for each term: the features that it multiplies, padded with -1."""
    coefficients: np.ndarray

    def predict(self, features: np.ndarray) -> np.ndarray:
        return by_chunks(lambda part: terms(part, self.factors) @ self.coefficients, features, len(self.factors))


def exponents(encoding: Encoding, degree: int) -> np.ndarray:
    """The factors of every term up to `degree`, lowest first. A category enters a term at most once."""
    varied = np.flatnonzero(np.isfinite(encoding.spread) & ~encoding.extra).tolist()
    found = []
    for factors in combinations_with_replacement([-1, *varied], degree):
        categories = [encoding.owner[j] for j in factors if j >= 0 and encoding.level[j] >= 0]
        if len(set(categories)) == len(categories):
            found.append(factors)
    return np.array(found)


def terms(features: np.ndarray, factors: np.ndarray) -> np.ndarray:
    padded = np.vstack([features.T, np.ones(len(features))])
    product = padded[factors[:, 0]]
    for column in factors.T[1:]:
        product *= padded[column]
    return product.T
