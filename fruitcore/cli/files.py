"""The FILE argument of the commands that read a table."""

import argparse
from pathlib import Path

import pandas as pd

from fruitcore.cli.common import note
from fruitcore.study.study import Study
from fruitcore.tables.conform import rows_for
from fruitcore.tables.read import read_file
from fruitcore.tables.reading import Reading
from fruitcore.tables.table import Table


def add_file_arguments(parser: argparse.ArgumentParser) -> None:
    """FILE, and the options that answer what a file leaves open. `table_from` reads them."""
    parser.add_argument("file", type=Path, metavar="FILE", help="CSV, TSV, XLSX, XLS or ODS")
    parser.add_argument("--sheet", metavar="NAME", help="default: the first that holds a table")
    parser.add_argument("--table", type=int, metavar="N", help="which of several tables on the sheet")
    parser.add_argument("--date-order", choices=("dmy", "mdy"), help="how to read 03/04/2026")
    parser.add_argument("--decimal", choices=(".", ","), metavar="MARK", help="how to read 1,234: . or ,")
    parser.add_argument("--encoding", metavar="NAME", help="such as cp1252, cp1256 or gb18030")


def table_from(args: argparse.Namespace) -> Table:
    return read_file(args.file, Reading(args.sheet, args.table, args.encoding, args.decimal, args.date_order))


def rows_from(args: argparse.Namespace, study: Study) -> pd.DataFrame:
    """The file's rows in the study's columns and units."""
    read = rows_for(table_from(args), study)
    note(*read.notices)
    return read.rows
