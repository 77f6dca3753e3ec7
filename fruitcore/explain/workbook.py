"""A trained network as an Excel workbook that computes its predictions with live formulas."""

import io
from dataclasses import dataclass
from typing import Any

import numpy as np

from fruitcore.explain.formula import Formula
from fruitcore.models.network.activations import ACTIVATIONS
from fruitcore.study.digits import decimals
from fruitcore.study.points import to_rows

_ROWS = 100
_EXAMPLES = 10
_FIRST = 4
"""The first row of data on Predict and on Steps, from 0."""
_LEVEL, _ORIGIN, _FACTOR, _LOW, _HIGH, _NODES = range(1, 7)
"""Rows of Weights, which has a column for each input node from the second."""


def network_workbook(formula: Formula, note: str) -> bytes:
    """Predict takes inputs and shows results; Steps has each layer's values; Weights has what was trained."""
    import xlsxwriter

    file = io.BytesIO()
    options = {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False}
    with xlsxwriter.Workbook(file, options) as book:
        sheets = _Sheets(formula, book, *map(book.add_worksheet, ("Predict", "Steps", "Weights")))
        sheets.write_weights()
        sheets.write_headers(note)
        sheets.write_rows()
    return file.getvalue()


def _cell(row: int, column: int, fixed: bool = False) -> str:
    from xlsxwriter.utility import xl_rowcol_to_cell

    return xl_rowcol_to_cell(row, column, fixed, fixed)


def _span(row: int, first: int, count: int, fixed: bool = False) -> str:
    return f"{_cell(row, first, fixed)}:{_cell(row, first + count - 1, fixed)}"


def _weight(row: int, column: int) -> str:
    return f"Weights!{_cell(row, column + 1, True)}"


