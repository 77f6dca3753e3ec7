"""What moves a response: SHAP values of a fitted predictor, in plant units."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from fruitcore.errors import UserError, quoted
from fruitcore.explain.shapley import Model, exact_values, pair_values, representative, sampled_values
from fruitcore.models.predictor import Predictor
from fruitcore.models.sample import codes
from fruitcore.study.variable import Variable
from fruitcore.threads import one_blas_thread

# The number of predictions that one explanation may ask for. A count, not a time, so that results repeat.
_BUDGET = 80_000
# Explained rows times background rows. Beyond it, values move by a few hundredths of the model's own error.
_MOST_MEETINGS = 3200
_MOST_PAIRED = 8


@dataclass(frozen=True, eq=False)
class Effects:
    """For a categorical response the outputs are its levels, and effects are in percentage points of their chances."""

    response: Variable
    inputs: tuple[Variable, ...]
    points: np.ndarray
    values: np.ndarray
    """Rows x inputs x outputs."""
    base: np.ndarray
    """The average prediction, to which a row's values add up to give its own."""
    doubt: float = 0.0
    """The importance that chance alone could give an input."""

    @property
    def unit(self) -> str:
        return "% points" if self.response.category else self.response.unit

    @property
    def importance(self) -> np.ndarray:
        """Each input's mean absolute effect."""
        return np.abs(self.values).mean(axis=(0, 2))

    @property
    def order(self) -> list[int]:
        """The inputs' places, the most important first."""
        return np.argsort(-self.importance, kind="stable").tolist()

    def for_level(self, level: int) -> "Effects":
        return Effects(self.response, self.inputs, self.points, self.values[..., [level]], self.base[[level]])

    def trend(self, place: int) -> str:
        """How the first output moves with one input, in a few words."""
        variable, x, effect = self.inputs[place], self.points[:, place], self.values[:, place, 0]
        if self.importance[place] <= max(self.doubt, 0.005 * self.importance.max()) or not np.ptp(x):
            return "too small to tell"
        if variable.category:
            means = pd.Series(effect).groupby(x).mean()
            return f"highest with {variable.levels[int(means.idxmax())]}"
        z = (x - x.min()) / np.ptp(x)
        curve = np.polynomial.Polynomial.fit(z, effect, min(2, len(np.unique(z)) - 1))
        if np.var(effect - curve(z)) > 0.6 * np.var(effect):
            return "no single direction"
        along = curve(np.linspace(0, 1, 21))
        if along.max() - max(along[0], along[-1]) > 0.15 * np.ptp(along):
            return "rises, then falls"
        if min(along[0], along[-1]) - along.min() > 0.15 * np.ptp(along):
            return "falls, then rises"
        return "more raises it" if along[-1] > along[0] else "more lowers it"


@dataclass(frozen=True)
class Pair:
    first: int
    second: int
    strength: float
    """The mean absolute size of what the two inputs do together, beyond the sum of what each does."""


@one_blas_thread()
def effects_of(predictor: Predictor, name: str) -> Effects:
    """Over a representative sample of the training rows."""
    model, inputs = _model(predictor, name), predictor.study.inputs
    cost = 2 ** len(inputs) if len(inputs) <= 4 else 2 * len(inputs)
    budget = _budget(predictor, name)
    points = _sample(predictor, int(np.clip(budget // (8 * cost), 100, 200)))
    background = _sample(predictor, max(4, min(budget // cost, _MOST_MEETINGS) // len(points)))
    values = (exact_values if len(inputs) <= 4 else sampled_values)(model, points, background)
    # Against the rows themselves an input's effects average zero, so any offset is the smaller background's error.
    values -= values.mean(axis=0)
    response, report = predictor.study[name], predictor.reports[name]
    doubt = 0.0 if response.category else 2.5 * report.rmse_cv / np.sqrt(report.n)
    return Effects(response, inputs, points, values, np.nanmean(model(points), axis=0), doubt)


@one_blas_thread()
def effects_at(predictor: Predictor, name: str, point: np.ndarray) -> Effects:
    """For one set of conditions, which can afford a larger background."""
    model, points = _model(predictor, name), point[None, :]
    background = _sample(predictor, 200)
    if len(point) > 6:
        background = np.tile(background, (max(1, 20_000 // (2 * len(point) * len(background))), 1))
    values = (exact_values if len(point) <= 6 else sampled_values)(model, points, background)
    return Effects(predictor.study[name], predictor.study.inputs, points, values, model(points)[0] - values[0].sum(0))


@one_blas_thread()
def pairs_of(predictor: Predictor, effects: Effects) -> list[Pair]:
    """Among the most important inputs, the strongest pair first."""
    among = effects.order[:_MOST_PAIRED]
    if len(among) < 2:
        return []
    points = _sample(predictor, 100)
    cost = len(points) * (len(among) ** 2 + len(among) + 2)
    background = _sample(predictor, max(4, _budget(predictor, effects.response.name) // cost))
    values = pair_values(_model(predictor, effects.response.name), points, background, among)
    strengths = np.abs(values).mean(axis=(0, 2))
    pairs = [Pair(i, j, float(size)) for (i, j), size in zip(combinations(among, 2), strengths, strict=True)]
    return sorted(pairs, key=lambda pair: -pair.strength)


def _budget(predictor: Predictor, name: str) -> int:
    """Less for a result derived from many, each of whose predictions runs all their models."""
    return 2 * _BUDGET // max(2, len(predictor.sources([name])))


def _sample(predictor: Predictor, count: int) -> np.ndarray:
    return predictor.points[representative(predictor.points, count)]


def _model(predictor: Predictor, name: str) -> Model:
    if predictor.reports[name].verdict == "not usable":
        raise UserError(f'{quoted(name)} is "not usable", so it has no drivers. {predictor.reports[name].advice}')

    def model(points: np.ndarray) -> np.ndarray:
        if predictor.study[name].category:
            return 100 * predictor.probabilities(points, name)
        return predictor.predict(points, [name])[name][:, None]

    def once_each(points: np.ndarray) -> np.ndarray:
        same = codes(*points.T)
        return model(points[np.unique(same, return_index=True)[1]])[same]

    # Mixing the rows of a designed experiment gives the same few points over and over.
    return once_each if len(predictor.study.inputs) <= 8 else model
