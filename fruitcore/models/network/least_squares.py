"""A network's squared error on given rows, with its gradient and Gauss-Newton curvature."""

from copy import copy
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import scipy  # Loads its parts on first use, which keeps every command quick to start.

from fruitcore.models.network.activations import ACTIVATIONS
from fruitcore.models.network.weights import Weights

# Curvature only steers the step, so a sample of the rows serves; the gradient and the error use them all.
_ROWS_PER_WEIGHT = 6


@dataclass(frozen=True, eq=False)
class Pass:
    """One forward pass. Arrays have a column for each row of data, which keeps the inner loops contiguous."""

    weights: Weights
    sums: np.ndarray
    nodes: np.ndarray
    """With a last row of ones, for the bias."""
    output_slopes: np.ndarray | None
    """Zero where the target is blank. None where all would be one."""
    errors: np.ndarray
    squared_error: float


class Problem:
    """Scaled inputs and targets. A blank target is left out of the error."""

    def __init__(self, x: np.ndarray, y: np.ndarray) -> None:
        # Shuffled, so that the first rows are a fair sample.
        order = np.random.default_rng(0).permutation(len(x))
        self.x, targets = x[order], y.reshape(len(x), -1)[order].T
        self.inputs = np.ascontiguousarray(np.vstack([self.x.T, np.ones(len(x))]))
        self.known = ~np.isnan(targets)
        self.count = int(self.known.sum())
        self.targets = np.ascontiguousarray(np.nan_to_num(targets))

    def rough(self) -> Self:
        """The same in single precision, which halves the work. Weights stay in double."""
        rough = copy(self)
        rough.inputs, rough.targets = self.inputs.astype(np.float32), self.targets.astype(np.float32)
        return rough

    def _like(self, values: np.ndarray) -> np.ndarray:
        return values.astype(self.inputs.dtype, copy=False)

    def run(self, weights: Weights) -> Pass:
        sums = self._like(weights.hidden) @ self.inputs
        nodes = np.concatenate([ACTIVATIONS[weights.activation].value(sums), self.inputs[-1:]])
        totals = self._like(weights.output) @ nodes
        outer = ACTIVATIONS[weights.output_activation]
        outputs = outer.value(totals)
        errors, slopes = self.targets - outputs, None
        if weights.output_activation != "purelin" or self.count < self.known.size:
            errors, slopes = errors * self.known, outer.slope(totals, outputs) * self.known
        return Pass(weights, sums, nodes, slopes, errors, float(np.vdot(errors, errors)))

    def with_best_output(self, at: Pass, ridge: float) -> Pass:
        """A straight output layer is a ridge regression on the nodes, so its best weights are known outright."""
        output = _solved(at.nodes @ at.nodes.T, ridge, at.nodes @ self.targets.T).T
        errors = self.targets - self._like(output) @ at.nodes
        return Pass(replace(at.weights, output=output), at.sums, at.nodes, None, errors, float(np.vdot(errors, errors)))

    def descent(self, at: Pass) -> np.ndarray:
        """Minus half the gradient of the squared error."""
        pull = at.errors if at.output_slopes is None else at.errors * at.output_slopes
        back = np.dot(self._like(at.weights.output[:, :-1].T), pull)
        back *= ACTIVATIONS[at.weights.activation].slope(at.sums, at.nodes[:-1])
        return np.concatenate([(back @ self.inputs.T).ravel(), (pull @ at.nodes.T).ravel()])

    def curvature(self, at: Pass, spread: np.ndarray, *, far: bool = False) -> "ByWeights | ByRows":
        """J'J for the weights divided by `spread`, in whichever form is the smaller to factorise.

        While the fit is still `far` from its end, half the rows steer as well.
        """
        if self.count < len(spread):
            return ByRows(at.weights.jacobian(self.x)[self.known.T] * spread)
        rows = max(_ROWS_PER_WEIGHT * len(spread), 500, len(self.x) // 10) // (2 if far else 1)
        return ByWeights(self.gram(at, spread, rows))

    def gram(self, at: Pass, spread: np.ndarray, rows: int) -> np.ndarray:
        """J'J, estimated from `rows` rows. Outputs share their hidden layer, so one product serves them all."""
        weights, basis = at.weights, self._basis(at, rows)
        size, width = weights.hidden.size, weights.output.shape[1]
        spread = spread * np.sqrt(len(self.x) / basis.shape[1])
        products = basis @ basis.T if at.output_slopes is None else None
        gram = np.zeros((len(spread), len(spread)), basis.dtype)
        for k, output in enumerate(weights.output):
            if at.output_slopes is not None:
                sloped = basis * at.output_slopes[k, :rows]
                products = sloped @ sloped.T
            own = slice(size + k * width, size + (k + 1) * width)
            through = np.concatenate([np.repeat(output[:-1], len(self.inputs)) * spread[:size], spread[own]])
            block = products * self._like(through)
            block *= self._like(through)[:, None]
            if len(weights.output) == 1:
                return block
            gram[:size, :size] += block[:size, :size]
            gram[own, :size], gram[:size, own] = block[size:, :size], block[:size, size:]
            gram[own, own] = block[size:, size:]
        return gram

    def _basis(self, at: Pass, rows: int) -> np.ndarray:
        inputs, sums, nodes = (part[:, :rows] for part in (self.inputs, at.sums, at.nodes))
        slopes = ACTIVATIONS[at.weights.activation].slope(sums, nodes[:-1])
        size, rows = at.weights.hidden.size, inputs.shape[1]
        basis: np.ndarray = np.empty((size + len(nodes), rows), nodes.dtype)
        np.multiply(slopes[:, None, :], inputs, out=basis[:size].reshape(len(slopes), len(inputs), rows))
        basis[size:] = nodes
        return basis


def _lapack(name: str, matrix: np.ndarray) -> Any:
    return scipy.linalg.get_lapack_funcs(name, dtype=matrix.dtype)


def _cholesky(matrix: np.ndarray, ridge: float) -> np.ndarray:
    """The lower factor of matrix + ridge I. Where rounding spoils that, the ridge grows until it does not."""
    while True:
        shifted = matrix.copy()
        shifted.flat[:: len(matrix) + 1] += ridge
        factor, failed = _lapack("potrf", matrix)(shifted.T, lower=True, overwrite_a=True)
        if not failed or not np.isfinite(ridge):
            return factor
        ridge = 10 * ridge + 1e-12


def _solved(matrix: np.ndarray, ridge: float, right: np.ndarray) -> np.ndarray:
    return _lapack("potrs", matrix)(_cholesky(matrix, ridge), right, lower=True)[0].astype(float)


def _effective(matrix: np.ndarray, ridge: float) -> float:
    """How many directions the data decides, and not the prior: the sum of e / (e + ridge) over the eigenvalues."""
    inverse = _lapack("trtri", matrix)(_cholesky(matrix, ridge), lower=True, overwrite_c=True)[0].T
    return max(len(matrix) - ridge * float(np.vdot(inverse, inverse)), 0)


class ByWeights:
    """Curvature as a weights x weights matrix, for more rows than weights."""

    def __init__(self, gram: np.ndarray) -> None:
        self.gram = gram

    def solve(self, descent: np.ndarray, ridge: float) -> np.ndarray:
        return _solved(self.gram, ridge, descent)

    def effective(self, ridge: float) -> float:
        return _effective(self.gram, ridge)


class ByRows:
    """The same through a rows x rows matrix (Woodbury's identity), for fewer rows than weights."""

    def __init__(self, jacobian: np.ndarray) -> None:
        self.jacobian = jacobian
        self.kernel = jacobian @ jacobian.T

    def solve(self, descent: np.ndarray, ridge: float) -> np.ndarray:
        in_rows = _solved(self.kernel, ridge, self.jacobian @ descent)
        return (descent - in_rows @ self.jacobian) / ridge

    def effective(self, ridge: float) -> float:
        return _effective(self.kernel, ridge)
