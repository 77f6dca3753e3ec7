"""Replicates merged into cells, which gives the same process for a fraction of the work."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from fruitcore.models.gp.prior import Prior, Variances
from fruitcore.models.gp.process import lifted, lifted_centres, surfaces
from fruitcore.models.gp.steepness import steepness_of
from fruitcore.models.sample import Sample, codes, group_means

FEWEST_REPLICATED = 3


@dataclass(frozen=True)
class Cells:
    """A cell is the rows that share inputs, lot and block."""

    prior: Prior
    features: np.ndarray
    blanks: np.ndarray
    mean: np.ndarray
    count: np.ndarray
    scatter: np.ndarray
    """The sum of squares within each cell."""
    labels: dict[str, np.ndarray]
    """Each cell's lot, block and run, where the rows show these."""
    group: np.ndarray
    fold: np.ndarray

    @classmethod
    def of(cls, sample: Sample, values: np.ndarray) -> tuple[Self, np.ndarray]:
        """The cells of the standardised `values`, and each row's cell."""
        named = {"lot": sample.lots, "block": sample.blocks}
        labels = {part: label for part, label in named.items() if label is not None}
        cell = codes(sample.runs, *labels.values())
        first = np.unique(cell, return_index=True)[1]
        mean, count = group_means(values, cell), np.bincount(cell)
        scatter = np.bincount(cell, (values - mean[cell]) ** 2)
        # Replicates that never differ are copies, and say nothing about the noise.
        if scatter.sum() < 1e-20 * len(values):
            count = np.ones_like(count)
        # A design's centre points alone cannot show whether replicates share an error of their own.
        if (np.bincount(sample.runs[first], count) > 1).sum() >= FEWEST_REPLICATED:
            labels["run"] = sample.runs
        features = sample.features[first]
        prior = Prior.of(sample.encoding, {"lot", "block", "run"} - set(labels), steepness_of(features, mean))
        labels = {part: label[first] for part, label in labels.items()}
        group, fold = sample.groups[first], sample.fold[first]
        return cls(prior, features, sample.blanks[first], mean, count, scatter, labels, group, fold), cell

    def __len__(self) -> int:
        return len(self.mean)

    def take(self, chosen: np.ndarray) -> Self:
        arrays = ("features", "blanks", "mean", "count", "scatter", "group", "fold")
        labels = {part: label[chosen] for part, label in self.labels.items()}
        return replace(self, labels=labels, **{name: getattr(self, name)[chosen] for name in arrays})

    @cached_property
    def basis(self) -> np.ndarray:
        return self.prior.basis(self.features)

    @cached_property
    def together(self) -> dict[str, np.ndarray]:
        """Whether two cells share their lot, block or run."""
        return {part: label[:, None] == label for part, label in self.labels.items()}

    @cached_property
    def held_groups(self) -> list[np.ndarray]:
        """The cells of the groups that are held out: one matrix for each size of group, a group a row."""
        held = np.flatnonzero(self.fold >= 0)
        held = held[np.argsort(self.group[held], kind="stable")]
        sizes = np.bincount(self.group)[self.group[held]]
        return [held[sizes == size].reshape(-1, size) for size in np.unique(sizes)]

    def distances(self, metric: np.ndarray) -> np.ndarray:
        return lifted(self.features) @ lifted_centres(self.features, metric)

    def covariance(self, variances: Variances, parts: tuple[np.ndarray, np.ndarray] | None = None) -> np.ndarray:
        smooth, rough = parts or surfaces(self.distances(variances.metric))
        scaled = self.basis * np.sqrt(variances.basis)
        total = scaled @ scaled.T
        total += variances.smooth * smooth
        total += variances.rough * rough
        return self.add_scatter(total, variances)

    def add_scatter(self, total: np.ndarray, variances: Variances) -> np.ndarray:
        for part, together in self.together.items():
            np.add(total, getattr(variances, part), out=total, where=together)
        total[np.diag_indices(len(self))] += variances.noise / self.count + self.blanks @ variances.blank
        return total

    def replicate_likelihood(self, noise: np.ndarray) -> np.ndarray:
        """The log likelihood of the scatter within cells, less a constant."""
        return -0.5 * ((self.count - 1).sum() * np.log(noise) + self.scatter.sum() / noise)
