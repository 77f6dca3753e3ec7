"""One network trained the papers' way, on a training, validation and test split."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from fruitcore.errors import UserError, quoted
from fruitcore.models.encoding import Encoding
from fruitcore.models.metrics import Metrics, measure
from fruitcore.models.network.design import Design
from fruitcore.models.network.network import Network
from fruitcore.models.network.training import Training, train
from fruitcore.models.sample import codes
from fruitcore.models.stretches import Log
from fruitcore.study.points import to_points
from fruitcore.study.study import Study
from fruitcore.study.variable import Variable

SPLITS = {"70/15/15": (0.15, 0.15), "70/20/10": (0.2, 0.1), "80/10/10": (0.1, 0.1), "60/20/20": (0.2, 0.2)}
"""Training/test/validation, as the test and validation shares."""
PARTS = ("training", "validation", "test")
MOST_WEIGHTS = 2500


@dataclass(frozen=True, eq=False)
class Examples:
    """A study's rows as a network takes them. A lot, or a set of identical inputs, is never split between parts."""

    study: Study
    responses: tuple[Variable, ...]
    index: pd.Index
    points: np.ndarray
    y: np.ndarray
    groups: np.ndarray
    parts: dict[str, np.ndarray]
    """The places of each part's rows."""

    @property
    def owners(self) -> np.ndarray:
        """For each of the network's input nodes, the input that it stands for: a category has a node a level."""
        inputs = self.study.inputs
        return np.repeat(np.arange(len(inputs)), [len(v.levels) if v.category else 1 for v in inputs])

    def encode(self, points: np.ndarray) -> np.ndarray:
        """A blank takes the training part's average."""
        nodes = self._nodes(points)
        return np.where(np.isnan(nodes), self.usual, nodes)

    def _nodes(self, points: np.ndarray) -> np.ndarray:
        columns = [
            np.where(np.isnan(x), np.nan, x == np.arange(len(v.levels))) if v.category else x
            for v, x in zip(self.study.inputs, points.T[..., None], strict=True)
        ]
        return np.hstack(columns)

    @cached_property
    def usual(self) -> np.ndarray:
        return pd.DataFrame(self._nodes(self.points[self.parts["training"]])).mean().fillna(0).to_numpy()

    @cached_property
    def x(self) -> np.ndarray:
        return self.encode(self.points)


def examples_of(
    study: Study, rows: pd.DataFrame, names: Sequence[str], split: str = "70/15/15", seed: int = 0, most: int = 20_000
) -> Examples:
    """The rows that have any of the responses `names`; of more than `most`, a random sample."""
    if split not in SPLITS:
        raise UserError(f"{quoted(split)} is not a split. Use one of {quoted(list(SPLITS))}.")
    responses = tuple(study[name] for name in dict.fromkeys(names))
    if not responses or any(v.category or v.role != "response" for v in responses):
        raise UserError("A network's outputs are numeric responses. Choose one or more.")
    columns = [v.name for v in responses]
    rows = rows.dropna(subset=columns, how="all")
    random = np.random.default_rng(seed)
    rows = rows.iloc[np.sort(random.permutation(len(rows))[:most])]
    y = rows[columns].to_numpy(float)
    stretches = None if study.column("lot") or rows.empty else _stretches(study, rows, y)
    groups = _groups(study, rows) if stretches is None else stretches
    count = int(groups.max()) + 1
    turn = random.permutation(count)[groups]
    test, validation = (max(1, round(share * count)) for share in SPLITS[split])
    chosen = (turn >= test + validation, (turn >= test) & (turn < test + validation), turn < test)
    if scarce := [name for name, known in zip(columns, ~np.isnan(y[chosen[0]].T), strict=True) if known.sum() < 5]:
        raise UserError(f"{quoted(scarce)} has under 5 values to train on. Leave it out, or add batches.")
    parts = {part: np.flatnonzero(mask) for part, mask in zip(PARTS, chosen, strict=True)}
    return Examples(study, responses, rows.index, to_points(study, rows), y, groups, parts)


@dataclass(frozen=True, eq=False)
class Trial:
    design: Design
    examples: Examples
    training: Training

    @property
    def network(self) -> Network:
        return self.training.network

    @property
    def shape(self) -> str:
        return f"{self.examples.x.shape[1]}-{self.design.hidden}-{len(self.examples.responses)}"

    def predict(self, points: np.ndarray) -> np.ndarray:
        """Rows x responses, in plant units."""
        return self.network.predict(self.examples.encode(points))

    def samples(self, output: int) -> pd.DataFrame:
        """part, measured, predicted: the rows that have this output, under their own index."""
        examples, part = self.examples, np.empty(len(self.examples.y), object)
        for name, places in examples.parts.items():
            part[places] = name
        cells = {"part": part, "measured": examples.y[:, output], "predicted": self._predicted[:, output]}
        return pd.DataFrame(cells, examples.index).dropna()

    def metrics(self, output: int) -> dict[str, Metrics]:
        y, inputs = self.examples.y[:, output], len(self.examples.study.inputs)
        return {part: measure(y[at], self._predicted[at, output], inputs) for part, at in self.examples.parts.items()}

    @cached_property
    def _predicted(self) -> np.ndarray:
        return self.network.predict(self.examples.x)


def run_trial(examples: Examples, design: Design) -> Trial:
    check_size(examples, design)
    parts = {part: (examples.x[at], examples.y[at]) for part, at in examples.parts.items()}
    return Trial(design, examples, train(design, *parts["training"], parts))


def check_size(examples: Examples, design: Design) -> None:
    weights = design.hidden * (examples.x.shape[1] + 1) + (design.hidden + 1) * len(examples.responses)
    if weights > MOST_WEIGHTS:
        raise UserError(
            f"This network has {weights:,} weights, over the limit of {MOST_WEIGHTS:,}. Use fewer hidden nodes."
        )


def _stretches(study: Study, rows: pd.DataFrame, y: np.ndarray) -> np.ndarray | None:
    points = to_points(study, rows)
    encoding = Encoding.of(points, [len(v.levels) for v in study.inputs])
    return Log(encoding, points, None, dated=bool(study.column("time"))).lots(y.T)


def _groups(study: Study, rows: pd.DataFrame) -> np.ndarray:
    """Lots, where there are enough for every part to have one; else sets of identical inputs."""
    runs = codes(*to_points(study, rows).T)
    if (count := len(np.unique(runs))) < 8:
        raise UserError(f"A three-way split needs 8 distinct runs, and there are {count}. Add batches.")
    if (lot := study.column("lot")) is None or rows[lot].nunique() < 5:
        return runs
    return codes(rows[lot].to_numpy(), np.where(rows[lot].isna(), runs, -1))
