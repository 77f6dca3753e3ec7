"""Exact Shapley values of a network with one hidden layer, over all coalitions at once."""

from dataclasses import replace

import numpy as np

from fruitcore.explain.shapley import coalitions, shapley_weights
from fruitcore.explain.waves import SPECTRA, node_values, wave_count
from fruitcore.models.network.activations import ACTIVATIONS
from fruitcore.models.network.network import Network
from fruitcore.models.network.weights import Weights

# Small enough to stay in the processor's cache.
_BLOCK = 400_000
# With more waves to a node, going through the pairs of rows is quicker.
_MOST_WAVES = 100
_LARGEST_EXPONENT = 80  # Of what single precision can hold.


def network_values(
    network: Network, x: np.ndarray, background: np.ndarray, owners: np.ndarray | None = None
) -> np.ndarray:
    """Rows x inputs x outputs, in real units. `owners` gives each column's input, where a category has several."""
    weights = _without_logsig(network.weights)
    owners = np.arange(x.shape[1]) if owners is None else owners
    # What each input adds to each node's sum: nodes x inputs x rows. The first input carries the bias.
    slopes = weights.hidden[:, None, :-1] * (owners == np.arange(owners.max() + 1)[:, None])
    own, other = (slopes @ network.inputs.forward(rows).T for rows in (x, background))
    for parts in (own, other):
        parts[:, 0] += weights.hidden[:, -1:]
    nodes = list(zip(own, other, strict=True))
    smooth = weights.activation in SPECTRA and np.mean([wave_count(*node) for node in nodes]) <= _MOST_WAVES
    if smooth and weights.output_activation == "purelin":
        values = np.tensordot([node_values(weights.activation, *node) for node in nodes], weights.output.T[:-1], (0, 0))
    else:
        values = _by_pairs_of_rows(weights, own, other)
    return values.swapaxes(0, 1) / network.outputs.factor


def _without_logsig(weights: Weights) -> Weights:
    """The same network, since logsig(z) = (1 + tanh(z / 2)) / 2."""
    if weights.activation != "logsig":
        return weights
    slopes = weights.output[:, :-1] / 2
    output = np.column_stack([slopes, weights.output[:, -1] + slopes.sum(axis=1)])
    return replace(weights, hidden=weights.hidden / 2, output=output, activation="tansig")


@np.errstate(over="ignore")  # A product of exponentials that overflows gives a node its limit, rightly.
def _by_pairs_of_rows(weights: Weights, own: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Inputs x rows x outputs. A node's sum is a row's part plus a background row's, so no mixed row is built."""
    (hidden, inputs, rows), others = own.shape, other.shape[2]
    members, output = coalitions(inputs), weights.output.astype(np.float32)
    inner, outer = ACTIVATIONS[weights.activation].value, ACTIVATIONS[weights.output_activation].value
    mean, worth = np.full(others, 1 / others, np.float32), np.empty((len(members), len(output), rows))
    step = max(1, _BLOCK // (hidden * rows * others))
    # tanh(a + b) + 1 = 2 / (1 + exp(-2a) exp(-2b)), which leaves only a division for each pair of rows.
    farthest = max(np.abs(parts).sum(axis=1).max() for parts in (own, other))
    split = weights.activation == "tansig" and 2 * farthest < _LARGEST_EXPONENT
    biases = output[:, -1:] - split * output[:, :-1].sum(axis=1, keepdims=True)
    own, other = own.astype(np.float32), other.astype(np.float32)
    # As products of two short vectors, the sums come from BLAS, not from a broadcast.
    left, right = np.ones((step, hidden, others, 2), np.float32), np.ones((step, hidden, 2, rows), np.float32)
    for i in range(0, len(members), step):
        size = len(present := members[i : i + step])
        theirs, ours = (~present @ other).swapaxes(0, 1), (present @ own).swapaxes(0, 1)
        if split:
            left[:size, :, :, 0], right[:size, :, 0] = np.exp(-2 * theirs), np.exp(-2 * ours)
            np.divide(2, nodes := left[:size] @ right[:size], out=nodes)
        else:
            left[:size, :, :, 0], right[:size, :, 1] = theirs, ours
            nodes = inner(left[:size] @ right[:size])
        outputs = outer(output[:, :-1] @ nodes.reshape(size, hidden, -1) + biases)
        worth[i : i + step] = mean @ outputs.reshape(size, len(output), others, rows)
    return np.tensordot(shapley_weights(members), worth, (0, 0)).swapaxes(1, 2)
