import numpy as np
import pandas as pd
import pytest

from fruitcore.explain.drivers import effects_at
from fruitcore.models.fitting import fit
from fruitcore.study.aim import Aim, Limit
from fruitcore.workflows.diagnosis import diagnosis, measured_words, missed_limits
from tests.models.tables import noise, scattered, study_of

LIMIT = Limit(high=11)


@pytest.fixture(scope="module")
def predictor():
    rows = scattered(60).rename(columns={"x0": "Heat", "x1": "Time"})
    rows["Energy"] = 10 + 3 * rows.Heat - 0.5 * rows.Time + noise(60, 0.2)
    return fit(study_of(rows, ["Energy"]), rows)


@pytest.mark.parametrize(
    ("heat", "measured", "said"),
    [
        (0.8, 12.4, ("The conditions explain the miss", "Heat at 0.800 raises it most")),
        (-0.5, 12.4, ("The conditions do not explain it",)),
        (0.3, 11.05, ("The conditions leave too little room",)),
        (0, 10, ("The model expects",)),
        (0.8, np.nan, ("The model expects",)),
    ],
)
def test_a_miss_is_put_down_to_the_conditions_only_where_they_account_for_it(predictor, heat, measured, said):
    text = diagnosis(predictor, effects_at(predictor, "Energy", np.array([heat, 0.0])), measured, LIMIT)
    assert text.startswith(said[0]) and said[-1] in text


def test_a_result_that_is_still_to_come_has_missed_nothing(predictor):
    study, rows = predictor.study, pd.DataFrame({"Energy": [11, 11.004, np.nan]})
    assert missed_limits(study, Aim(limits={"Energy": LIMIT}), rows) == [[], [study["Energy"]], []]
    assert missed_limits(study, Aim(), rows) == [[], [], []]
    assert "11.004, which misses" in measured_words(study["Energy"], 11.004, LIMIT)