@dataclass
class _Sheets:
    """Users' text is only ever a cell's content. Formulas refer to such cells and never spell it out."""

    formula: Formula
    book: Any
    predict: Any
    steps: Any
    weights: Any

    def __post_init__(self) -> None:
        self.inputs, self.owners = self.formula.study.inputs, self.formula.owners
        self.nodes = [f"Node {j + 1}" for j in range(len(self.formula.network.weights.hidden))]
        self.outputs = [v.title for v in self.formula.responses]
        self.output_row = _NODES + len(self.nodes) + 2
        self.header = self.book.add_format({"bold": True, "text_wrap": True, "valign": "top", "bottom": 1})

    def write_weights(self) -> None:
        formula, network = self.formula, self.formula.network
        numeric = [not self.inputs[owner].category for owner in self.owners]
        low, high = (np.where(numeric, end(formula.points, axis=0)[self.owners], None) for end in (np.min, np.max))
        rows: list[list[Any]] = [
            ["Input", *formula.input_names, "Bias"],
            ["Level", *(level for v in self.inputs for level in (v.levels if v.category else [None]))],
            ["Origin", *network.inputs.origin],
            ["Factor", *network.inputs.factor],
            ["Lowest in training", *low],
            ["Highest in training", *high],
            *([name, *row] for name, row in zip(self.nodes, network.weights.hidden, strict=True)),
            [],
            ["Output", *self.nodes, "Bias", "Origin", "Factor"],
        ]
        outputs = np.column_stack([network.weights.output, network.outputs.origin, network.outputs.factor])
        rows += [[name, *row] for name, row in zip(self.outputs, outputs, strict=True)]
        for i, row in enumerate(rows):
            for j, value in enumerate(row):
                write = self.weights.write_string if isinstance(value, str) else self.weights.write
                write(i, j, value, self.header if i in (0, self.output_row - 1) else None)
        self.weights.set_column(0, max(map(len, rows)), 18)

    def write_headers(self, note: str) -> None:
        title = f"{self.formula.study.title}: a {self.formula.shape} network"
        self.predict.write_string(0, 0, title, self.book.add_format({"bold": True, "font_size": 14}))
        self.predict.write_string(1, 0, note)
        self.predict.write_string(2, 0, "Type or paste into the shaded cells; the first rows are examples.")
        self.steps.write_string(0, 0, "Scaled = (value − origin) × factor + base. Each row serves that row of Predict.")
        scaled = [f"Scaled {name}" for name in self.formula.input_names]
        sums = [f"Sum into {name}" for name in self.nodes]
        headers = {
            self.predict: [*(v.title for v in self.inputs), *self.outputs, "Within the training ranges"],
            self.steps: ["Complete", *scaled, *sums, *self.nodes, *(f"Sum into {name}" for name in self.outputs)],
        }
        for sheet, names in headers.items():
            for j, name in enumerate(names):
                sheet.write_string(_FIRST - 1, j, name, self.header)
            sheet.set_column(0, len(names), 16)
            sheet.set_row(_FIRST - 1, 46)
            sheet.freeze_panes(_FIRST, 0)
        for i, variable in enumerate(self.inputs):
            if variable.category:
                levels = _span(_LEVEL, 1 + int(np.argmax(self.owners == i)), len(variable.levels), True)
                choice = {"validate": "list", "source": f"=Weights!{levels}"}
                self.predict.data_validation(_FIRST, i, _FIRST + _ROWS - 1, i, choice)

    def write_rows(self) -> None:
        some = np.unique(np.linspace(0, len(self.formula.points) - 1, _EXAMPLES).astype(int))
        typed = to_rows(self.formula.study, self.formula.points[some]).to_numpy(object)
        predicted = self.formula.predicted[some]
        shaded = self.book.add_format({"bg_color": "#FFF6DD", "border": 4})
        places = [decimals(spread) for spread in self.formula.predicted.std(axis=0)]
        shown = [self.book.add_format({"bold": True, "num_format": f"0.{'0' * n}".rstrip(".")}) for n in places]
        for i in range(_ROWS):
            row, filled = _FIRST + i, i < len(some)
            for j, value in enumerate(typed[i] if filled else [None] * len(self.inputs)):
                (self.predict.write_string if isinstance(value, str) else self.predict.write)(row, j, value, shaded)
            self.steps.write_formula(row, 0, self._complete(row), None, int(filled))
            for j, step in enumerate(self._steps(row), start=1):
                self.steps.write_formula(row, j, f'=IF({_cell(row, 0)}=1,{step},"")', None, "")
            # The stored results are for viewers that do not calculate.
            stored = [*predicted[i], "yes"] if filled else [""] * (len(shown) + 1)
            for k, (result, form) in enumerate(zip(self._results(row), [*shown, None], strict=True)):
                otherwise = f'IF(COUNTA({_span(row, 0, len(self.inputs))})>0,"Check inputs","")'
                guarded = f"=IF(Steps!{_cell(row, 0)}=1,{result},{otherwise})"
                self.predict.write_formula(row, len(self.inputs) + k, guarded, form, stored[k])

    def _node_input(self, row: int, node: int) -> str:
        typed = f"Predict!{_cell(row, self.owners[node])}"
        if not self.inputs[self.owners[node]].category:
            return typed
        return f"IF(EXACT(LOWER(TRIM({typed})),LOWER({_weight(_LEVEL, node)})),1,0)"

    def _complete(self, row: int) -> str:
        """1 where every number is a number and every category a known level."""
        checks = [
            self._node_input(row, node) if self.inputs[owner].category else f"COUNT(Predict!{_cell(row, owner)})"
            for node, owner in enumerate(self.owners)
        ]
        return f"=IF({'+'.join(checks)}={len(self.inputs)},1,0)"

    def _steps(self, row: int) -> list[str]:
        width, size, base = len(self.owners), len(self.nodes), self.formula.network.inputs.base
        activation = ACTIVATIONS[self.formula.network.weights.activation].formula

        def layer(first: int, count: int, weights: range) -> list[str]:
            return [
                f"SUMPRODUCT({_span(row, first, count)},Weights!{_span(i, 1, count, True)})+{_weight(i, count)}"
                for i in weights
            ]

        return [
            *(
                f"({self._node_input(row, i)}-{_weight(_ORIGIN, i)})*{_weight(_FACTOR, i)}+({base})"
                for i in range(width)
            ),
            *layer(1, width, range(_NODES, _NODES + size)),
            *(activation.format(z=_cell(row, 1 + width + j)) for j in range(size)),
            *layer(1 + width + size, size, range(self.output_row, self.output_row + len(self.outputs))),
        ]

    def _results(self, row: int) -> list[str]:
        size, base = len(self.nodes), self.formula.network.outputs.base
        activation = ACTIVATIONS[self.formula.network.weights.output_activation].formula
        results = []
        for k in range(len(self.outputs)):
            value = activation.format(z=f"Steps!{_cell(row, 1 + len(self.owners) + 2 * size + k)}")
            origin, factor = (_weight(self.output_row + k, size + offset) for offset in (1, 2))
            result = f"({value}-({base}))/{factor}+{origin}"
            for hold, bound in zip(("MAX", "MIN"), self.formula.bounds[k], strict=True):
                result = f"{hold}({bound},{result})" if np.isfinite(bound) else result
            results.append(result)
        inside = [
            f"{_cell(row, owner)}{sign}{_weight(end, node)}"
            for node, owner in enumerate(self.owners)
            if not self.inputs[owner].category
            for sign, end in ((">=", _LOW), ("<=", _HIGH))
        ]
        return [*results, f'IF(AND({",".join(inside) or "TRUE"}),"yes","NO: a guess")']
