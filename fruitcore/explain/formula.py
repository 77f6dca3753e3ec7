"""A trained network as one formula from typed inputs to results, ready to be written out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self, cast

import numpy as np
import pandas as pd

from fruitcore.models.network.network import Network, Scaling
from fruitcore.models.network.trial import Trial
from fruitcore.models.predictor import Predictor
from fruitcore.models.regressor import Regressor
from fruitcore.study.study import Study
from fruitcore.study.variable import Variable


@dataclass(frozen=True, eq=False)
class Formula:
    study: Study
    responses: tuple[Variable, ...]
    network: Network
    """Takes a node for each number and for each level of a category."""
    owners: np.ndarray
    """For each of those nodes, its input."""
    bounds: np.ndarray
    """Responses x (low, high): results are held within these."""
    points: np.ndarray
    """Training inputs with no blank, with `predicted` beside them."""
    predicted: np.ndarray

    @classmethod
    def of_trial(cls, trial: Trial) -> Self:
        examples = trial.examples
        points = examples.points[examples.parts["training"]]
        points = np.where(np.isnan(points), pd.DataFrame(points).mode().iloc[0].fillna(0), points)
        bounds = np.tile([-np.inf, np.inf], (len(examples.responses), 1))
        return cls(
            examples.study, examples.responses, trial.network, examples.owners, bounds, points, trial.predict(points)
        )

    @classmethod
    def of_predictor(cls, predictor: Predictor, responses: Sequence[Variable]) -> Self | None:
        """Gives what `predictor.predict` gives. None unless each response's model is a single network of one design."""
        networks, bounds = [], []
        for response in responses:
            model = predictor.models.get(response.name)
            # The committee of `auto`, "networks", takes inputs that were bent first.
            if not isinstance(model, Regressor) or (member := model.members[-1]).name != "network":
                return None
            network, target, encoding = cast(Network, member.model), member.target, predictor.encoding
            inputs = _after(encoding.centre, encoding.spread, network.inputs)
            networks.append(Network(network.weights, inputs, _after(target.centre, target.spread, network.outputs)))
            bounds.append((target.scale.low, target.scale.high))
        predicted = np.column_stack([*predictor.predict(predictor.points, [v.name for v in responses]).values()])
        rest = (encoding.owner, np.array(bounds), predictor.points, predicted)
        return cls(predictor.study, tuple(responses), _side_by_side(networks), *rest)

    @property
    def input_names(self) -> list[str]:
        inputs = self.study.inputs
        return [name for v in inputs for name in ([f"{v.title}: {x}" for x in v.levels] if v.category else [v.title])]

    @property
    def shape(self) -> str:
        return f"{len(self.owners)}-{len(self.network.weights.hidden)}-{len(self.responses)}"

    @property
    def table(self) -> pd.DataFrame:
        """layer, node, source, value: every weight and bias, and the scaling on either side."""
        network, weights, outputs = self.network, self.network.weights, [v.title for v in self.responses]
        nodes = [f"Node {j + 1}" for j in range(len(weights.hidden))]
        scaling = ["origin", "factor", "base"]
        layers = {
            "input scaling": (self.input_names, scaling, _columns(network.inputs)),
            f"hidden ({weights.activation})": (nodes, [*self.input_names, "bias"], weights.hidden),
            f"output ({weights.output_activation})": (outputs, [*nodes, "bias"], weights.output),
            "output scaling": (outputs, [*scaling, "low", "high"], _columns(network.outputs, *self.bounds.T)),
        }
        rows = [
            (layer, node, source, value)
            for layer, (targets, sources, values) in layers.items()
            for node, row in zip(targets, values, strict=True)
            for source, value in zip(sources, row, strict=True)
            if np.isfinite(value)
        ]
        return pd.DataFrame(rows, columns=["layer", "node", "source", "value"])


def _columns(scaling: Scaling, *more: np.ndarray) -> np.ndarray:
    return np.column_stack(np.broadcast_arrays(scaling.origin, scaling.factor, scaling.base, *more))


def _after(centre: np.ndarray | float, spread: np.ndarray | float, scaling: Scaling) -> Scaling:
    """`scaling` of standardised values, as a scaling of the raw ones. An infinite spread switches a column off."""
    return Scaling(
        centre + scaling.origin * np.where(np.isinf(spread), 0, spread), scaling.factor / spread, scaling.base
    )


def _side_by_side(networks: Sequence[Network]) -> Network:
    """One network with the outputs of all, which share their activations. A hidden layer that repeats is kept once."""
    first = networks[0]
    layers = [_rescaled(network, first.inputs) for network in networks]
    distinct = {layer.tobytes(): layer for layer in layers}
    starts = dict(zip(distinct, np.cumsum([0, *map(len, distinct.values())]), strict=False))
    hidden = np.vstack([*distinct.values()])
    output = np.zeros((len(networks), len(hidden) + 1))
    for row, network, layer in zip(output, networks, layers, strict=True):
        row[[*(starts[layer.tobytes()] + np.arange(len(layer))), -1]] = network.weights.output[0]
    origin, factor = np.hstack([(network.outputs.origin, network.outputs.factor) for network in networks])
    weights = replace(first.weights, hidden=hidden, output=output)
    return Network(weights, first.inputs, Scaling(origin, factor, first.outputs.base))


def _rescaled(network: Network, to: Scaling) -> np.ndarray:
    """The hidden layer that gives the same sums from inputs scaled by `to`."""
    ratio = np.divide(network.inputs.factor, to.factor, out=np.zeros_like(to.factor), where=to.factor != 0)
    slopes, biases = network.weights.hidden[:, :-1], network.weights.hidden[:, -1]
    return np.column_stack([slopes * ratio, biases + slopes @ (network.inputs.forward(to.origin) - to.base * ratio)])
