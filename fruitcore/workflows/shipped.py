"""The fits that ship with an example, so that none of its panels waits for one when first opened."""

import pandas as pd

from fruitcore.study.study import Study
from fruitcore.study.variable import Recipe
from fruitcore.workflows.monitoring import counts_to_watch, latest_batches
from fruitcore.workflows.studies import OpenStudy


def shipped_fits(example: OpenStudy) -> list[tuple[Study, pd.DataFrame]]:
    """The study, each sensor beside its linear baseline, and Monitor's model of the earlier batches."""
    study, rows = example.study, example.rows
    sensors = [*study.sensors, *(sensor.but(recipe=Recipe(kind="linear")) for sensor in study.sensors)]
    earlier = rows[~latest_batches(example, counts_to_watch(example)[0])]
    return [(study, rows), *((study.for_sensor(sensor), rows) for sensor in sensors), (study, earlier)]
