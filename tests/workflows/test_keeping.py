from dataclasses import replace
from datetime import date

import pytest

from fruitcore.errors import UserError
from fruitcore.store.workspace import Workspace
from fruitcore.tables.reading import Question
from fruitcore.workflows.batches import batch_table, ledger
from fruitcore.workflows.changes import save_study
from fruitcore.workflows.corrections import correct, exclude, restore
from fruitcore.workflows.drafts import declared, study_entries
from fruitcore.workflows.history import study_log
from fruitcore.workflows.importing import import_table
from fruitcore.workflows.keeping import delete_study, export_study, import_study, undelete_study
from fruitcore.workflows.studies import open_study
from tests.tables.support import columns, study_from, table

LOG = "batch;made;kind;temp;brix;load;packed;note\n" + "".join(
    f"0{i};2026-03-{20 - i};{'ab'[i % 2]};{600 if i == 9 else 60 + i};"
    f"{'<0,5' if i == 2 else f'1{i},5'};1.{i}00;03/04/2026;=n{i}\n"
    for i in range(1, 10)
)


@pytest.fixture
def dryer(workspace):
    return study_from(workspace, LOG, id="batch", time="made", given="kind", setting="temp", response="brix")


def again(opened):
    return open_study(opened.workspace, opened.study.name)


def with_roles(opened, order=None, **roles):
    entries = [entry.changed(role=roles.get(entry.name, entry.role)) for entry in study_entries(opened)]
    return save_study(opened, declared(entries, opened.study), order)


def test_rows_are_in_time_order_and_an_unchanged_study_is_not_read_again(dryer):
    assert dryer.rows.index.tolist() == list(range(9, 0, -1))
    assert again(dryer).rows is dryer.rows


def test_excluding_a_slip_takes_back_the_range_it_stretched(dryer):
    exclude(replace(dryer, workspace=Workspace(dryer.workspace.path, user="Sam")), [9], "typo")
    after = again(dryer)
    assert (len(after.rows), after.study["temp"].high, after.study["temp"].step) == (8, 68, 0.05)
    assert study_log(dryer).loc[0, ["who", "action", "detail"]].tolist() == ["Sam", "Excluded", "Batch 09: typo"]
    restore(dryer, [9])
    assert again(dryer).data_hash == dryer.data_hash != after.data_hash


def test_the_log_holds_no_exclusion_or_restoring_that_changed_nothing(dryer):
    for reason in ("typo", "typo", "wet fruit"):
        exclude(dryer, [9], reason)
    restore(dryer, [8])
    restore(dryer, [8, 9])
    assert study_log(dryer)["detail"][:-2].tolist() == ["Batch 09", "Batch 09: wet fruit", "Batch 09: typo"]


def test_a_range_set_by_hand_stays(dryer):
    save_study(dryer, dryer.study.with_variable("temp", high=90.0))
    correct(dryer, {1: {"temp": 20.0}})
    assert (again(dryer).study["temp"].low, again(dryer).study["temp"].high) == (20, 90)


def test_corrections_are_checked_and_all_kept(dryer):
    correct(dryer, {1: {"brix": "12,5"}})
    correct(dryer, {1: {"kind": "A "}, 3: {"brix": None, "made": "2026-01-02T00:00:00.000"}})
    rows = columns(ledger(again(dryer)).rows)
    assert (rows["brix"][:3], rows["kind"][0], rows["made"][2].month) == ([12.5, "<0.5", None], "a", 1)
    for edit, words in (({"temp": "6o"}, 'Batch 01, "temp": "6o" is not'), ({"batch": "02"}, "several batches")):
        with pytest.raises(UserError, match=words):
            correct(dryer, {1: edit})
    assert columns(ledger(again(dryer)).rows) == rows


def test_batches_from_before_the_process_changed_train_no_model(dryer):
    changed = save_study(dryer, dryer.study.but(changed_on=date(2026, 3, 17)))
    assert (changed.rows["batch"].tolist(), ledger(changed).left_out.count()) == (["03", "02", "01"], 6)


def test_any_column_can_take_another_role_and_nothing_is_lost(dryer):
    swapped = with_roles(dryer, load="response", brix=None, made=None)
    assert swapped.rows["load"].tolist() == [1000 + 100 * i for i in range(1, 10)]
    assert (swapped.study.ignored, ledger(swapped).others["brix"][2]) == (("made", "brix", "packed", "note"), "<0.5")
    with pytest.raises(Question):
        with_roles(swapped, packed="time")
    assert with_roles(swapped, "dmy", packed="time").rows["packed"][1].month == 4
    with pytest.raises(UserError, match=r'Batch 02: "<0\.5" is not an exact value'):
        with_roles(again(dryer), brix="given")
    back = with_roles(again(dryer), load=None, packed=None, brix="response", made="time")
    assert back.rows[list(dryer.rows)].equals(dryer.rows)


def test_two_people_changing_the_setup_keep_both_changes(dryer):
    save_study(dryer, dryer.study.with_variable("temp", today=65.0))
    saved = save_study(dryer, dryer.study.with_variable("brix", price=2.0).but(name="oven"))
    assert (saved.id, saved.study["temp"].today, saved.study["brix"].price) == (dryer.id, 65, 2)


def test_a_deleted_study_comes_back_even_if_its_name_was_taken(dryer, workspace):
    delete_study(dryer)
    with pytest.raises(UserError, match="no study named"):
        again(dryer)
    study_from(workspace, "t,y\n1,2\n", setting="t", response="y")
    assert open_study(workspace, undelete_study(workspace, dryer.id)).rows.equals(dryer.rows)


def test_an_exported_study_arrives_whole(dryer, tmp_path):
    exclude(dryer, [9], "-typo")
    moved = import_study(Workspace(tmp_path / "other"), export_study(again(dryer)), "dryer.zip")
    assert moved.study == again(dryer).study
    assert columns(batch_table(moved, everything=True)) == columns(batch_table(again(dryer), everything=True))


def test_a_second_copy_is_told_apart_by_its_title(dryer):
    assert import_study(dryer.workspace, export_study(dryer), "dryer.zip").study.title == "dryer-2"


def test_an_exported_example_stays_simulated(workspace):
    copy = import_study(workspace, export_study(open_study(workspace, "jujube")), "jujube.zip")
    assert (copy.study.name, copy.source) == ("jujube-2", "simulated")


def test_a_unit_whose_name_was_put_right_still_takes_the_plants_sheet(workspace):
    opened = study_from(workspace, "t,energy\n°C,kw/h\n60,4\n", setting="t", response="energy")
    setting, energy = study_entries(opened)
    opened = save_study(opened, declared([setting, energy.changed(unit="kWh")], opened.study))
    import_table(opened, table("t,energy\n°C,kw/h\n70,5\n"))
    import_table(opened, table("t,energy (MJ)\n80,36\n"))
    assert again(opened).rows["energy"].tolist() == [4, 5, 10]
