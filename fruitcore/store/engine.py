"""Connections to a DuckDB file, which can reach nothing outside its folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

import duckdb

from fruitcore.errors import UserError, quoted

Database = duckdb.DuckDBPyConnection

_CONFIG: dict[str, str | bool | int | float | list[str]] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "storage_compatibility_version": "v1.4.0",
}


@contextmanager
def connect(file: Path) -> Iterator[Database]:
    """Creates the file if there is none. Once the block ends it is at rest, for another process to open.

    The caller keeps other threads from using the same folder meanwhile.
    """
    try:
        engine = _engine(file.parent)
        engine.execute(f"ATTACH {_literal(file)} AS workspace; RESET threads; PRAGMA enable_checkpoint_on_shutdown")
    except duckdb.Error as error:
        _engine.cache_clear()
        raise UserError(
            f"{quoted(file)} cannot be opened. Close any program that has it open; if a newer Fruitcore wrote it, "
            f"upgrade; if it is damaged, restore a backup. ({str(error).splitlines()[0]})"
        ) from None
    try:
        with engine.cursor() as db:
            # The progress bar would write to standard output, which carries a command's results.
            yield db.execute("USE workspace; SET enable_progress_bar = false")
    finally:
        _release(engine)


@lru_cache(maxsize=4)
def _engine(folder: Path) -> Database:
    """Starting DuckDB takes ten times as long as attaching a file, so it stays running with nothing attached."""
    engine = duckdb.connect(":memory:", config=_CONFIG | {"temp_directory": str(folder / "spill.tmp")})
    return engine.execute(
        f"SET allowed_directories = [{_literal(folder)}]; "
        "SET enable_external_access = false; SET enable_progress_bar = false"
    )


def _release(engine: Database) -> None:
    try:
        # An idle engine has no threads of its own, which a forked process would lack.
        engine.execute("DETACH workspace; SET threads = 1")
    except BaseException as error:
        _engine.cache_clear()
        engine.close()
        # Whatever was committed is in the write-ahead log, even if a full disk keeps it from the file for now.
        if not isinstance(error, duckdb.Error):
            raise


def _literal(path: Path) -> str:
    return "'{}'".format(str(path).replace("'", "''"))
