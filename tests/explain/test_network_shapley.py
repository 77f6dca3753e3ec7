"""The sigmoids' short cut, up to and past the range in which it holds."""

import numpy as np
import pytest

from fruitcore.explain.network_shapley import network_values
from fruitcore.explain.shapley import exact_values
from fruitcore.models.network.network import Network, Scaling
from fruitcore.models.network.weights import Weights


@pytest.mark.parametrize("activation", ["tansig", "logsig"])
@pytest.mark.parametrize("outer", ["purelin", "tansig"])
@pytest.mark.parametrize("steepness", [0.3, 9, 18, 200])
def test_gentle_and_steep_sigmoids_meet_the_general_path(activation, outer, steepness):
    random, same = np.random.default_rng(0), Scaling(np.zeros(1), np.ones(1))
    weights = Weights(steepness * random.uniform(-1, 1, (6, 5)), random.normal(size=(2, 7)), activation, outer)
    network, (points, background) = Network(weights, same, same), random.uniform(-1, 1, (2, 12, 4))
    exact = exact_values(network.predict, points, background)
    np.testing.assert_allclose(network_values(network, points, background), exact, atol=2e-5 * np.abs(exact).max())
