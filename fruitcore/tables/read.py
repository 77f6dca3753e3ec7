"""From a file's bytes to its table."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from fruitcore.errors import UserError, quoted
from fruitcore.tables import limits
from fruitcore.tables.blocks import choose_table
from fruitcore.tables.body import filled_down, find_body, has_even_blocks, is_written_once
from fruitcore.tables.cells import as_text
from fruitcore.tables.delimited import as_utf8, count_lines, read_delimited
from fruitcore.tables.export import to_csv
from fruitcore.tables.grid import Cells, Grid, column_letter, rows_named, trimmed
from fruitcore.tables.layout import Layout
from fruitcore.tables.parsed import Column
from fruitcore.tables.reading import ENCODINGS, Question, Reading
from fruitcore.tables.table import Table, holds_codes, kind_of_cells, words
from fruitcore.tables.units import split_header
from fruitcore.tables.workbook import Workbook, is_workbook

_OTHER_FILES = {
    "a PDF": (b"%PDF",),
    "a picture": (
        b"\xff\xd8\xff",
        b"\x89PNG",
        b"GIF8",
        b"RIFF",
        b"II*\0",
        b"MM\0*",
        b"\0\0\0\x18ftyp",
        b"\0\0\0\x1cftyp",
    ),
    "a web page or XML": (b"<!DOCTYPE", b"<!doctype", b"<html", b"<?xml", b"<table"),
    "a compressed archive": (b"\x1f\x8b", b"7z\xbc\xaf", b"Rar!"),
}
_AS_IS = Reading()


def read_file(path: Path, reading: Reading = _AS_IS) -> Table:
    limits.check_file_size(path.stat().st_size)
    return read_table(path.read_bytes(), path.name, reading)


def read_table(data: bytes, filename: str, reading: Reading = _AS_IS) -> Table:
    """The content decides the format, not the name. May raise a Question."""
    limits.check_file_size(len(data))
    for what, starts in _OTHER_FILES.items():
        if data.startswith(starts):
            raise UserError(
                f"{quoted(filename)} is {what}, not a table. Save the sheet as CSV or XLSX, or paste its cells."
            )
    if is_workbook(data):
        return _from_workbook(data, filename, reading)
    if not data[:1000].strip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n") and not data[1000:].strip():
        raise UserError(f"{quoted(filename)} is empty. Add a row of column names and a row for each batch.")
    limits.check_shape(count_lines(data), 1)
    text, encoding = as_utf8(data, reading.encoding)
    table = _table(read_delimited(text), filename, data, replace(reading, encoding=encoding, sheet=None))
    if encoding.startswith("utf") or reading.encoding:
        return table
    notice = f"Read as {ENCODINGS[encoding]} text. If letters look wrong, choose another encoding."
    return replace(table, notices=(notice, *table.notices))


def sheet_names(data: bytes) -> tuple[str, ...]:
    """Empty for anything but a workbook that opens."""
    try:
        return Workbook(data).sheets if is_workbook(data) else ()
    except UserError:
        return ()


def table_of(frame: pd.DataFrame, filename: str) -> Table:
    """Rows that were typed in or computed, to be checked and stored like a file's."""
    lines, columns = np.arange(len(frame)) + 2, []
    for name, values in frame.items():
        text = as_text(values) if values.dtype.kind in "fM" else values.astype("str")
        cells = Cells(
            trimmed(pa.array(text.mask(text == "").to_numpy(object, na_value=None), pa.string())),
            np.full(len(frame), values.dtype.kind == "f"),
        )
        columns.append(Column(str(name), cells, lines, split_header(str(name))[0]))
    return Table(tuple(columns), lines, filename, to_csv(frame), separator=",")


