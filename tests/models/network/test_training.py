from itertools import product

import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.utils.estimator_checks import check_estimator

from fruitcore.errors import UserError
from fruitcore.models.network.activations import ACTIVATIONS, OUTPUT_ACTIVATIONS
from fruitcore.models.network.bayesian import train_bayesian
from fruitcore.models.network.design import SCALINGS, TRAINERS, Design
from fruitcore.models.network.estimator import NetworkRegressor
from fruitcore.models.network.least_squares import ByRows, ByWeights, Problem
from fruitcore.models.network.training import train, train_on_all
from fruitcore.models.network.weights import initial_weights


def process(rows, inputs=3, noise=0.1, seed=0):
    random = np.random.default_rng(seed)
    x = random.uniform(-1.7, 1.7, (rows, inputs))
    return x, np.tanh(x[:, 0]) + 0.4 * x[:, 1] ** 2 + noise * random.normal(size=rows)


@pytest.mark.parametrize("outer", OUTPUT_ACTIVATIONS)
@pytest.mark.parametrize("inner", ACTIVATIONS)
def test_analytic_slopes_meet_finite_differences(inner, outer):
    x, y = process(12)
    y = np.column_stack([y, y + 1])
    weights = initial_weights(x, y, 3, 1, inner, outer)
    nudges = 1e-6 * np.eye(len(weights.flat))
    numeric = [
        weights.with_flat(weights.flat + d).forward(x) - weights.with_flat(weights.flat - d).forward(x) for d in nudges
    ]
    jacobian = weights.jacobian(x)
    np.testing.assert_allclose(jacobian, np.stack(numeric, axis=-1) / 2e-6, atol=1e-7)
    for blanks in (0, 3):
        y[:blanks, 1] = np.nan
        problem, rows = Problem(x, y), jacobian[~np.isnan(y)]
        at, spread = problem.run(weights), np.linspace(1, 2, len(weights.flat))
        np.testing.assert_allclose(problem.gram(at, spread, 12), (rows * spread).T @ (rows * spread), atol=1e-10)
        np.testing.assert_allclose(problem.descent(at), rows.T @ (y - weights.forward(x))[~np.isnan(y)], atol=1e-10)


def test_both_forms_of_the_curvature_agree():
    jacobian = np.random.default_rng(0).normal(size=(6, 10))
    by_rows, by_weights = ByRows(jacobian), ByWeights(jacobian.T @ jacobian)
    np.testing.assert_allclose(by_rows.solve(np.arange(10.0), 0.3), by_weights.solve(np.arange(10.0), 0.3))
    values = np.linalg.eigvalsh(jacobian @ jacobian.T)
    assert by_rows.effective(0.3) == pytest.approx(by_weights.effective(0.3)) == (values / (values + 0.3)).sum()


@pytest.mark.parametrize("scaling", SCALINGS)
@pytest.mark.parametrize("trainer", TRAINERS)
def test_each_trainer_learns_a_curved_process_in_real_units(trainer, scaling):
    (x, y), (new_x, truth) = process(200), process(500, noise=0, seed=1)
    network = train_on_all(Design(6, trainer, scaling=scaling), 50 * x + 900, 1000 * y)
    assert np.std(network.predict(50 * new_x + 900)[:, 0] / 1000 - truth) < (0.2 if trainer == "traingdx" else 0.06)


@pytest.mark.parametrize("outer", OUTPUT_ACTIVATIONS)
def test_every_output_activation_reaches_the_whole_range(outer):
    x, y = process(200, noise=0.02)
    network = train_on_all(Design(6, "trainlm", output_activation=outer, scaling="-1..1"), x, y)
    assert np.abs(network.predict(x)[:, 0] - y).max() < 0.1 * np.ptp(y)


def test_more_weights_than_rows_does_not_interpolate_the_noise():
    ratios = []
    for seed in range(8):
        x, y = process(40, inputs=10, noise=0.3, seed=seed)
        weights = train_bayesian(x, y, initial_weights(x, y, 8, seed), epochs=100, relevance=False)
        ratios.append(np.std(weights.forward(x)[:, 0] - y) / 0.3)
    assert 0.5 < np.median(ratios) < 1.6


def test_relevance_predicts_better_among_idle_inputs():
    new_x, truth = process(500, inputs=12, noise=0, seed=99)
    errors = {False: [], True: []}
    for seed, relevance in product(range(9), errors):
        x, y = process(150, inputs=12, seed=seed)
        weights = train_bayesian(x, y, initial_weights(x, y, 6), epochs=100, relevance=relevance)
        errors[relevance].append(np.std(weights.forward(new_x)[:, 0] - truth))
    assert np.median(errors[True]) < 0.8 * np.median(errors[False])


def test_the_best_output_layer_is_a_ridge_regression_on_the_nodes():
    x, y = process(60)
    problem = Problem(x, np.column_stack([y, x[:, 2]]))
    at = problem.with_best_output(problem.run(initial_weights(x, problem.targets.T, 4)), 0.7)
    expected = Ridge(0.7, fit_intercept=False).fit(at.nodes.T, problem.targets.T).coef_
    np.testing.assert_allclose(at.weights.output, expected)
    assert at.squared_error == pytest.approx(problem.run(at.weights).squared_error)


def test_early_stopping_keeps_the_best_epoch_on_validation():
    fitting, validation = process(30, noise=0.4), process(30, noise=0.4, seed=1)
    training = train(Design(12, "trainlm"), *fitting, {"validation": validation})
    curve = training.curves["validation"]
    assert training.kept_epoch == 3 + curve[3:].argmin() == len(curve) - 7
    errors = (training.network.predict(validation[0])[:, 0] - validation[1]) * training.network.outputs.factor
    assert np.mean(errors**2) == pytest.approx(curve[3:].min())


@pytest.mark.parametrize("options", [{"hidden": 0}, {"hidden": 2.5}, {"trainer": "adam"}, {"layers": 2}, {"seed": -1}])
def test_a_wrong_option_is_named(options):
    with pytest.raises(UserError, match=next(iter(options))):
        Design.of(options)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_the_estimator_keeps_scikit_learns_contract():
    assert {check["status"] for check in check_estimator(NetworkRegressor(hidden=3))} <= {"passed", "skipped"}
