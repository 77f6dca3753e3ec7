"""Long matrices a slice at a time, so that wide intermediate results stay in the processor's cache."""

from collections.abc import Callable

import numpy as np

from fruitcore.threads import one_blas_thread

_CELLS = 60_000


def by_chunks(compute: Callable[[np.ndarray], np.ndarray], rows: np.ndarray, width: int) -> np.ndarray:
    """`compute(rows)`, where `compute` needs about `width` numbers for each row."""
    size = max(128, _CELLS // max(width, 1))
    if len(rows) <= size:
        return compute(rows)
    with one_blas_thread():
        return np.concatenate([compute(rows[start : start + size]) for start in range(0, len(rows), size)])


def spread_over(count: int, most: int) -> np.ndarray:
    """The positions of up to `most` of `count` rows, the same at every call."""
    if count <= most:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).choice(count, most, replace=False))
