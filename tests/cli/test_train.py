import pytest

from tests.models.tables import noise, scattered


@pytest.fixture
def dryer(cli, tmp_path):
    rows = scattered(24).assign(y=lambda rows: 5 + rows.x0 + noise(24, 0.1), luck=noise(24, 1, 7))
    rows.to_csv(tmp_path / "rows.csv", index=False)
    roles = ["--setting", "x0", "--setting", "x1", "--response", "y", "--response", "luck"]
    assert cli("create", "dryer", tmp_path / "rows.csv", *roles).code == 0


def test_it_reports_each_response_and_what_would_help(cli, dryer):
    outcome = cli("train", "dryer")
    assert list(outcome.table) == ["response", "model", "n", "rmse_cv", "r2_cv", "verdict"]
    assert outcome.table.verdict.tolist() == ["good", "not usable"]
    assert outcome.table.rmse_cv[0] == pytest.approx(0.1, rel=0.35)
    assert '"luck" is not usable' in outcome.err


def test_the_choice_of_model_is_kept(cli, dryer):
    cli("train", "dryer", "--model", "quadratic")
    cli("train", "dryer", "--model", "linear", "--response", "Y")
    assert cli("train", "dryer").table.model.tolist() == ["linear", "quadratic"]
    assert cli("train", "dryer", "--model", "gp").table.model.tolist() == ["Gaussian process"] * 2


def test_an_unknown_model_is_refused_with_the_known_ones(cli, dryer):
    outcome = cli("train", "dryer", "--model", "magic")
    assert (outcome.code, outcome.out) == (2, "") and '"magic"' in outcome.err and '"quadratic"' in outcome.err


def test_an_example_can_try_a_model_but_keeps_its_own(cli):
    tried = cli("train", "blueberry", "--model", "linear")
    assert set(tried.table.model) == {"linear"} and "not kept" in tried.err
    assert "linear" not in set(cli("train", "blueberry").table.model)


def test_an_input_that_the_models_do_not_believe_is_named_and_stays_stored(cli, tmp_path):
    rows = (60 + 10 * scattered(40)).round(1).assign(y=lambda rows: rows.x0 / 2 + noise(40, 0.2), id=range(101, 141))
    rows.loc[6, "x0"] = 655
    rows.to_csv(tmp_path / "rows.csv", index=False)
    cli("create", "log", tmp_path / "rows.csv", "--setting", "x0", "--setting", "x1", "--response", "y", "--id", "id")
    outcome = cli("train", "log")
    assert "x0 655 in batch 107" in outcome.err and outcome.table.loc[0, ["n", "verdict"]].tolist() == [40, "good"]
    assert cli("rows", "log").table.x0.max() == 655
    assert cli("suggest", "log").table.x0.between(50, 70).all()
    assert cli("surface", "log", "--max", "y").table.set_index("input").loc["x0", "best"] == pytest.approx(70, abs=2)
    assert "655" not in cli("train", "log", "--model", "linear").err
