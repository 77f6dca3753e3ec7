import numpy as np
import pandas as pd
import pytest

from fruitcore.errors import UserError
from fruitcore.study.derived import Ratio
from fruitcore.workflows import deriving
from fruitcore.workflows.changes import save_study
from fruitcore.workflows.importing import add_rows, own_copy
from fruitcore.workflows.studies import open_study


@pytest.fixture
def mine(workspace):
    example = open_study(workspace, "blueberry")
    return add_rows(own_copy(example), example.rows[:20])


def test_any_study_can_define_an_index_that_new_batches_leave_alone(mine):
    names = ["vitamin_c_mg_100g", "sec_mj_kg"]
    rule = deriving.index_of(mine.study, [deriving.proposed_part(mine.study, mine.rows, name) for name in names])
    scored = deriving.keep_rule(mine, "Quality", rule, new=True)
    scaled = (mine.rows[names] - mine.rows[names].min()) / np.ptp(mine.rows[names], axis=0)
    assert scored.rows["Quality"].tolist() == pytest.approx(((scaled[names[0]] + 1 - scaled[names[1]]) / 2).tolist())
    later = add_rows(scored, mine.rows[:1].assign(batch="new", vitamin_c_mg_100g=9.0, sec_mj_kg=0.1))
    assert later.rows["Quality"].tolist() == [*scored.rows["Quality"], 1]


def test_a_result_goes_with_its_goal_unless_another_needs_it(mine):
    ratio = Ratio(kind="ratio", numerator="sec_mj_kg", denominator="drying_time_min")
    study = deriving.with_derived(mine.study, "Power", ratio, new=True)
    study = study.but(aim=study.aim.but(goals={**study.aim.goals, "Power": "min"}))
    chained = deriving.with_derived(study, "More", ratio.but(numerator="Power"), new=True)
    assert not {"Power", "More"} & {v.name for v in deriving.ingredients(chained, "Power")}
    with pytest.raises(UserError, match='needed by "More"'):
        deriving.without_derived(chained, "Power")
    with pytest.raises(UserError, match="already has"):
        deriving.with_derived(study, " drying TIME", ratio, new=True)
    assert save_study(save_study(mine, study), deriving.without_derived(study, "Power")).study == mine.study


def test_an_examples_index_is_tried_without_a_change_and_kept_in_the_copy(workspace):
    example = open_study(workspace, "date-juice")
    rule = example.study["quality_index"].rule
    rule = rule.but(parts=[part for part in rule.parts if part.name == "tss_brix"])
    tried = deriving.tried_out(example, "quality_index", rule)
    pd.testing.assert_series_equal(
        tried.rows["quality_index"], ((example.rows["tss_brix"] - 15) / 12).clip(0, 1), check_names=False
    )
    kept = deriving.keep_rule(example, "quality_index", rule, new=False)
    assert (kept.study.name, len(kept.rows), kept.study["quality_index"].rule) == ("my-date-juice", 0, rule)
    assert open_study(workspace, "date-juice").study == example.study
