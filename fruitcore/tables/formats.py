"""The number formats that change what a workbook's cell means: it shows 40% or 007, and holds 0.4 or 7.

The workbook reader gives values without formats, so such cells are turned into their text before it sees them.
"""

import io
import re
import zipfile
from collections.abc import Callable
from functools import partial
from xml.etree import ElementTree

_XLSX_CELL = re.compile(
    rb'<c ([^>]*?)\bs="(\d+)"([^>/]*)>(?:<f[^>]*/>|<f[^>]*>[^<]*</f>)?<v>(-?[\d.]+(?:[eE][+-]?\d+)?)</v>'
)
# An ODS cell holds its text as shown, after its value and any comment, so no style need be looked up.
_ODS_CELL = re.compile(
    rb'<table:table-cell (?:[^>]*office:value-type="percentage"[^>]*>|[^>]*office:value-type="float"[^>]*(?<!/)>'
    rb"(?=\s*(?:<office:annotation(?:(?!</office:annotation>).)*</office:annotation>\s*)?<text:p>(0\d+)<))",
    re.DOTALL,
)
_ODS_TELLING = re.compile(rb'"percentage"|<text:p>0\d+<')
_BUILT_IN = {"9": "0%", "10": "0.00%"}


def as_shown(data: bytes, archive: zipfile.ZipFile) -> bytes:
    """The workbook again, or `data` itself if it has no such cell."""
    names = archive.namelist()
    rewrites: dict[str, Callable[[bytes], bytes]] = {}
    if "content.xml" in names and _ODS_TELLING.search(archive.read("content.xml")):
        rewrites["content.xml"] = partial(_ODS_CELL.sub, _ods_cell)
    elif "xl/styles.xml" in names and (formats := _formats(archive.read("xl/styles.xml"))):
        rewrite = partial(_XLSX_CELL.sub, partial(_xlsx_cell, formats))
        rewrites = {name: rewrite for name in names if name.startswith("xl/worksheets/")}
    if not rewrites:
        return data
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as copy:
        for name in dict.fromkeys(names):
            copy.writestr(name, rewrites.get(name, bytes)(archive.read(name)))
    return file.getvalue()


def _formats(styles: bytes) -> dict[int, str]:
    """By style number, the formats that are percentages or pad with zeros."""
    root = ElementTree.fromstring(styles)
    codes = _BUILT_IN | {f.get("numFmtId", ""): f.get("formatCode", "") for f in root.iterfind("{*}numFmts/{*}numFmt")}
    used = (codes.get(style.get("numFmtId", ""), "") for style in root.iterfind("{*}cellXfs/{*}xf"))
    return _telling(dict(enumerate(used)))


def _telling(codes: dict[int, str]) -> dict[int, str]:
    # A percent sign in quotes is only a label, and scales nothing.
    bare = {number: re.sub(r'"[^"]*"|\\.', "", code) for number, code in codes.items()}
    return {number: code for number, code in bare.items() if "%" in code or re.fullmatch("00+", code)}


def shown_in_xls(data: bytes, sheet_name: str) -> dict[tuple[int, int], str]:
    """An XLS file cannot be rewritten, so this gives such cells' text by row and column."""
    import xlrd

    book = xlrd.open_workbook(file_contents=data, formatting_info=True, on_demand=True, logfile=io.StringIO())
    formats = _telling({i: book.format_map[xf.format_key].format_str or "" for i, xf in enumerate(book.xf_list)})
    rows = book.sheet_by_name(sheet_name).get_rows() if formats else ()
    return {
        (y, x): text.decode()
        for y, row in enumerate(rows)
        for x, cell in enumerate(row)
        if cell.ctype == xlrd.XL_CELL_NUMBER and (text := _shown(formats.get(cell.xf_index), b"%.15g" % cell.value))
    }


def _shown(code: str | None, value: bytes) -> bytes | None:
    if code and "%" in code:
        return _percent(value)
    whole = value.removesuffix(b".0")
    return whole.zfill(len(code)) if code and whole.isdigit() else None


def _percent(value: bytes) -> bytes:
    # A fourth decimal keeps 12.345 from being taken for thousands.
    return re.sub(rb"(\.\d{3})$", rb"\g<1>0", b"%.12g" % (100 * float(value))) + b"%"


def _xlsx_cell(formats: dict[int, str], cell: re.Match[bytes]) -> bytes:
    text, attributes = _shown(formats.get(int(cell[2])), cell[4]), (cell[1] + cell[3]).replace(b't="n"', b"")
    return cell[0] if text is None or b't="' in attributes else b'<c %b t="str"><v>%b</v>' % (attributes, text)


def _ods_cell(cell: re.Match[bytes]) -> bytes:
    value = re.search(rb'office:value="([^"]+)"', cell[0])
    if not value or not (text := _shown("0" * len(cell[1]) if cell[1] else "%", value[1])):
        return cell[0]
    retyped = re.sub(rb'(value-type=)"\w+"', rb'\1"string"', cell[0])
    return retyped.replace(value[0], b'office:string-value="%b"' % text)
