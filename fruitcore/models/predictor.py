"""A study's fitted models, in plant units. Loading and running one needs only NumPy."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self

import numpy as np

from fruitcore.errors import UserError, quoted
from fruitcore.models.arrays import pack, unpack
from fruitcore.models.bend import Bend
from fruitcore.models.borrowing import Borrowed
from fruitcore.models.classifier import Classifier, Lift
from fruitcore.models.derivation import Record, with_derived
from fruitcore.models.encoding import Encoding
from fruitcore.models.forest import Forest
from fruitcore.models.gp.process import Basis, Doubt, Process
from fruitcore.models.member import Member, Target
from fruitcore.models.metrics import Metrics
from fruitcore.models.network.network import Network, Scaling
from fruitcore.models.network.weights import Weights
from fruitcore.models.noise import Noise
from fruitcore.models.polynomial import Polynomial
from fruitcore.models.regressor import Average, Belief, Regressor
from fruitcore.models.report import Report
from fruitcore.models.scale import Scale
from fruitcore.models.support import Support
from fruitcore.models.tails import Tail
from fruitcore.study.study import Study
from fruitcore.study.variable import Variable

_STORED = (
    *(Average, Basis, Bend, Borrowed, Classifier, Doubt, Encoding, Forest, Lift, Member, Metrics, Network, Noise),
    *(Polynomial, Process, Record, Regressor, Report, Scale, Scaling, Support, Tail, Target, Weights),
)
_FORMAT = 2
"""Issued windows keep their model: a stored class's new field needs a default, and any other change a conversion."""
_INTERVAL_DRAWS = 256
_DRAWS_AT_ONCE = 200_000

Names = Iterable[str] | None


