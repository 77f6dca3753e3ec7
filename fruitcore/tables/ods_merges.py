"""The cells of an ODS file that are merged over several rows, which the workbook reader cannot tell."""

import io
import re
from xml.etree import ElementTree

Corner = tuple[int, int]

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_SPANS_ROWS = re.compile(rb'number-rows-spanned="(?!1")')


def merged_down(content: bytes) -> dict[str, list[tuple[Corner, Corner]]]:
    """By sheet, the first and last (row, column) of each, counted from zero."""
    sheets: dict[str, list[tuple[Corner, Corner]]] = {}
    if not _SPANS_ROWS.search(content):
        return sheets
    ranges, y = list[tuple[Corner, Corner]](), 0
    for _, element in ElementTree.iterparse(io.BytesIO(content)):
        if element.tag == f"{_TABLE}table-row":
            x = 0
            for cell in element:
                if (rows := _count(cell, "rows-spanned")) > 1:
                    ranges.append(((y, x), (y + rows - 1, x + _count(cell, "columns-spanned") - 1)))
                x += _count(cell, "columns-repeated")
            y += _count(element, "rows-repeated")
            element.clear()
        elif element.tag == f"{_TABLE}table":
            sheets[element.get(f"{_TABLE}name", "")] = ranges
            ranges, y = [], 0
    return sheets


def _count(element: ElementTree.Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))
