import pandas as pd
import pytest

from fruitcore.errors import UserError
from fruitcore.study.study import Study
from fruitcore.study.variable import Variable
from fruitcore.tables.export import to_csv
from fruitcore.workflows.batches import batch_table, template
from fruitcore.workflows.changes import create_study
from fruitcore.workflows.corrections import correct
from fruitcore.workflows.history import cell_history, original_file, study_log, undo_import
from fruitcore.workflows.import_plan import Options
from fruitcore.workflows.importing import add_rows, import_table, preview
from fruitcore.workflows.studies import list_studies, open_study
from tests.tables.support import INPUTS, columns, study_from, table

LOG = "batch,Temp (°C),brix\nA1,60,11\nA2,62,12\nA3,64,\nA4,66,14\nA5,61,12\n"
PLAIN = "temp,brix,energy\n60,11.1,4\n60,11.1,4\n70,12.3,5\n80,13.4,\n"


@pytest.fixture
def dryer(workspace):
    return study_from(workspace, LOG, id="batch", setting="Temp (°C)", response="brix")


@pytest.fixture
def nameless(workspace):
    return study_from(workspace, PLAIN, setting="temp", response=["brix", "energy"])


def add(opened, text, **options):
    return list(import_table(opened, table(text), Options(**options)).plan.counts.values())


def stored(opened):
    return columns(batch_table(open_study(opened.workspace, opened.study.name), everything=True))


def test_the_preview_accounts_for_every_row_and_stores_nothing(dryer):
    plan = preview(dryer, table("BRIX ,batch,temp\n11,A1,60\n13,A3,64\n15,A6,600\nx,A7,6o\n1,A8,60\n2,A8,60\n"))
    assert list(plan.outcomes) == ["unchanged", "updated", "added", "rejected", "rejected", "rejected"]
    assert plan.problems[["Row", "Column"]].to_numpy().tolist() == [
        [5, "temp"],
        [5, "BRIX"],
        [6, "batch"],
        [7, "batch"],
    ]
    assert plan.doubts["Problem"].tolist() == ["600 is far from the usual 61 to 66 °C."]
    mended = preview(dryer, table(plan.rejected_csv().replace(b"x,A7,6o", b"12,A7,60").replace(b"2,A8", b"2,A9")))
    assert (mended.counts["added"], mended.matching.extra) == (3, {})
    assert len(stored(dryer)["batch"]) == 5


def test_rejected_rows_stop_the_import_unless_the_rest_is_asked_for(dryer):
    text = "batch,temp,brix\nA6,6o,1\nA7,600,12\n"
    with pytest.raises(UserError, match='Row 2, "temp": "6o" is not a number'):
        add(dryer, text)
    assert len(stored(dryer)["batch"]) == 5
    assert add(dryer, text, skip_rejected=True) == [1, 0, 0, 1]
    assert stored(dryer)["Temp (°C)"][-1] == 600


def test_late_results_fill_their_batch_and_bounds_are_kept(workspace):
    lab = study_from(
        workspace, (INPUTS / "lab_notation.csv").read_bytes(), id="batch", setting="temp", response=["hmf", "vitamin_c"]
    )
    assert add(lab, (INPUTS / "late_results.csv").read_bytes()) == [0, 1, 0, 0]
    assert (stored(lab)["hmf"], stored(lab)["vitamin_c"]) == (["<0.5", 1.4, 2.9, None], [41.2, None, 35.9, 30.5])
    assert columns(open_study(workspace, "dryer").rows)["hmf"] == [None, 1.4, 2.9, None]
    with pytest.raises(UserError, match='No batch has the id "A33"'):
        add(lab, "batch,vitamin_c\nA33,1\n")


def test_an_update_keeps_the_old_value_and_an_old_file_does_not_take_it_back(dryer):
    assert add(dryer, "batch,brix\nA1,<0.5\n") == [0, 1, 0, 0]
    assert add(dryer, LOG) == [0, 0, 5, 0]
    assert stored(dryer)["brix"][0] == "<0.5"
    assert cell_history(dryer, [1])[["before", "after"]].to_numpy().tolist() == [["11", "<0.5"]]


def test_a_new_export_does_not_bring_back_a_slip_that_was_corrected(dryer, workspace):
    correct(dryer, {1: {"brix": 11.5}})
    assert add(dryer, LOG + "A6,63,12\n") == [1, 0, 5, 0]
    assert stored(dryer)["brix"][0] == 11.5


def test_without_ids_a_growing_sheet_adds_only_its_new_rows(nameless):
    assert add(nameless, PLAIN) == [0, 0, 4, 0]
    correct(nameless, {3: {"temp": 71.0}})
    assert add(nameless, PLAIN.replace("13.4,", "13.4,6") + "60,11.1,4\n90,14,7\n") == [2, 1, 3, 0]
    assert stored(nameless)["temp"] == [60, 60, 71, 80, 60, 90]
    assert stored(nameless)["energy"] == [4, 4, 5, 6, 4, 7]
    assert add(nameless, PLAIN) == [0, 0, 4, 0]
    assert add(nameless, PLAIN, all_new=True) == [4, 0, 0, 0]


