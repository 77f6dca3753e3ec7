"""Which of a file's columns is which of a study's variables."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache

from fruitcore.errors import UserError, quoted
from fruitcore.study.study import Study
from fruitcore.study.variable import Variable
from fruitcore.tables.cells import kind_of, recorded
from fruitcore.tables.parsed import Column
from fruitcore.tables.table import Table, holds_codes
from fruitcore.tables.units import conversion, split_header

Chosen = Mapping[str, str | None]
"""The user's own word on some headers: the variable that each one is, or None to leave it out."""

SOURCE_HEADERS = ("source", "data_source")
"""Where Fruitcore's exports say whether a row was measured or simulated."""

WHY_REJECTED = "Why rejected"
ACCEPT = ("accept from", "accept to")
"""A confirmation sheet has these after each limited response's name. They guide its reader, and are no data."""

_SOURCES = r"^(measured|simulated|published)$"


@dataclass(frozen=True)
class Matching:
    headers: dict[str, str]
    """By variable, its header in the file."""
    extra: dict[str, str]
    """Headers that are no variable, each with the name that its cells are kept under."""
    doubtful: tuple[str, ...]
    """New headers that could be one of the variables that the file seems to lack."""
    lacking: tuple[str, ...]
    source: str | None


@lru_cache(maxsize=8192)
def _key(text: str) -> str:
    plain = "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))
    return re.sub(r"[\s_.,:\-()\[\]'\"‘’“”]+", "", plain) or plain


def _labels(variable: Variable) -> set[str]:
    return {_key(variable.caption), *(_key(split_header(name)[0]) for name in (variable.name, *variable.aliases))}


_RULES: tuple[Callable[[Column, Variable], object], ...] = (
    lambda column, v: column.name == v.name,
    lambda column, v: column.name in v.aliases,
    lambda column, v: _key(column.name) in map(_key, (v.name, v.title, *v.aliases)),
    lambda column, v: _key(column.label) in _labels(v) and conversion(column.unit, v.unit) == (1, 0),
    lambda column, v: _key(column.label) in _labels(v),
    lambda column, v: column.short_name and _key(split_header(column.short_name)[0]) in _labels(v),
)


def _pair_up(columns: list[Column], variables: list[Variable]) -> dict[str, str]:
    """From the strictest rule to the loosest. A pair counts only where neither side has a rival."""
    headers: dict[str, str] = {}
    for rule in _RULES:
        free = [column for column in columns if column.name not in headers.values()]
        pairs = [
            (v.name, column.name) for v in variables if v.name not in headers for column in free if rule(column, v)
        ]
        names, found = [name for name, _ in pairs], [header for _, header in pairs]
        headers |= {name: header for name, header in pairs if names.count(name) == found.count(header) == 1}
    return headers


def find_column(table: Table, text: str) -> Column:
    """The column that a user means by its header, with or without its unit."""
    wanted = Variable(name=text or " ", role="response")
    if header := _pair_up(list(table.columns), [wanted]).get(text):
        return table[header]
    raise UserError(f"{quoted(text)} is not a column of {quoted(table.filename)}. Use one of {quoted(table.names)}.")


def match(table: Table, study: Study, chosen: Chosen | None = None) -> Matching:
    chosen = chosen or {}
    headers = {name: header for header, name in chosen.items() if name}
    if len(headers) < sum(map(bool, chosen.values())):
        raise UserError("Two columns are matched to the same variable. Match one, and leave the other out.")
    left_out = [header for header in table.names if header in study.ignored or header in chosen]
    headers |= _pair_up(
        [column for column in table.columns if column.name not in left_out],
        [v for v in study.variables if v.name not in headers],
    )
    rest = [column for column in table.columns if column.name not in headers.values()]
    source = next((c.name for c in rest if c.name in SOURCE_HEADERS and c.cells.matches(_SOURCES).any()), None)
    known = _pair_up(rest, [Variable(name=name, role="response") for name in study.ignored])
    kept_as = {header: name for name, header in known.items() if _key(header) == _key(name)}
    taken = {v.name for v in study.variables}
    extra = {
        c.name: kept_as.get(c.name, c.name + " (other)" * (c.name in taken))
        for c in rest
        if c.name not in (source, WHY_REJECTED) and not c.name.endswith(ACCEPT)
    }
    lacking = [v for v in recorded(study) if v.name not in headers]
    new = [header for header in extra if header not in kept_as and header not in chosen]
    doubtful = tuple(header for header in new if any(_could_be(table, header, v) for v in lacking))
    stored = {v.name for v in recorded(study)}
    return Matching(
        {n: h for n, h in headers.items() if n in stored}, extra, doubtful, tuple(v.name for v in lacking), source
    )


def _could_be(table: Table, header: str, variable: Variable) -> bool:
    column = table[header]
    if not column.cells.filled.any():
        return False
    if variable.role in ("id", "lot", "block"):
        return holds_codes(column) or (table.kinds[header] == "text" and bool(column.cells.filled.all()))
    return table.kinds[header] == kind_of(variable) or (variable.category and table.kinds[header] == "number")


def remembering(study: Study, matching: Matching, chosen: Chosen) -> Study:
    """The study, knowing the headers that the user matched and those that it leaves out."""
    for header, name in chosen.items():
        for variable in study.variables:
            others = tuple(alias for alias in variable.aliases if alias != header)
            aliases = (*others, header) if variable.name == name != header else others
            if aliases != variable.aliases:
                study = study.with_variable(variable.name, aliases=aliases)
    ignored = [name for name in study.ignored if not chosen.get(name)]
    return study.but(ignored=list(dict.fromkeys([*ignored, *matching.extra.values()])))
