import io

import numpy as np
import pandas as pd
import pytest

from benchmarks.true_windows import worst_rate
from fruitcore.optimise.window.box import Box
from fruitcore.study.points import to_points
from tests.optimise.window.dryer import DRYER, empty_dryer, stored_dryer

HEADER = (
    "window,kind,name,unit,target,low,high,spec_low,spec_high,pass_rate,worst_pass_rate,"
    "batches_inside,status,data_source,data_hash,model,created"
)


@pytest.fixture
def dryer(workspace):
    return stored_dryer(workspace)


def create(cli, tmp_path, rows, *options):
    rows.to_csv(tmp_path / "rows.csv", index=False)
    assert cli("create", "mine", tmp_path / "rows.csv", *options).code == 0


def test_the_table_has_a_row_a_variable_and_its_box_truly_passes(cli, dryer):
    result = cli("window", "dryer")
    assert result.out.startswith(HEADER)
    table = result.table.set_index("name")
    assert table.kind.tolist() == ["setting"] * 3 + ["given"] * 2 + ["result"] * 2
    assert table.target["cultivar"] == "Legacy"
    assert table.loc["incoming", ["low", "high"]].tolist() == [83, 85]
    assert table.high["moisture"] < table.spec_high["moisture"] == 18.5
    assert set(table.status) == {"draft"} and (table.pass_rate >= table.worst_pass_rate).all()
    assert worst_rate(DRYER, Box(*table[["low", "high"]][:5].fillna(1).to_numpy().T)) >= 0.9


def test_near_and_pass_rate(cli, dryer):
    result = cli("window", "dryer", "--near", "temperature=90", "--pass-rate", "0.99")
    assert "backs off" in result.err
    assert result.table.worst_pass_rate[0] >= 0.99


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--limit", "moisture<=2", "--issue", "Never"], "best reachable value"),
        (["--fix", "incoming=95..99"], "does not cover"),
        (["--fix", "incoming=95"], "The batches cover about incoming 80 to 88 %. Keep within that"),
        (["--fix", "temperature=100..120"], "has no dial position that is 100 to 120 and within its range (50 to 90"),
        (["--pass-rate", "90"], "0.95"),
        (["--near", "incoming=84"], "not a setting"),
        (["--by", "temperature"], "not a given"),
        (["--by", "incoming=many"], "not a split"),
        (["--issue", " "], "needs a name"),
    ],
)
def test_a_refusal_exports_and_keeps_nothing(cli, dryer, options, words):
    result = cli("window", "dryer", *options)
    assert (result.code, result.out) == (2, "")
    assert words in result.err
    assert cli("windows", "dryer").table.empty


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--reason", "Wet fruit"], "--reason has no effect without --issue"),
        (["--by", "cultivar", "--fix", "cultivar=Duke"], '--fix has no effect on "cultivar"'),
        (["--fix", "temperature=66", "--near", "temperature=70"], '--near has no effect on "temperature"'),
    ],
)
def test_an_option_without_effect_is_pointed_out(cli, dryer, options, words):
    result = cli("window", "dryer", *options)
    assert result.code == 0 and words in result.err and "backs off" not in result.err


def test_an_examples_issued_window_is_always_called_simulated(cli):
    cli("window", "blueberry", "--issue", "Trial")
    for command in (["lookup"], ["windows"], ["suggest", "--confirm", "Trial"]):
        assert "simulated" in cli(*command, "blueberry").err


def test_a_table_by_fruit_is_issued_and_looked_up(cli, dryer):
    table = cli("window", "dryer", "--by", "cultivar", "--by", "incoming=82..84..86", "--issue", "Spring").table
    assert table.window.nunique() == 6
    found = cli("lookup", "dryer", "--fix", "cultivar=star", "--fix", "incoming=85").table
    assert set(found.window) == {"Spring: cultivar Star, incoming 84 to 86 %"}
    assert set(zip(found.status, found.confirmation, strict=True)) == {("issued", "unconfirmed")}
    assert "No window covers it" in cli("lookup", "dryer", "--fix", "cultivar=Star", "--fix", "incoming=87").err
    assert '"incoming" is not stated' in cli("lookup", "dryer", "--fix", "cultivar=Star").err


