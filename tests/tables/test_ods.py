import io

from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import CoveredTableCell, Table, TableCell, TableHeaderRows, TableRow
from odf.text import P

from tests.tables.support import read


def cell(value, shown=None, **attributes):
    kind = {"valuetype": "string"} if isinstance(value, str) else {"valuetype": "float", "value": value}
    made = TableCell(**kind | attributes)
    made.addElement(P(text=shown or str(value)))
    return made


def holding(parent, *children):
    for child in children:
        parent.addElement(child)
    return parent


def row(*cells, **attributes):
    return holding(TableRow(**attributes), *(c if hasattr(c, "qname") else cell(c) for c in cells))


def ods(**sheets):
    book, file = OpenDocumentSpreadsheet(), io.BytesIO()
    holding(book.spreadsheet, *(holding(Table(name=name), *rows) for name, rows in sheets.items()))
    book.write(file)
    return file.getvalue()


def test_percentages_and_padded_ids_are_read_as_shown():
    log = [
        row("batch", "moisture", "mass"),
        row(cell(7, "007"), cell(0.4, "40%", valuetype="percentage"), cell(7.4, "07")),
        row(cell(12.0, "012"), cell(0.12345, "12%", valuetype="percentage"), cell(0.5, "0.50")),
    ]
    assert read(ods(Log=log)) == {"batch": ["007", "012"], "moisture": [40, 12.345], "mass": [7.4, 0.5]}


def test_a_merged_number_belongs_to_each_of_its_rows():
    def margin():
        return TableCell(numbercolumnsrepeated=2)

    log = [
        row(TableCell(), numberrowsrepeated=3),
        holding(TableHeaderRows(), row(margin(), "temp", "speed", "brix")),
        row(margin(), cell(60, numberrowsspanned=3), 1, 21.5),
        row(margin(), CoveredTableCell(), cell(2, numberrowsspanned=2), 22.5),
        row(margin(), CoveredTableCell(numbercolumnsrepeated=2), 23.5),
        row(margin(), TableCell(), 3, 24.5),
    ]
    data = ods(Other=[row("a", "b"), row(1, 2), row(TableCell(), 3)], Log=log)
    assert read(data, sheet="Log") == {
        "temp": [60, 60, 60, None],
        "speed": [1, 2, 2, 3],
        "brix": [21.5, 22.5, 23.5, 24.5],
    }
    assert read(data, sheet="Other") == {"a": [1, None], "b": [2, 3]}