@dataclass(frozen=True, eq=False)
class Predictor:
    """Points are matrices as in `fruitcore.study.points`. Without `names`, a method answers for every response."""

    study: Study
    key: str
    """A hash of the rows and recipes."""
    encoding: Encoding
    models: dict[str, Regressor | Average | Classifier]
    measured_reports: dict[str, Report]
    record: Record
    correlation: np.ndarray
    """Of batch noise, between `models`."""
    support: Support
    typical: np.ndarray
    """Each input's median or commonest level."""

    @cached_property
    def points(self) -> np.ndarray:
        """The training inputs or a sample of them, with blanks filled."""
        return np.where(np.isnan(self.record.points), self.typical, self.record.points)

    @cached_property
    def reports(self) -> dict[str, Report]:
        """For every response."""
        return {
            v.name: self.record.report(self.study, self.encoding, v.name) if v.rule else self.measured_reports[v.name]
            for v in self.study.responses
        }

    @cached_property
    def responses(self) -> tuple[Variable, ...]:
        """Those that can be predicted: all but any that were hardly ever measured."""
        return tuple(v for v in self.study.responses if set(self.sources([v.name])) <= set(self.models))

    def sources(self, names: Iterable[str]) -> list[str]:
        """The measured responses that `names` are, or are derived from."""
        found = []
        for name in names:
            variable = self.study[name]
            found += self.sources(variable.rule.needs) if variable.rule else [name] * (variable.role == "response")
        return list(dict.fromkeys(found))

    def predict(self, points: np.ndarray, names: Names = None) -> dict[str, np.ndarray]:
        """The median batch. A category comes as the index of its likeliest level."""
        names, points = self._named(names), np.atleast_2d(points)
        features = self.encoding(points)
        measured = {name: self._model(name).predict(features) for name in self.sources(names)}
        return with_derived(self.study, points, measured, names)

    def probabilities(self, points: np.ndarray, name: str) -> np.ndarray:
        """Points x levels."""
        if not isinstance(model := self._model(name), Classifier):
            raise UserError(f"{quoted(name)} is a number, so it has no levels. Choose a categorical response.")
        return model.probabilities(self.encoding(np.atleast_2d(points)))

    def scale(self, name: str) -> Scale:
        return self._numeric(name).scale

    def belief(self, points: np.ndarray, names: Iterable[str]) -> dict[str, Belief]:
        """For measured, numeric responses."""
        points = np.atleast_2d(points)
        features, blanks = self.encoding(points), np.isnan(points)
        return {name: self._numeric(name).belief(features, blanks) for name in names}

    def noise_correlation(self, names: Iterable[str]) -> np.ndarray:
        positions = [list(self.models).index(name) for name in names]
        return self.correlation[np.ix_(positions, positions)]

    def interval(
        self, points: np.ndarray, level: float = 0.9, names: Names = None
    ) -> dict[str, tuple[np.ndarray, np.ndarray]]:
        """Where this share of batches will fall, for numeric responses."""
        names, points = self._named(names, numeric=True), np.atleast_2d(points)
        beliefs, found = self.belief(points, self.sources(names)), {}
        for name in set(names) & set(beliefs):
            mean, margin = beliefs[name].mean, beliefs[name].margin(level)
            found[name] = (self.scale(name).inverse(mean - margin), self.scale(name).inverse(mean + margin))
        if derived := [name for name in names if name not in found]:
            found |= self._derived_intervals(points, beliefs, derived, level)
        return {name: found[name] for name in names}

    def draws(self, points: np.ndarray, n: int, seed: int = 0, names: Names = None) -> dict[str, np.ndarray]:
        """Draws x points: batches as they might come, with the doubt about the model and correlated noise."""
        names, points = self._named(names, numeric=True), np.atleast_2d(points)
        beliefs = self.belief(points, self.sources(names))
        return self._drawer(beliefs, n, seed)(points, slice(None), names)

    def _drawer(
        self, beliefs: dict[str, Belief], n: int, seed: int
    ) -> Callable[[np.ndarray, slice, list[str]], dict[str, np.ndarray]]:
        """All points get the same random numbers, so that results change smoothly from one to the next."""
        random, everyone = np.random.default_rng(seed), list(self.models)
        # Mirrored pairs at unit variance take most of the chance out of few draws.
        normal = random.standard_normal((2, (n + 1) // 2, len(everyone)))
        normal = np.concatenate([normal, -normal], axis=1)
        model, noise = (normal / (normal.std(axis=1, keepdims=True) if n > 20 else 1))[:, :n]
        noise = noise @ np.linalg.cholesky(self.correlation).T
        for name, belief in beliefs.items():
            j = everyone.index(name)
            own = np.random.default_rng([seed, j])
            for part, dof in ((noise, belief.noise_dof), (model, belief.model_dof)):
                part[:, j] *= np.sqrt(dof / own.chisquare(dof, n))

        def draw(points: np.ndarray, rows: slice, names: list[str]) -> dict[str, np.ndarray]:
            measured = {}
            for name in self.sources(names):
                b, j = beliefs[name], everyone.index(name)
                working = b.mean[rows] + model[:, [j]] * b.model_sd[rows] + noise[:, [j]] * b.noise_sd[rows]
                measured[name] = self.scale(name).inverse(working)
            return with_derived(self.study, points[rows], measured, names)

        return draw

    def _derived_intervals(
        self, points: np.ndarray, beliefs: dict[str, Belief], names: list[str], level: float
    ) -> dict[str, tuple[np.ndarray, np.ndarray]]:
        draw, size = self._drawer(beliefs, _INTERVAL_DRAWS, 0), _DRAWS_AT_ONCE // _INTERVAL_DRAWS
        tail = max(round((_INTERVAL_DRAWS + 1) * (1 - level) / 2) - 1, 0)
        ends = {name: np.empty((2, len(points))) for name in names}
        for rows in (slice(start, start + size) for start in range(0, len(points), size)):
            for name, drawn in draw(points, rows, names).items():
                ordered = np.sort(np.broadcast_to(drawn, (_INTERVAL_DRAWS, len(points[rows]))).T.copy())
                # Draws for which the rule is undefined sort last; the ends are taken among the others.
                defined = np.isfinite(ordered).sum(axis=1)
                lowest = tail * defined // _INTERVAL_DRAWS
                ends[name][:, rows] = ordered[np.arange(len(ordered)), [lowest, defined - 1 - lowest]]
        return {name: (low, high) for name, (low, high) in ends.items()}

    def _named(self, names: Names, *, numeric: bool = False) -> list[str]:
        asked = self.responses if names is None else map(self.study.__getitem__, names)
        return [v.name for v in asked if not (numeric and v.category)]

    def _model(self, name: str) -> Regressor | Average | Classifier:
        if name not in self.models:
            advice = self.reports[name].advice if name in self.reports else "Choose a measured response."
            raise UserError(f"{quoted(name)} has no model. {advice}")
        return self.models[name]

    def _numeric(self, name: str) -> Regressor | Average:
        if isinstance(model := self._model(name), Classifier):
            raise UserError(f"{quoted(name)} is a category, so it has no mean or spread. Choose a numeric response.")
        return model

    def to_bytes(self) -> bytes:
        """Everything but the study."""
        return pack({field.name: getattr(self, field.name) for field in fields(self) if field.name != "study"}, _FORMAT)

    @classmethod
    def from_bytes(cls, data: bytes, study: Study) -> Self:
        return cls(study, **unpack(data, _STORED, _FORMAT))