def test_noise_in_triplicate_gives_no_window(cli, tmp_path):
    random = np.random.default_rng(0)
    rows = pd.DataFrame(random.uniform(0, 10, (25, 3)).round(1).repeat(3, axis=0), columns=["heat", "hold", "score"])
    rows["score"] += random.normal(0, 0.03, len(rows))
    create(cli, tmp_path, rows, "--setting", "heat", "--setting", "hold", "--response", "score")
    result = cli("window", "mine", "--limit", "score>=-50")
    assert (result.code, result.out) == (2, "")
    assert "not usable" in result.err


def test_hot_and_long_is_never_in_a_window_from_hot_short_and_cool_long(cli, tmp_path):
    random = np.random.default_rng(0)
    heat = random.uniform(60, 90, 80).round(1)
    rows = pd.DataFrame({"heat": heat, "time": (320 - 7.5 * (heat - 60) + random.normal(0, 8, 80)).round()})
    rows["moisture"] = 40 - 0.25 * heat - 0.04 * rows.time + random.normal(0, 0.05, 80)
    create(cli, tmp_path, rows, "--setting", "heat", "--setting", "time", "--response", "moisture")
    table = cli("window", "mine", "--limit", "moisture<=20", "--near", "heat=88", "--near", "time=310").table
    assert table.high[1] - (320 - 7.5 * (table.high[0] - 60)) < 40


def test_the_textbooks_thirteen_runs(cli, shared_data):
    columns = ["--setting", "Time", "--setting", "Temp", "--response", "Y", "--response", "Visc", "--response", "Mw"]
    assert cli("create", "text", shared_data / "process" / "montgomery_chemical_ccd.csv", *columns).code == 0
    assert cli("window", "text", "--limit", "Y>=78.5", "--limit", "Mw<=4000").table.worst_pass_rate[0] >= 0.9
    tight = cli("window", "text", *(f"--limit={text}" for text in ("Y>=78.5", "Mw<=3400", "Visc>=62", "Visc<=68")))
    assert (tight.code, tight.out) == (2, "")
    assert "blocking limit" in tight.err and "best reachable pass rate" in tight.err


def filled_in(cli, tmp_path, sheet):
    results = DRYER.run(to_points(DRYER.study, sheet), np.random.default_rng(0))
    sheet.assign(moisture=results.moisture, vitamin=results.vitamin).to_csv(tmp_path / "filled.csv", index=False)
    result = cli("import", "dryer", tmp_path / "filled.csv")
    assert result.code == 0, result.err
    return result


def test_a_first_design_then_suggestions_upload_back(cli, tmp_path, workspace):
    empty_dryer(workspace)
    assert len(cli("suggest", "dryer").table) == 17
    filled_in(cli, tmp_path, cli("suggest", "dryer", "--runs", "30").table)
    result = cli("suggest", "dryer", "--runs", "7")
    assert result.out.startswith("temperature,time,air,cultivar,incoming,moisture,vitamin")
    assert result.table.moisture.isna().all() and "widen" in result.err
    filled_in(cli, tmp_path, result.table)
    assert len(cli("rows", "dryer").table) == 37


def test_runs_at_a_setting_beyond_its_range_say_so(cli):
    beyond, within = (cli("suggest", "blueberry", "--fix", f"temperature_c={heat}") for heat in (200, 70))
    assert "200 °C lies outside its range" in beyond.err and "outside" not in within.err


def test_confirmation_runs_confirm_the_window(cli, tmp_path, dryer):
    cli("window", "dryer", "--issue", "Spring")
    sheet = pd.read_csv(io.StringIO(cli("suggest", "dryer", "--confirm", "spring").out))
    assert "have no effect" in cli("suggest", "dryer", "--confirm", "spring", "--runs", "3").err
    assert sheet.purpose.value_counts().to_dict() == {"setpoint": 3, "worst corner": 3}
    assert (sheet["moisture accept from"] < sheet["moisture accept to"]).all()
    assert sheet["moisture accept to"].max() <= 18.5
    assert "accept" not in filled_in(cli, tmp_path, sheet).err
    assert set(cli("windows", "dryer").table.confirmation) == {"confirmed"}
