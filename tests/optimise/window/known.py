"""A predictor that is told the truth, so that the right window is known in closed form."""

from types import SimpleNamespace

import numpy as np
from scipy.special import ndtri

from fruitcore.models.derivation import with_derived
from fruitcore.models.predictor import Predictor
from fruitcore.models.scale import Scale
from fruitcore.study.aim import Aim
from fruitcore.study.study import Study
from fruitcore.study.variable import Variable


def dials(count, **fields):
    return [
        Variable(**{"name": f"x{i}", "role": "setting", "low": 0, "high": 1, "step": 0.01} | fields)
        for i in range(count)
    ]


class Known:
    """`means` has a function of the points for each measured response."""

    sources = Predictor.sources

    def __init__(
        self, inputs, means, limits, *, noise=0.1, doubt=0.0, dof=1e6, rho=0.0, outside=None, rules=None, **aim
    ):
        responses = [
            Variable(name=name, role="response", rule=(rules or {}).get(name)) for name in [*means, *(rules or {})]
        ]
        self.aim = Aim(limits=limits, **aim)
        self.study = Study(name="known", title="Known", variables=(*inputs, *responses), aim=self.aim)
        self.means, self.noise, self.doubt, self.dof, self.rho = means, noise, doubt, dof, rho
        self.responses = self.study.responses
        self.reports = {v.name: SimpleNamespace(verdict="good", model="truth", tails=()) for v in responses}
        self.support = SimpleNamespace(excess=outside or (lambda points: np.full(len(points), -1.0)))
        random = np.random.default_rng(0)
        self.points = np.column_stack(
            [
                random.integers(len(v.levels), size=80) if v.category else random.uniform(v.low, v.high, 80)
                for v in inputs
            ]
        ).astype(float)
        self.typical = np.array([0 if v.category else (v.low + v.high) / 2 for v in inputs], dtype=float)

    def predict(self, points, names=None):
        columns = {name: mean(points) for name, mean in self.means.items()}
        return with_derived(self.study, points, columns, names or self.reports)

    def interval(self, points, level=0.9, names=None):
        half = ndtri((1 + level) / 2) * np.hypot(self.noise, self.doubt)
        return {name: (mean - half, mean + half) for name, mean in self.predict(points, names).items()}

    def belief(self, points, names):
        ones = np.ones(len(points))
        return {
            name: SimpleNamespace(mean=mean, model_sd=self.doubt * ones, noise_sd=self.noise * ones, noise_dof=self.dof)
            for name, mean in self.predict(points, names).items()
        }

    def scale(self, name):
        return Scale()

    def noise_correlation(self, names):
        return self.rho + (1 - self.rho) * np.eye(len(names))
