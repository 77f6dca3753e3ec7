import hashlib
import io
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import duckdb
import numpy as np
import pytest

from fruitcore.errors import UserError
from fruitcore.store.backup import back_up, restore
from fruitcore.store.workspace import FORMAT, Workspace
from fruitcore.workflows.batches import ledger
from fruitcore.workflows.history import original_file, study_log
from fruitcore.workflows.importing import import_table
from fruitcore.workflows.issuing import issued_windows, model_behind
from fruitcore.workflows.photos.sets import open_set
from fruitcore.workflows.studies import open_study
from tests.store import make_fixture
from tests.tables.support import study_from, table

LOG = "batch,temp,brix\nA1,60,11\nA2,62,12\n"


@pytest.fixture
def dryer(workspace):
    return study_from(workspace, LOG, id="batch", setting="temp", response="brix")


def digest(workspace):
    return hashlib.sha256(workspace.file.read_bytes()).hexdigest()


def in_another_process(code):
    start = "from tests.store.test_workspace import *; dryer = open_study(Workspace(), 'dryer'); "
    return subprocess.Popen([sys.executable, "-c", start + code], cwd=Path(__file__).parents[2])


def add(opened, first):
    import_table(opened, table("batch,temp,brix\n" + "".join(f"N{first + i},60,1\n" for i in range(10))))


def test_threads_and_a_process_importing_at_once_lose_and_duplicate_nothing(dryer):
    with in_another_process("[add(dryer, first) for first in (0, 100, 105)]") as other, ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda first: add(dryer, first), range(0, 40, 5)))
    assert other.returncode == 0
    expected = ["A1", "A2", *(f"N{n}" for n in (*range(45), *range(100, 115)))]
    assert sorted(open_study(dryer.workspace, "dryer").rows["batch"]) == sorted(expected)


def test_a_process_that_dies_before_its_commit_leaves_nothing(dryer):
    die = "import os, fruitcore.workflows.importing as i; i.settle = lambda *_: os._exit(9); add(dryer, 0)"
    assert in_another_process(die).wait() == 9
    assert (len(open_study(dryer.workspace, "dryer").rows), len(study_log(dryer))) == (2, 2)


def test_a_newer_workspace_or_backup_is_refused_untouched(dryer, workspace, tmp_path):
    back_up(workspace, tmp_path / "good.zip")
    with workspace.write() as db:
        db.execute("UPDATE format SET version = ?", [FORMAT + 1])
    before = digest(workspace)
    for attempt in (
        lambda: add(dryer, 0),
        lambda: restore(workspace, io.BytesIO((tmp_path / "good.zip").read_bytes()), ""),
    ):
        with pytest.raises(UserError, match="newer Fruitcore"):
            attempt()
    assert digest(workspace) == before


def test_a_restore_keeps_what_it_replaces_and_mends_a_damaged_workspace(dryer, workspace, tmp_path):
    back_up(workspace, file := tmp_path / "backup.zip")
    add(dryer, 0)
    earlier = restore(workspace, io.BytesIO(file.read_bytes()), file.name)
    assert len(open_study(workspace, "dryer").rows) == 2
    workspace.file.write_bytes(b"scrambled" * 2000)
    restore(workspace, io.BytesIO(earlier.read_bytes()), earlier.name)
    assert len(open_study(workspace, "dryer").rows) == 12
    restore(elsewhere := Workspace(tmp_path / "elsewhere"), io.BytesIO(file.read_bytes()), file.name)
    assert original_file(open_study(elsewhere, "dryer"), 2) == LOG.encode()


def test_a_damaged_backup_changes_nothing_and_a_backup_overwrites_no_other_file(dryer, workspace, tmp_path):
    back_up(workspace, file := tmp_path / "backup.zip")
    data, before = file.read_bytes(), digest(workspace)
    with pytest.raises(UserError, match="damaged"):
        restore(workspace, io.BytesIO(data[:200] + bytes(50) + data[250:]), file.name)
    with pytest.raises(UserError, match="is not a backup"):
        back_up(workspace, workspace.file)
    assert digest(workspace) == before


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_a_workspace_of_each_format_opens_whole(version, workspace, tmp_path):
    def schema(of):
        with of.read() as db:
            query = "SELECT table_name, column_name, data_type FROM duckdb_columns() WHERE NOT internal"
            return {row for row in db.execute(query).fetchall() if not row[0].startswith("batches_")}

    restore(workspace, io.BytesIO(make_fixture.path(version).read_bytes()), "fixture")
    assert schema(workspace) == schema(Workspace(tmp_path / "fresh")), "The schema changed: add a format version."
    opened = open_study(workspace, "dryer")
    book = ledger(opened)
    assert (len(opened.rows), book.excluded[2], book.rows.at[1, "hmf"]) == (29, "Door left open", "<0.5")
    assert original_file(opened, 2) == make_fixture.sheet()
    [record] = issued_windows(opened)
    assert model_behind(opened, record).predict(np.array([[70.0, 200.0]]))["hmf"] == pytest.approx(4.5, abs=0.1)
    assert open_set(workspace, "dates").varieties == ["amber", "black"]
    add_more = table("batch,temp (°C),minutes,hmf,moisture\nB99,70,200,2,12\n")
    assert import_table(opened, add_more).plan.counts["added"] == 1


def test_a_connection_reaches_no_file_outside_the_workspace(tmp_path):
    (outside := tmp_path / "workspace's neighbour.txt").write_text("private")
    with Workspace(tmp_path / "workspace's").read() as db, pytest.raises(duckdb.PermissionException):
        db.execute("FROM read_text(?)", [str(outside)])


def test_the_file_is_at_rest_between_connections(dryer, workspace):
    add(dryer, 0)
    assert not list(workspace.path.glob("*.wal"))
    assert in_another_process("add(dryer, 100)").wait() == 0
    assert len(open_study(workspace, "dryer").rows) == 22
