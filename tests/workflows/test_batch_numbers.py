import numpy as np
import pandas as pd

from fruitcore.workflows import monitoring
from fruitcore.workflows.batches import key_of, ledger
from fruitcore.workflows.changes import create_study
from fruitcore.workflows.corrections import exclude
from fruitcore.workflows.explaining import find_batch
from fruitcore.workflows.importing import add_rows
from fruitcore.workflows.screening import outlier_table
from fruitcore.workflows.studies import open_study
from tests.models.tables import study_of


def test_a_batch_without_an_id_has_one_number_everywhere_after_another_is_excluded(workspace):
    rows = pd.DataFrame({"heat": np.arange(20.0), "brix": 10 + np.sin(np.arange(20))})
    rows.loc[17, "brix"] = 99
    opened = add_rows(create_study(workspace, study_of(rows, ["brix"])), rows)
    exclude(opened, [2], "Spilt")
    opened = open_study(workspace, opened.study.name)

    [name] = outlier_table(opened.study, opened.rows)["batch"]
    assert ledger(opened).rows.at[key_of(opened, name), "brix"] == 99
    assert ledger(opened).find("20").tolist()[0] == 20
    assert find_batch(opened.study, opened.rows, name)["brix"].item() == 99
    review = monitoring.review_stored(opened, monitoring.latest_batches(opened, 3))
    assert review.lot_record()["batch"].tolist() == [name, "19", "20"]
