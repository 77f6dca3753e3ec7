"""A quadratic response surface in a few inputs, fitted to the batches by least squares."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd

from fruitcore.errors import UserError, quoted
from fruitcore.explain.hull import Hull
from fruitcore.explain.regression import Regression, regress
from fruitcore.models.scale import bounded
from fruitcore.models.slips import slipped
from fruitcore.study.points import to_points
from fruitcore.study.study import Study
from fruitcore.study.variable import Variable

MOST_INPUTS = 5


@dataclass(frozen=True, eq=False)
class Surface:
    """constant + slopes z + z' bends z in coded units z, with blocks and every other input at their average."""

    response: Variable
    inputs: tuple[Variable, ...]
    points: np.ndarray
    """The batches, a column for each of `inputs`."""
    centre: np.ndarray
    half_range: np.ndarray
    """z = (value - centre) / half_range."""
    constant: float
    slopes: np.ndarray
    bends: np.ndarray
    fit: Regression
    left_out: tuple[Variable, ...]
    """Other inputs that there are too few batches to allow for."""
    bounds: tuple[float, float]

    def coded(self, points: np.ndarray) -> np.ndarray:
        return (points - self.centre) / self.half_range

    def predict(self, points: np.ndarray) -> np.ndarray:
        z = self.coded(points)
        return self.constant + z @ self.slopes + ((z @ self.bends) * z).sum(axis=-1)

    def possible(self, points: np.ndarray) -> np.ndarray:
        """The prediction, held within what the response can physically be."""
        return np.clip(self.predict(points), *self.bounds)

    @cached_property
    def hull(self) -> Hull:
        return Hull.of(self.points)

    @property
    def stationary(self) -> "Stationary | None":
        """None where the surface is flat along some direction, so that it has no such point."""
        curvatures = np.linalg.eigvalsh(self.bends)
        if np.abs(curvatures).min() <= 1e-9 * max(np.abs(curvatures).max(), np.abs(self.slopes).max()):
            return None
        point = self.centre + self.half_range * np.linalg.solve(self.bends, -self.slopes / 2)
        kind = "maximum" if curvatures.max() < 0 else "minimum" if curvatures.min() > 0 else "saddle"
        return Stationary(point, float(self.predict(point)), kind, bool(self.hull.covers(point)))


@dataclass(frozen=True, eq=False)
class Stationary:
    point: np.ndarray
    value: float
    kind: str
    inside: bool


def fit_surface(study: Study, rows: pd.DataFrame, response: str, names: Sequence[str]) -> Surface:
    """Blocks, and other inputs where the batches suffice, enter as plain terms so that they do not bias the surface."""
    inputs = tuple(study[name] for name in dict.fromkeys(names))
    _check(study, study[response], inputs)
    needed = (len(inputs) + 1) * (len(inputs) + 2) // 2 + 1
    slips = slipped(study, to_points(study, rows))
    rows = rows.assign(**{v.name: rows[v.name].mask(slips[:, i]) for i, v in enumerate(study.inputs)})
    rows = _complete(rows, response, [v.name for v in inputs], needed)
    points = rows[[v.name for v in inputs]].to_numpy(float)
    centre, half_range = np.array([_coding(column) for column in points.T]).T
    z = (points - centre) / half_range
    blocks, others = _plain_terms(study.with_role("block"), rows), [v for v in study.inputs if v not in inputs]
    adjusting = _plain_terms(others, rows)
    affordable = len(rows) >= needed + len(blocks) + 2 * len(adjusting) + 2
    plain = blocks + (adjusting if affordable else [])
    places: list[tuple[int, ...]] = [(i,) for i in range(len(inputs))]
    places += [*combinations(range(len(inputs)), 2), *((i, i) for i in range(len(inputs)))]
    curved = [(_term(inputs, place), z[:, list(place)].prod(axis=1)) for place in places]
    # A term that repeats earlier ones is dropped, so the order says which gets the credit.
    terms = [("Intercept", np.ones(len(rows))), *blocks, *curved, *plain[len(blocks) :]]
    fit = regress([name for name, _ in terms], np.column_stack([c for _, c in terms]), rows[response].to_numpy(float))
    own = slice(1 + len(blocks), 1 + len(blocks) + len(curved))
    slopes, bends = _unpacked(places, fit.coefficients[own], len(inputs))
    constant = fit.coefficients[0] + np.delete(fit.coefficients, own)[1:] @ [c.mean() for _, c in plain]
    left_out = () if affordable else tuple(others)
    scale = bounded(study[response], rows[response].to_numpy(float))
    quadratic = (float(constant), slopes, bends)
    return Surface(
        study[response], inputs, points, centre, half_range, *quadratic, fit, left_out, (scale.low, scale.high)
    )


def _check(study: Study, response: Variable, inputs: tuple[Variable, ...]) -> None:
    if not 1 <= len(inputs) <= MOST_INPUTS:
        raise UserError(f"A surface takes 1 to {MOST_INPUTS} numeric inputs, not {len(inputs)}. Change the choice.")
    if response.category or response not in study.responses:
        raise UserError(f"{quoted(response.name)} has no surface. Choose a numeric response.")
    if wrong := [v.name for v in inputs if v.category or v not in study.inputs]:
        raise UserError(f"{quoted(wrong)} cannot span a surface. Choose numeric settings or givens.")


def _complete(rows: pd.DataFrame, response: str, names: list[str], needed: int) -> pd.DataFrame:
    rows = rows.dropna(subset=[response, *names])
    if len(rows) < needed:
        raise UserError(
            f"A surface in {len(names)} inputs needs {needed} complete batches, and {quoted(response)} has "
            f"{len(rows)}. Choose fewer inputs, or add batches."
        )
    if constant := [name for name in (*names, response) if rows[name].nunique() < 2]:
        raise UserError(f"{quoted(constant)} never varies in these batches. Choose another.")
    return rows


def _coding(column: np.ndarray) -> tuple[float, float]:
    """The ends are -1 and 1, but for a composite design's five levels, where its corners are."""
    levels, counts = np.unique(column, return_counts=True)
    composite = len(levels) == 5 and min(counts[[1, 3]]) > max(counts[[0, 4]])
    low, high = levels[[1, 3]] if composite else levels[[0, -1]]
    return (low + high) / 2, (high - low) / 2


def _term(inputs: tuple[Variable, ...], place: tuple[int, ...]) -> str:
    captions = [inputs[i].caption for i in place]
    return f"{captions[0]}²" if place == (place[0], place[0]) else " × ".join(captions)


def _plain_terms(variables: Sequence[Variable], rows: pd.DataFrame) -> list[tuple[str, np.ndarray]]:
    terms = []
    for variable in variables:
        column = rows[variable.name]
        if column.dtype.kind != "f":
            common = sorted(column.value_counts().index[:100])
            terms += [(f"{variable.caption} {level}", (column == level).to_numpy(float)) for level in common[1:]]
        elif column.nunique() > 1:
            centre, half_range = _coding(column.dropna().to_numpy())
            terms.append((variable.caption, (column.fillna(column.mean()).to_numpy() - centre) / half_range))
    return terms


def _unpacked(places: list[tuple[int, ...]], coefficients: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    bends = np.zeros((size, size))
    for place, coefficient in zip(places[size:], coefficients[size:], strict=True):
        bends[place] = coefficient
    return coefficients[:size], (bends + bends.T) / 2
