"""A table as found in a file. Its cells stay text until a column is asked for as numbers, dates or labels."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fruitcore.study.variable import folded
from fruitcore.tables.cells import Kind
from fruitcore.tables.dates import date_orders, looks_like_date, read_dates
from fruitcore.tables.export import ESCAPED
from fruitcore.tables.grid import NO_TEXT, Cells, matches
from fruitcore.tables.notation import NO_VALUE, is_letters, read_notation
from fruitcore.tables.numbers import decimal_marks, read_numbers
from fruitcore.tables.parsed import Column, Parsed, text_series
from fruitcore.tables.reading import Reading
from fruitcore.tables.units import is_unit

_SAMPLE = 300


@dataclass(frozen=True, eq=False)
class Table:
    columns: tuple[Column, ...]
    lines: np.ndarray
    """Each row's number in the file, as a spreadsheet shows it."""
    filename: str
    data: bytes = field(repr=False)
    reading: Reading = field(default_factory=Reading)
    """With the sheet and the encoding that were used."""
    separator: str | None = None
    notices: tuple[str, ...] = ()
    problems: pd.Series = field(default_factory=lambda: pd.Series([], dtype="str"))
    """What is wrong with a row as a whole, by position."""
    _parsed: dict[tuple[str, Kind], Parsed] = field(default_factory=dict, repr=False, init=False)

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, name: str) -> Column:
        return next(column for column in self.columns if column.name == name)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(self.data).hexdigest()

    @property
    def digest(self) -> str:
        """The same for the same table of the same file."""
        return f"{self.sha256} {self.reading.sheet} {self.reading.table}"

    @cached_property
    def kinds(self) -> dict[str, Kind]:
        """What most of each column's cells are."""
        return {column.name: _kind(column) for column in self.columns}

    def parse(self, name: str, kind: Kind) -> Parsed:
        """May raise a Question."""
        if (name, kind) not in self._parsed:
            column = self[name]
            if kind == "number":
                self._parsed[name, kind] = read_numbers(column, self._decimal_marks)
            else:
                self._parsed[name, kind] = read_dates(column, self._date_orders) if kind == "time" else _texts(column)
        return self._parsed[name, kind]

    def unit_of(self, name: str) -> str:
        """A numeric column's unit, which may be typed in its cells instead of its header."""
        column = self[name]
        bare = not _sample(column.cells, _SAMPLE).matches(r"[^\d.,+\-]").any()
        return column.unit if bare or column.unit else self.parse(name, "number").unit

    def as_typed(self, positions: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame({column.name: text_series(column.cells.text.take(positions)) for column in self.columns})

    def _of_kind(self, kind: Kind) -> list[Cells]:
        return [
            c.cells for c in self.columns if self.kinds[c.name] == kind and not (kind == "number" and holds_codes(c))
        ]

    def _decimal_marks(self) -> set[str]:
        return {self.reading.decimal} if self.reading.decimal else self._marks_shown

    @cached_property
    def _marks_shown(self) -> set[str]:
        shown = set().union(*(decimal_marks(_sample(cells, 5000)) for cells in self._of_kind("number")))
        if (
            not shown
            and self.separator == ","
            and not any(cells.matches(r"\d,\d").any() for cells in self._of_kind("number"))
        ):
            # Where commas part the cells and no number holds one, the point is the decimal mark.
            return {"."}
        return shown

    def _date_orders(self) -> set[str]:
        if self.reading.date_order:
            return {self.reading.date_order}
        return set().union(*map(date_orders, self._of_kind("time")))


def _sample(cells: Cells, count: int) -> Cells:
    if not cells.text.null_count:
        return cells.take(np.arange(0, len(cells.text), len(cells.text) // count + 1))
    filled = np.flatnonzero(cells.filled)
    return cells.take(filled[:: len(filled) // count + 1])


def kind_of_cells(cells: Cells) -> Kind:
    some = _sample(cells, _SAMPLE)
    if some.matches(r"^-?\d+([.,]\d+)?$").all():
        return "number"
    sample = [(cell, read_notation(cell)) for cell in some.text.to_pylist()]
    sample = [(cell, noted) for cell, noted in sample if noted.form != "missing"]
    tails = {noted.extra for _, noted in sample if noted.form == "number"}
    numbers = sum(
        noted.form != "other"
        and (
            noted.form != "number"
            or not noted.extra
            or is_unit(noted.extra)
            or is_letters(noted.extra)
            or len(tails) == 1
        )
        for _, noted in sample
    )
    dates = sum(
        looks_like_date(cell)
        for cell, noted in sample
        if noted.form == "other" or (len(cell) > 7 and not re.fullmatch(r"[-+]?\d*[.,]?\d*", cell))
    )
    if dates and dates >= len(sample) / 2:
        return "time"
    return "number" if numbers >= len(sample) / 2 else "text"


def _kind(column: Column) -> Kind:
    clock = re.search(r"^time$|\b(start|end|finish|clock)", words(column.name)) and not column.unit
    if clock and column.cells.filled.any() and _sample(column.cells, _SAMPLE).matches(r"^\d\d?:\d\d").all():
        return "text"
    return "time" if _holds_day_numbers(column) else kind_of_cells(column.cells)


def _holds_day_numbers(column: Column) -> bool:
    """Dates that a spreadsheet shows as 46083, or a plant system as 20260302, under a header that says so."""
    if not re.search(r"\b(date|datum|fecha|made|produced)\b|تاريخ|日期", words(column.name)):
        return False
    sample = _sample(column.cells, _SAMPLE)
    return bool(
        len(sample.text) and sample.matches(r"^([34]\d{4}([.,]\d+)?|5[0-4]\d{3}([.,]\d+)?|(19|20)\d{6})$").all()
    )


def words(header: str) -> str:
    """A header in lower case with its words parted by single spaces, for recognising it."""
    parted = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", unicodedata.normalize("NFKC", header))
    return " ".join(re.findall(r"[^\W_]+|#", parted.casefold()))


def holds_codes(column: Column) -> bool:
    """Whether a column names things, so that 007 and 24.10 must stay as typed."""
    name = words(column.name)
    things = "batch|lot|sample|run|trial|charge|lote|order|serial|دفعة|الدفعة|批次|批号"
    named = re.fullmatch(rf"({things})( ?(no|nr|num|number|name|#))?|(.* )?(id|code)|رقم .*", name)
    return bool(named) or bool(matches(column.cells.text[:_SAMPLE], r"^0\d+$").any() and not column.unit)


def _texts(column: Column) -> Parsed:
    text = column.cells.text
    missing = matches(text, NO_VALUE)
    text = pc.if_else(missing, NO_TEXT, text) if missing.any() else text
    if column.cells.exact is None and pc.starts_with(text, "'").true_count:
        text = pc.replace_substring_regex(text, ESCAPED, r"\1")
    return Parsed(text_series(text), notices=column.notice(missing, "read as no value"))


def as_levels(values: pd.Series, known: Iterable[str] = ()) -> pd.Series:
    """Spellings that differ only in case or spacing become one: the known one, or else the first met."""
    codes, seen = pd.factorize(values)
    spelling = {_level_key(level): level for level in known}
    levels = [spelling.setdefault(_level_key(level), " ".join(level.split())) for level in seen]
    return text_series(pa.array(levels, pa.string()).take(pa.array(codes, mask=codes < 0))).set_axis(values.index)


def _level_key(level: str) -> str:
    # 2 and 2.0 are one level of a category that is written as numbers.
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", folded(unicodedata.normalize("NFKC", level))).rstrip(".")