def test_coarse_batches_that_match_by_chance_are_new(workspace):
    coarse = study_from(workspace, "t,score\n1,3\n1,3\n2,4\n2,4\n1,4\n2,5\n", setting="t", response="score")
    assert add(coarse, "t,score\n2,4\n3,5\n1,3\n") == [3, 0, 0, 0]


def test_another_unit_is_converted_or_stopped(dryer):
    add(dryer, "batch,temp [°F],brix\nA6,140,12\n")
    assert stored(dryer)["Temp (°C)"][-1] == 60
    with pytest.raises(UserError, match="cannot be converted"):
        add(dryer, "batch,Temp (bar),brix\nA7,2,12\n")


def test_a_header_is_matched_once(dryer):
    with pytest.raises(UserError, match='does not know "TSS"'):
        add(dryer, "batch,temp,TSS\nA6,60,12\n")
    add(dryer, "batch,temp,TSS\nA6,60,12\n", chosen={"TSS": "brix"})
    add(dryer, "batch,temp,tss,operator\nA7,60,13,Sam\n")
    assert (stored(dryer)["brix"][-2:], stored(dryer)["operator"][-2:]) == ([12, 13], [None, "Sam"])


def test_undoing_takes_back_rows_cells_and_ranges_and_keeps_the_file(dryer, workspace):
    before, text = stored(dryer), "batch,temp,brix\nA1,60,19\nA6,600,12\n"
    add(dryer, text)
    second, first = study_log(dryer)["entry"][:2]
    with pytest.raises(UserError, match="Undo that one first"):
        undo_import(dryer, first)
    undo_import(dryer, second)
    assert stored(dryer) == before
    assert open_study(workspace, "dryer").study == dryer.study
    assert original_file(dryer, second) == text.encode()
    assert add(dryer, text) == [1, 1, 0, 0]


def test_an_example_gets_a_copy_with_only_the_users_rows(workspace):
    example = open_study(workspace, "blueberry")
    header = to_csv(template(example.study)).decode()
    assert import_table(example, table(header + "M1,60,95,1,500,4,5,3\n")).name == "my-blueberry"
    with pytest.raises(UserError, match="The row is simulated"):
        import_table(example, table(to_csv(batch_table(example))))
    mine = open_study(workspace, "my-blueberry")
    assert (len(mine.rows), mine.source, mine.example) == (1, "measured", "blueberry")
    assert (mine.study["temperature_c"].low, mine.study["temperature_c"].high) == (50, 95)
    assert len(open_study(workspace, "blueberry").rows) == len(example.rows)


def test_a_refused_upload_leaves_no_copy_behind(workspace):
    with pytest.raises(UserError):
        import_table(open_study(workspace, "blueberry"), table("batch,temperature_c\nM1,60\n"))
    assert all(study.bundled for study in list_studies(workspace))


def test_a_study_without_rows_takes_its_run_sheet_blank_and_then_filled_in(workspace):
    variables = (Variable(name="t", role="setting", low=50, high=90), Variable(name="y", role="response"))
    planned = create_study(workspace, Study(name="dryer", title="Dryer", variables=variables))
    assert (len(planned.rows), planned.study["t"].step) == (0, 0.5)
    assert add(planned, "t,y\n50,\n70,\n70,\n90,\n") == [4, 0, 0, 0]
    assert add(planned, "t,y\n50,1\n70,2\n70,2.5\n95,3\n") == [1, 3, 0, 0]
    typed = add_rows(planned, pd.DataFrame({"t": [50.0], "y": [1.0]}))
    assert columns(typed.rows)["y"] == [1, 2, 2.5, None, 3, 1]
    assert typed.study["t"].high == 90


def test_batches_stored_without_ids_take_theirs_from_a_later_export(workspace):
    early = study_from(workspace, "batch,t,y\n,60,1.5\n,70,2.5\nA3,80,3.5\n", id="batch", setting="t", response="y")
    assert add(early, "batch,t,y\nA1,60,1.5\nA2,70,2.5\nA4,80,3.5\n") == [1, 2, 0, 0]
    assert stored(early)["batch"] == ["A1", "A2", "A3", "A4"]


def test_an_ignored_date_tells_equal_batches_apart_but_never_splits_one(workspace):
    dated = study_from(workspace, "day,t,y\n03/04/2026,60,1.5\n", setting="t", response="y")
    assert add(dated, "day,t,y\n03/04/2026,60,1.5\n13/04/2026,70,2.5\n")[0] == 1
    assert add(dated, "day,t,y\n14/04/2026,70,2.5\n")[0] == 1
