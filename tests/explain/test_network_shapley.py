"""The short cuts for one hidden layer, against every coalition worked out in full."""

import numpy as np
import pytest

from fruitcore.explain.network_shapley import network_values
from fruitcore.explain.shapley import exact_values
from fruitcore.models.network.network import Network, Scaling
from fruitcore.models.network.weights import Weights


def check(activation, outer, steepness, inputs):
    random, same = np.random.default_rng(0), Scaling(np.zeros(1), np.ones(1))
    hidden = steepness * random.uniform(-1, 1, (6, inputs + 1))
    network = Network(Weights(hidden, random.normal(size=(2, 7)), activation, outer), same, same)
    points, background = random.uniform(-1, 1, (12, inputs)), random.uniform(-1, 1, (9, inputs))
    exact = exact_values(network.predict, points, background)
    np.testing.assert_allclose(network_values(network, points, background), exact, atol=1e-4 * np.abs(exact).max())


@pytest.mark.parametrize("activation", ["tansig", "logsig", "radbas", "poslin"])
@pytest.mark.parametrize("outer", ["purelin", "tansig"])
@pytest.mark.parametrize("steepness", [0.05, 0.3, 9, 18, 200])
def test_gentle_and_steep_nodes(activation, outer, steepness):
    check(activation, outer, steepness, inputs=4)


@pytest.mark.parametrize("inputs", [1, 2, 3, 9])
def test_inputs_that_do_not_halve_evenly(inputs):
    check("tansig", "purelin", 1, inputs)
