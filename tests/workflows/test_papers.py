import moocore
import numpy as np
import pandas as pd
import pytest

from fruitcore.study.aim import Aim
from fruitcore.study.study import Study
from fruitcore.study.variable import Variable
from fruitcore.workflows import papers
from fruitcore.workflows.changes import create_study
from fruitcore.workflows.importing import add_rows
from fruitcore.workflows.rankings import ranking_of
from fruitcore.workflows.studies import open_study
from fruitcore.workflows.training import fitted
from fruitcore.workflows.unseen import unseen_errors


def test_table_2_is_rerun_beside_its_own_figures(workspace):
    table = papers.topologies_rerun(open_study(workspace, "blueberry")).set_index(["group", "response"])
    assert len(table) == 16 * 4
    chosen = table.loc[3, "vitamin_c_mg_100g"]
    assert chosen[["activation", "hidden", "output_activation", "printed_rmse"]].tolist() == [
        "tansig",
        8,
        "purelin",
        0.0678,
    ]
    assert table.loc[table["our_rank"] == 1, "our_adjusted_r2"].min() > 0.8


def test_table_1s_preset_gives_a_front_of_its_size(workspace):
    front = papers.table1_front(fitted(open_study(workspace, "blueberry")), generations=15)
    assert len(front.points) == 27
    assert moocore.is_nondominated(front.costs).all()


def test_shap_and_the_surfaces_find_the_optima_that_the_jujube_rows_were_given(workspace):
    ranges, _ = papers.ranges_beside_printed(open_study(workspace, "jujube"))
    built_in = ranges[(ranges["response"] != "sugar_acid_ratio") & ranges["printed_rank"].notna()]
    assert len(built_in) == 12
    assert (
        (built_in["low_alone"] < built_in["printed_high"]) & (built_in["high_alone"] > built_in["printed_low"])
    ).all()


def test_the_jujube_networks_keep_the_papers_designs(workspace):
    table = papers.networks_rerun(open_study(workspace, "jujube"))
    assert table["hidden"].tolist() == [4, 4, 4, 5]
    assert table["printed_rmse"].tolist() == pytest.approx([6.9526, 0.6685, 0.0272, 1.9847])
    assert (table["network_r2"] > 0.3).all()
    assert (table["network_rmse"] != table["default_rmse"]).all()


def test_tomato_errors_are_given_for_an_unseen_sample_and_variety(workspace):
    unseen = unseen_errors(open_study(workspace, "tomato"))
    r2 = unseen.errors.pivot_table("r2", "model", "unseen")
    assert list(r2) == ["sample", "variety"]
    assert (r2.loc["12-15-12 network"] > 0.7).all()
    assert (r2.loc["The average"] < 0).all()
    assert unseen.fits["Training rows"].r2[1] > unseen.fits["Unseen samples"].r2[1]


def test_a_given_category_is_ranked_and_left_out_of_the_inputs_when_it_is_unseen(workspace):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"farm": np.repeat(list("abcd"), 6), "brix": rng.uniform(4, 8, 24), "rare": np.nan})
    rows["yield"] = 10 * rows["brix"] + rng.normal(0, 1, 24)
    rows.loc[::7, "brix"], rows.loc[:2, "rare"] = np.nan, 1
    variables = [
        Variable(name="farm", role="given", category=True),
        Variable(name="brix", role="given"),
        *(Variable(name=name, role="response") for name in ("yield", "rare")),
    ]
    study = Study(name="farms", title="Farms", variables=variables, candidates="farm", aim=Aim(goals={"yield": "max"}))
    opened = add_rows(create_study(workspace, study), rows)
    assert ranking_of(opened, study.aim).scores.index[0] == rows.groupby("farm")["yield"].mean().idxmax()
    errors = unseen_errors(opened).errors.set_index(["model", "unseen"])
    assert set(errors["response"]) == {"yield"}
    assert errors.loc["1-15-1 network", "farm"]["r2"] > 0.5
