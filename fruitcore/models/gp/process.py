"""A fitted process, as arrays."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import lapack

from fruitcore.models.chunks import by_chunks
from fruitcore.models.polynomial import terms
from fruitcore.threads import one_blas_thread

STEP_SHARPNESS = 1.5


@dataclass(frozen=True)
class Basis:
    """The explicit part of the process: polynomial terms, and soft steps that add up to a curve for each input."""

    factors: np.ndarray
    step_feature: np.ndarray
    step_at: np.ndarray

    def __len__(self) -> int:
        return len(self.factors) + len(self.step_at)

    def __call__(self, features: np.ndarray) -> np.ndarray:
        steps = np.tanh(STEP_SHARPNESS * (features[:, self.step_feature] - self.step_at))
        return np.hstack([terms(features, self.factors), steps])


def lifted(features: np.ndarray) -> np.ndarray:
    """With `lifted_centres`, turns squared distances under any number of metrics into one matrix product."""
    return np.hstack([features**2, features, np.ones((len(features), 1))])


def lifted_centres(centres: np.ndarray, metric: np.ndarray) -> np.ndarray:
    weighted = centres * metric
    return np.vstack(
        [np.broadcast_to(metric, centres.shape).T, -2 * weighted.T, np.einsum("ij,ij->i", weighted, centres)]
    )


def surfaces(squared: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The smooth (Gaussian) and rough (Matérn 3/2) correlations at these squared distances, which it overwrites."""
    # The cap keeps the exponentials clear of subnormal numbers, on which arithmetic is a hundred times slower.
    np.clip(squared, 0, 400, out=squared)
    reach = np.sqrt(3 * squared)
    rough = np.exp(-reach)
    reach += 1
    rough *= reach
    squared *= -0.5
    return np.exp(squared, out=squared), rough


@dataclass(frozen=True)
class Process:
    """The average of one or more processes that differ in their settings. Arrays have a row for each."""

    basis: Basis
    centres: np.ndarray
    metrics: np.ndarray
    coefficients: np.ndarray
    """Of the basis."""
    smooth: np.ndarray
    rough: np.ndarray
    """The weight of each centre's smooth and rough bump."""

    @cached_property
    def lifted(self) -> np.ndarray:
        return np.hstack([lifted_centres(self.centres, metric) for metric in self.metrics])

    def predict(self, features: np.ndarray) -> np.ndarray:
        return by_chunks(self._mean, features, 2 * self.smooth.size + len(self.basis))

    def _mean(self, features: np.ndarray) -> np.ndarray:
        smooth, rough = surfaces(lifted(features) @ self.lifted)
        total = self.basis(features) @ self.coefficients.sum(axis=0)
        return (total + smooth @ self.smooth.ravel() + rough @ self.rough.ravel()) / len(self.metrics)


@dataclass(frozen=True)
class Doubt:
    """What the rows leave unknown about a process: the variance within each of its settings, and between them."""

    process: Process
    variances: np.ndarray
    """Prior variances of the basis."""
    heights: np.ndarray
    """Prior variances of the smooth and the rough surface."""
    scatter: np.ndarray
    """The covariance of the centres' noise, lots and blocks."""

    @cached_property
    def _through_basis(self) -> np.ndarray:
        return np.hstack(list(self.variances[:, :, None] * self.process.basis(self.process.centres).T))

    @cached_property
    def _whitening(self) -> np.ndarray:
        """Not stored, since it is far larger than what it is made from."""
        covariance = self._covariance(*self._parts(self.process.centres)) + self.scatter
        return np.ascontiguousarray(inverse_factors(covariance).transpose(0, 2, 1))

    def _parts(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        shape = (len(features), *self.process.smooth.shape)
        smooth, rough = surfaces(lifted(features) @ self.process.lifted)
        return self.process.basis(features), smooth.reshape(shape), rough.reshape(shape)

    def _covariance(self, basis: np.ndarray, smooth: np.ndarray, rough: np.ndarray) -> np.ndarray:
        """Settings x points x centres. Overwrites the surfaces."""
        smooth *= self.heights[:, :1]
        rough *= self.heights[:, 1:]
        smooth += rough
        smooth += (basis @ self._through_basis).reshape(smooth.shape)
        return smooth.transpose(1, 0, 2)

    def variance(self, features: np.ndarray) -> np.ndarray:
        return self.mean_and_variance(features)[1]

    def mean_and_variance(self, features: np.ndarray) -> np.ndarray:
        return by_chunks(self._pooled, features, self.process.smooth.size + len(self.process.basis)).T

    def _pooled(self, features: np.ndarray) -> np.ndarray:
        means, variances = self.moments(features)
        return np.column_stack([means.mean(axis=1), variances.mean(axis=1) + means.var(axis=1)])

    def moments(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The mean and variance at each point (a row) under each setting (a column)."""
        process, (basis, smooth, rough) = self.process, self._parts(features)
        means = basis @ process.coefficients.T
        means += np.einsum("isj,sj->is", smooth, process.smooth) + np.einsum("isj,sj->is", rough, process.rough)
        explained = self._covariance(basis, smooth, rough) @ self._whitening
        within = basis**2 @ self.variances.T + self.heights.sum(axis=1) - np.einsum("sij,sij->is", explained, explained)
        return means, np.maximum(within, 0)


@one_blas_thread()
def inverse_factors(covariances: np.ndarray) -> np.ndarray:
    """The inverse of each matrix's Cholesky factor. Reads only their lower triangles."""
    return np.array([lapack.dtrtri(factor, lower=True)[0] for factor in np.linalg.cholesky(covariances)])