def _from_workbook(data: bytes, filename: str, reading: Reading) -> Table:
    book = Workbook(data)
    names = book.sheets
    if reading.sheet is not None:
        names = tuple(name for name in names if name.strip().casefold() == reading.sheet.strip().casefold())
        if not names:
            raise UserError(f"There is no sheet named {quoted(reading.sheet)}. Use one of {quoted(book.sheets)}.")
    table = _first_table(book, names, filename, data, reading)
    others = [name for name in book.sheets if name != table.reading.sheet] if reading.sheet is None else []
    notice = [f"Read the sheet {quoted(table.reading.sheet)} only, not {quoted(others)}."] if others else []
    return replace(table, notices=(*notice, *table.notices))


def _first_table(book: Workbook, names: tuple[str, ...], filename: str, data: bytes, reading: Reading) -> Table:
    """Passes over cover sheets: those that are empty or hold no column of numbers."""
    passed: list[Table | UserError] = []
    for name in names:
        grid = book.grid(name)
        try:
            table = _table(grid, filename, data, replace(reading, sheet=name))
        except Question:
            raise
        except UserError as error:
            passed.append(error)
            continue
        if len(table) and len(table.columns) > 1 and "number" in table.kinds.values():
            return table
        passed.insert(0, table)
    best = passed[0] if passed else UserError("The workbook has no sheet of cells. Choose another file.")
    if isinstance(best, UserError):
        raise best
    return best


def _table(sheet: Grid, filename: str, data: bytes, reading: Reading) -> Table:
    grid, layout = choose_table(sheet.without_empty_rows(), reading.table, reading.sheet)
    body, notices = find_body(grid, layout)
    width = len(grid.columns) if grid.widths is None else int(grid.widths[layout.top : layout.body].max())
    columns = _columns(body, layout, width, notices)
    if layout.has_units_row:
        units = ", ".join(f"{quoted(column.name)} in {column.unit}" for column in columns if column.unit)
        notices.append(f"Units from the row below the names: {units}.")
    named = max((x for x, heading in enumerate(layout.headings) if heading.name), default=0)
    if body.widths is not None and (short := (body.widths <= named)).any():
        notices.append(
            f"Fewer cells than the header has names in {rows_named(body.lines[short])}: the last are read as blank."
        )
    problems = _extra_cells(body, width)
    return Table(tuple(columns), body.lines, filename, data, reading, grid.separator, tuple(notices), problems)


def _columns(body: Grid, layout: Layout, width: int, notices: list[str]) -> list[Column]:
    columns = []
    for x, (heading, cells) in enumerate(zip(layout.headings[:width], body.columns, strict=False)):
        name = heading.name or f"Column {column_letter(body.first_column + x)}"
        if not heading.name:
            if not cells.filled.any():
                continue
            notices.append(f"{name} has no name; its cells start in row {body.lines[np.argmax(cells.filled)]}.")
        column = Column(name, cells, body.lines, heading.label or name, heading.unit, heading.short_name)
        if cells.text.null_count and is_written_once(name, cells) and _labels_blocks(column, x, layout):
            notices.append(f"{quoted(name)} is written once for a block of rows; each row below takes the same value.")
            column = replace(column, cells=filled_down(cells))
        columns.append(column)
    return columns


def _labels_blocks(column: Column, x: int, layout: Layout) -> bool:
    """A blank id is no id, and a blank among numbers is a value not measured, unless they lead even blocks."""
    if holds_codes(column):
        return words(column.name).startswith("lot")
    before_results = x < max(layout.numeric, default=0)
    if kind_of_cells(column.cells) == "number":
        return x == 0 and before_results and has_even_blocks(column.cells)
    return before_results or has_even_blocks(column.cells)


def _extra_cells(body: Grid, width: int) -> pd.Series:
    """A cell beyond the last name may have pushed the others out of their columns."""
    problems = pd.Series([], dtype="str")
    for cells in body.columns[width:]:
        found = Column("", cells, body.lines).problems(
            cells.filled,
            f"is an extra cell: the header names {width}. Remove it, or put quotes round the cell that was split.",
        )
        problems = problems.combine_first(found)
    return problems
