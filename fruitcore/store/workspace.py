"""The folder that holds a plant's studies, and the only way into its database.

DuckDB admits one process at a time, so every use is a short connection taken under a lock that threads and
processes share.
"""

import os
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import duckdb
import filelock
import platformdirs

from fruitcore.errors import UserError, quoted
from fruitcore.store.engine import Database as Database
from fruitcore.store.engine import connect

FORMAT = 1
"""The newest format. schema/N/ holds the SQL that takes a workspace from format N - 1 to N."""

_SCHEMA = Path(__file__).parent / "schema"
_WAIT_SECONDS = 600


class NewerFormat(UserError):
    """This version must leave the workspace as it is."""


@dataclass
class _Gate:
    """What the threads of one process share about one folder."""

    processes: filelock.BaseFileLock
    threads: threading.RLock = field(default_factory=threading.RLock)
    db: Database | None = None
    writing: bool = False


_gates: dict[Path, _Gate] = {}


@dataclass(frozen=True, init=False)
class Workspace:
    path: Path
    user: str = field(compare=False)
    """Who signs the log."""

    def __init__(self, path: Path | str | None = None, user: str = "") -> None:
        folder = path or os.environ.get("FRUITCORE_WORKSPACE") or platformdirs.user_data_dir("fruitcore", False)
        object.__setattr__(self, "path", Path(folder).expanduser().resolve())
        object.__setattr__(self, "user", user)

    @property
    def file(self) -> Path:
        return self.path / "workspace.duckdb"

    @property
    def size(self) -> int:
        """The bytes of the database and of the files that were imported."""
        return sum(file.stat().st_size for pattern in ("*.duckdb", "*/*.zst") for file in self.path.glob(pattern))

    @property
    def stamp(self) -> str:
        """Changes with every write by any process, and costs no connection."""
        try:
            return (self.path / "stamp").read_text(encoding="ascii")
        except OSError:
            return ""

    def restamp(self) -> None:
        """Called under the lock, before a write as well as after, so that no crash leaves a change unannounced."""
        (self.path / "stamp").write_text(uuid.uuid4().hex, encoding="ascii")

    @contextmanager
    def locked(self) -> Iterator[_Gate]:
        """Keeps every other thread and process out."""
        gate = _gates.setdefault(self.path, _Gate(filelock.FileLock(self.path / "lock", thread_local=False)))
        with gate.threads:
            try:
                self.path.mkdir(parents=True, exist_ok=True, mode=0o700)
                gate.processes.acquire(timeout=_WAIT_SECONDS, poll_interval=0.01)
            except filelock.Timeout:
                raise UserError(f"Another program holds the workspace {quoted(self.path)}. Close it.") from None
            except OSError as error:
                raise UserError(
                    f"{quoted(self.path)} cannot hold a workspace: {error.strerror}. Choose a folder you can write to."
                ) from None
            try:
                yield gate
            finally:
                gate.processes.release()

    @contextmanager
    def read(self) -> Iterator[Database]:
        """A connection. Inside another `read` or `write`, the same one."""
        with self.locked() as gate:
            if gate.db is not None:
                yield gate.db
                return
            with self._connect() as gate.db:
                try:
                    yield gate.db
                finally:
                    gate.db = None

    @contextmanager
    def write(self) -> Iterator[Database]:
        """One transaction: all of it is kept, or none. Inside another `write`, part of that one."""
        with self.locked() as gate, self.read() as db:
            if gate.writing:
                yield db
                return
            self.restamp()
            gate.writing = True
            try:
                with _transaction(db):
                    yield db
            finally:
                gate.writing = False
                self.restamp()

    @contextmanager
    def _connect(self) -> Iterator[Database]:
        if not self.file.exists():
            # Built under another name, so that a crash never leaves half a database.
            draft = self.path / f"{uuid.uuid4().hex}.draft"
            with connect(draft) as db:
                _upgrade(db, 0)
            draft.replace(self.file)
        with connect(self.file) as db:
            try:
                _upgrade(db, format_of(db, self.path))
            except UserError:
                # Not even its write-ahead log is folded into a file that this version must leave alone.
                db.execute("PRAGMA disable_checkpoint_on_shutdown")
                raise
            yield db


def format_of(db: Database, place: object) -> int:
    """The database's format, unless it is one that this version must leave alone."""
    try:
        [(version,)] = db.execute("SELECT version FROM format").fetchall()
    except (duckdb.Error, ValueError):
        raise UserError(f"{quoted(place)} is not a Fruitcore workspace. Choose another.") from None
    if version > FORMAT:
        raise NewerFormat(
            f"{quoted(place)} was written by a newer Fruitcore (format {version}; this one reads up to {FORMAT}). "
            "Nothing was changed. Upgrade Fruitcore to open it."
        )
    return int(version)


@contextmanager
def _transaction(db: Database) -> Iterator[None]:
    db.begin()
    try:
        yield
    except BaseException:
        db.rollback()
        raise
    db.commit()


def _upgrade(db: Database, version: int) -> None:
    if version < FORMAT:
        with _transaction(db):
            db.execute(_steps_from(version))
            db.execute(f"DELETE FROM format; INSERT INTO format VALUES ({FORMAT})")


@cache
def _steps_from(version: int) -> str:
    files = [file for step in range(version + 1, FORMAT + 1) for file in sorted((_SCHEMA / str(step)).glob("*.sql"))]
    return ";\n".join(file.read_text(encoding="utf-8") for file in files)
