"""Decision trees as arrays."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fruitcore.models.chunks import by_chunks


@dataclass(frozen=True)
class Forest:
    """The sum of its trees' leaves. All trees share these arrays of nodes, and a leaf is its own two children."""

    roots: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray
    children: np.ndarray
    value: np.ndarray
    """A number for each node or, for a category, a row of shares."""
    depth: int
    base: float = 0

    @cached_property
    def _indices(self) -> tuple[np.ndarray, np.ndarray]:
        return self.feature.astype(np.intp), self.children.astype(np.intp).ravel()

    def predict(self, features: np.ndarray) -> np.ndarray:
        return by_chunks(self._sum, features, (3 + self.value[0].size) * len(self.roots))

    def _sum(self, features: np.ndarray) -> np.ndarray:
        feature, children = self._indices
        cells, starts = features.astype(np.float32).ravel(), np.arange(len(features)) * features.shape[1]
        nodes = np.repeat(self.roots[:, None], len(features), axis=1)
        for _ in range(self.depth):
            right = cells.take(feature.take(nodes) + starts) > self.threshold.take(nodes)
            nodes = children.take(2 * nodes + right)
        return self.base + self.value.take(nodes, axis=0).sum(axis=0, dtype=float)


def joined(trees: list[np.ndarray], depth: int, weight: float = 1, base: float = 0) -> Forest:
    """Each tree has a row for each node: feature, threshold, left child, right child (0 or less at a leaf), values."""
    roots = np.cumsum([0, *map(len, trees[:-1])])
    nodes, start = np.vstack(trees), np.repeat(roots, list(map(len, trees)))
    leaf = nodes[:, 2] <= 0
    children = np.where(leaf[:, None], np.arange(len(nodes))[:, None], nodes[:, 2:4] + start[:, None])
    feature, threshold = np.where(leaf[:, None], 0, nodes[:, :2]).T
    values = (weight * leaf[:, None] * nodes[:, 4:]).astype(np.float32)
    value = values.ravel() if values.shape[1] == 1 else values
    return Forest(
        roots, feature.astype(np.int32), threshold.astype(np.float32), children.astype(np.int32), value, depth, base
    )
