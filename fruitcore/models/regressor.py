"""The fitted model of one numeric response."""

from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np
from scipy.special import stdtrit

from fruitcore.models.bend import Bend
from fruitcore.models.gp.process import Doubt, Process
from fruitcore.models.member import Member
from fruitcore.models.noise import Noise
from fruitcore.models.scale import Scale


@dataclass(frozen=True)
class Belief:
    """What is known of a response at some points, on its working scale."""

    mean: np.ndarray
    model_sd: np.ndarray
    """How far `mean` may lie from the true mean: few rows, misfit and the choice of model."""
    noise_sd: np.ndarray
    """How batches scatter around the true mean."""
    noise_dof: float
    """How well `noise_sd` is known: as well as a standard deviation with these degrees of freedom."""
    model_dof: float
    """The same for `model_sd`. With few conditions, the model is now and then much further off than it expects."""

    def margin(self, level: float) -> np.ndarray:
        """Half the width of the interval that holds this share of batches."""
        tail = (1 + level) / 2
        return np.hypot(stdtrit(self.model_dof, tail) * self.model_sd, stdtrit(self.noise_dof, tail) * self.noise_sd)


@dataclass(frozen=True)
class Regressor:
    scale: Scale
    members: tuple[Member, ...]
    weights: np.ndarray
    """The first member is the reference process, even where it has no weight."""
    doubt: Doubt
    doubt_factor: float
    blank: np.ndarray
    """The variance that a blank in each input adds."""
    misfit_factor: float
    """Multiplies the squared distance of the prediction from the reference."""
    noise: Noise
    bend: Bend | None = None
    """What the features go through before any other part sees them."""

    def _bent(self, features: np.ndarray) -> np.ndarray:
        return self.bend(features) if self.bend else features

    @cached_property
    def _doubts_all(self) -> bool:
        """Whether the doubt rests on the whole reference process, and so gives its mean for free."""
        return np.array_equal(cast(Process, self.members[0].model).smooth, self.doubt.process.smooth)

    def predict(self, features: np.ndarray) -> np.ndarray:
        features, pairs = self._bent(features), zip(self.weights, self.members, strict=True)
        return self.scale.inverse(sum(w * member.predict(features, self.scale) for w, member in pairs if w))

    def belief(self, features: np.ndarray, blanks: np.ndarray) -> Belief:
        features = self._bent(features)
        (own, doubt), (reference, *others) = self.doubt.mean_and_variance(features), self.members
        first = reference.target.on(self.scale, own if self._doubts_all else reference.model.predict(features))
        each = np.array([first, *(member.predict(features, self.scale) for member in others)])
        mean = self.weights @ each
        variance = self.doubt_factor * doubt + self.misfit_factor * (mean - first) ** 2
        model_sd, model_dof = np.sqrt(variance + blanks @ self.blank), max(len(self.doubt.process.centres) - 4, 4)
        return Belief(mean, model_sd, self.noise.sd(features, mean), self.noise.dof, model_dof)


@dataclass(frozen=True)
class Average:
    """A response that the inputs do not predict: its mean and spread, wherever it is asked for."""

    scale: Scale
    mean: float
    sd: float
    independent: float

    def predict(self, features: np.ndarray) -> np.ndarray:
        return np.full(len(features), self.mean)

    def belief(self, features: np.ndarray, blanks: np.ndarray) -> Belief:
        sd, dof = np.full(len(features), self.sd), max(self.independent - 1, 1)
        return Belief(self.predict(features), sd / np.sqrt(self.independent), sd, dof, dof)
