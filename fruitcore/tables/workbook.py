"""A sheet of an XLSX, XLS or ODS workbook as a grid."""

import io
import re
import zipfile
import zlib
from datetime import date, time, timedelta
from typing import Any

import numpy as np
import pyarrow as pa

from fruitcore.errors import UserError
from fruitcore.tables import limits
from fruitcore.tables.formats import as_shown, shown_in_xls
from fruitcore.tables.grid import Cells, Grid, trimmed
from fruitcore.tables.ods_merges import merged_down

_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_DAMAGED = "The file is not a workbook that can be read: it may be damaged or have a password. Save it again as XLSX."
_FAR_CELL = re.compile(rb' r="([A-Z]{2,3})(\d+)"[^>/]*>')


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _OLE))


class Workbook:
    def __init__(self, data: bytes) -> None:
        import python_calamine as calamine

        self._errors = calamine.CalamineError
        self._error_cell = calamine.CellError
        self._ods_merges = None
        self._xls = data if data.startswith(_OLE) else None
        try:
            if data.startswith(_ZIP):
                _check_archive(archive := zipfile.ZipFile(io.BytesIO(data)))
                if "content.xml" in archive.namelist():
                    self._ods_merges = merged_down(archive.read("content.xml"))
                data = as_shown(data, archive)
            self._book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        except (
            calamine.CalamineError,
            zipfile.BadZipFile,
            zlib.error,
            OSError,
            RuntimeError,
            EOFError,
            SyntaxError,
            ValueError,
        ):
            raise UserError(_DAMAGED) from None
        sheets = [s for s in self._book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
        self.sheets = tuple(
            s.name for s in sorted(sheets, key=lambda s: s.visible != calamine.SheetVisibleEnum.Visible)
        )

    def grid(self, name: str) -> Grid:
        try:
            sheet = self._book.get_sheet_by_name(name, load_merged_cells=self._ods_merges is None)
        except self._errors:
            raise UserError(_DAMAGED) from None
        limits.check_shape(sheet.height, sheet.width)
        top, left = sheet.start or (0, 0)
        rows = sheet.to_python(preserve_errors=True)
        for (y, x), text in self._shown(name).items():
            rows[y - top][x - left] = text
        ranges = sheet.merged_cell_ranges if self._ods_merges is None else self._ods_merges.get(name, [])
        merged = tuple((y0 + 1, x0, y1 + 1, x1) for (y0, x0), (y1, x1) in ranges)
        columns = tuple(self._cells(column) for column in zip(*rows, strict=True))
        return Grid(columns, np.arange(len(rows)) + top + 1, left, merged=merged)

    def _shown(self, name: str) -> dict[tuple[int, int], str]:
        try:
            return shown_in_xls(self._xls, name) if self._xls else {}
        except Exception:  # xlrd lets errors of any kind through from a file that it cannot follow
            raise UserError(_DAMAGED) from None

    def _cells(self, column: tuple[Any, ...]) -> Cells:
        text = [cell.value if isinstance(cell, self._error_cell) else _cell_text(cell) or None for cell in column]
        return Cells(trimmed(pa.array(text, pa.string())), np.array([type(cell) is float for cell in column]))


def _cell_text(cell: object) -> str:
    if isinstance(cell, float):
        # Fifteen digits, as the spreadsheet shows it: 0.1 + 0.2 is 0.3 there.
        return f"{cell:.15g}"
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, time):
        return f"{cell:%H:%M:%S}"
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(round(cell.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(cell).removesuffix(" 00:00:00") if isinstance(cell, date) else str(cell)


def _check_archive(archive: zipfile.ZipFile) -> None:
    """The reader lays out every cell of the used range, so one far-off cell can cost gigabytes."""
    limits.check_unpacked_size(sum(entry.file_size for entry in archive.infolist()))
    for name in archive.namelist():
        if "worksheets/" in name and name.endswith(".xml"):
            sheet = archive.read(name)
            letters = {found[1] for found in _FAR_CELL.finditer(sheet)}
            last_row = re.match(rb'<row [^>]*?r="(\d+)', sheet[sheet.rfind(b"<row ", 0, sheet.rfind(b"</c>")) :][:200])
            width = max((sum((c - 64) * 26**i for i, c in enumerate(word[::-1])) for word in letters), default=1)
            limits.check_shape(int(last_row[1]) if last_row else 1, width)
