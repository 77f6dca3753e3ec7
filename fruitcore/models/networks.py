"""Networks as members: a committee for `auto`, or the one design that a recipe names."""

from dataclasses import replace

import numpy as np

from fruitcore.models.chunks import by_chunks, spread_over
from fruitcore.models.member import Learned, Member, Target
from fruitcore.models.network.bayesian import train_bayesian
from fruitcore.models.network.design import Design
from fruitcore.models.network.network import Network, Scaling
from fruitcore.models.network.training import train_on_all
from fruitcore.models.network.weights import Weights, initial_weights
from fruitcore.models.sample import Sample

MOST_FEATURES = 60
_MOST_ROWS = 25_000
_ONE_FOLD_FROM = 8000


def learn_committee(sample: Sample, target: Target, values: np.ndarray) -> Learned:
    """Bayesian-regularised networks from different starts. Those of all folds together are the model."""
    x, y = sample.features, target.standard(values)
    hidden = int(np.clip(min(np.sqrt(sample.distinct) / 2, 400 / (x.shape[1] + 2)), 4, 24))
    held_out, networks = np.full(len(y), np.nan), []
    for seed, out in enumerate(_folds(sample)):
        rows = np.flatnonzero(~out)[spread_over(int((~out).sum()), _MOST_ROWS)]
        start = initial_weights(x[rows], y[rows], hidden, seed)
        networks.append(train_bayesian(x[rows], y[rows], start, epochs=60, relevance=True))
        held_out[out] = networks[-1].forward(x[out]).ravel()
    output = np.hstack([*(each.output[0, :-1] for each in networks), sum(each.output[0, -1] for each in networks)])
    merged = Weights(np.vstack([each.hidden for each in networks]), output[None] / len(networks))
    same = Scaling(np.zeros(1), np.ones(1))
    return Learned(Member("networks", target, Network(merged, same, same)), held_out)


def learn_design(design: Design, sample: Sample, targets: list[Target]) -> list[Learned]:
    """One network with an output for each column of `sample.values`, as a member for each."""
    x = sample.features
    y = np.column_stack([target.standard(column) for target, column in zip(targets, sample.values.T, strict=True)])
    held_out = np.full(y.shape, np.nan)
    for out in _folds(sample):
        if np.isfinite(y[~out]).any(axis=0).all():
            held_out[out] = by_chunks(train_on_all(design, x[~out], y[~out]).predict, x[out], design.hidden)
    network = train_on_all(design, x, y)
    return [Learned(Member("network", t, _one_output(network, i)), held_out[:, i]) for i, t in enumerate(targets)]


def _folds(sample: Sample) -> list[np.ndarray]:
    return list(sample.folds())[: 1 if sample.distinct >= _ONE_FOLD_FROM and sample.groups.max() > 100 else None]


def _one_output(network: Network, column: int) -> Network:
    outputs = replace(network.outputs, origin=network.outputs.origin[[column]], factor=network.outputs.factor[[column]])
    return Network(replace(network.weights, output=network.weights.output[[column]]), network.inputs, outputs)
