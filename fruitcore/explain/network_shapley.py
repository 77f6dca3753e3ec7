"""Exact Shapley values of a network with one hidden layer, over all coalitions at once."""

import numpy as np

from fruitcore.explain.shapley import coalitions, shapley_weights
from fruitcore.models.network.activations import ACTIVATIONS
from fruitcore.models.network.network import Network

# Small enough to stay in the processor's cache.
_BLOCK = 400_000
# Each is floor + (1 - floor) / (1 + exp(-steepness * z)).
_SIGMOIDS = {"tansig": (2, -1), "logsig": (1, 0)}
_LARGEST_EXPONENT = 80  # Of what single precision can hold.


@np.errstate(over="ignore")  # A product of exponentials that overflows gives a node its limit, rightly.
def network_values(
    network: Network, x: np.ndarray, background: np.ndarray, owners: np.ndarray | None = None
) -> np.ndarray:
    """Rows x inputs x outputs, in real units. `owners` gives each column's input, where a category has several.

    A node's sum is the point's part plus the background row's part, so no mixed row is ever built.
    """
    weights = network.weights
    owners = np.arange(x.shape[1]) if owners is None else owners
    members = coalitions(owners.max() + 1)
    own, other = (network.inputs.forward(rows).T.astype(np.float32) for rows in (x, background))
    slopes, output = weights.hidden[:, :-1].astype(np.float32), weights.output.astype(np.float32)
    biases, outer = weights.hidden[:, -1:].astype(np.float32), ACTIVATIONS[weights.output_activation].value
    mean = np.full(len(background), 1 / len(background), np.float32)
    worth = np.empty((len(members), len(output), len(x)))
    step = max(1, _BLOCK // (len(slopes) * len(x) * len(background)))
    steepness, floor = _SIGMOIDS.get(weights.activation, (0, 0))
    farthest = np.abs(slopes) @ np.abs(np.hstack([own, other])) + np.abs(biases)
    # An exponential splits into the two parts' own, which leaves only a division for each pair of rows.
    if split := 0 < steepness * farthest.max() < _LARGEST_EXPONENT:
        output = np.column_stack([(1 - floor) * output[:, :-1], output[:, -1] + floor * output[:, :-1].sum(axis=1)])
    # As products of two short vectors, the sums come from BLAS, not from a broadcast.
    left = np.ones((step, len(slopes), len(background), 2), np.float32)
    right = np.ones((step, len(slopes), 2, len(x)), np.float32)
    pairs = left @ right
    for i in range(0, len(members), step):
        present = slopes * members[i : i + step, None, owners]
        size, theirs, ours = len(present), (slopes - present) @ other + biases, present @ own
        if split:
            left[:size, :, :, 0], right[:size, :, 0] = np.exp(-steepness * theirs), np.exp(-steepness * ours)
            nodes = np.matmul(left[:size], right[:size], out=pairs[:size])
            np.divide(1, nodes, out=nodes)
        else:
            left[:size, :, :, 0], right[:size, :, 1] = theirs, ours
            nodes = ACTIVATIONS[weights.activation].value(left[:size] @ right[:size])
        if weights.output_activation == "purelin":
            worth[i : i + step] = output[:, :-1] @ (mean @ nodes)
        else:
            outputs = outer(output[:, :-1] @ nodes.reshape(size, len(slopes), -1) + output[:, -1:])
            worth[i : i + step] = mean @ outputs.reshape(size, len(output), len(background), len(x))
    return np.tensordot(shapley_weights(members), worth, (0, 0)).transpose(2, 0, 1) / network.outputs.factor
