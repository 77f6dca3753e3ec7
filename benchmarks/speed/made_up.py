"""A made-up process of any size, for timing only."""

import numpy as np
import pandas as pd

from fruitcore.study.aim import Aim, Limit
from fruitcore.study.study import Study
from fruitcore.study.variable import Variable

AIM = Aim(
    goals={"energy": "min", "vitamin": "max"},
    limits={"moisture": Limit(high=19), "vitamin": Limit(low=48)},
)
SIZES = [(rows, inputs) for rows in (20, 2000, 100_000) for inputs in (3, 30)]
RESPONSES = ["energy", "vitamin", "moisture"]


def batches(rows: int, inputs: int, seed: int = 0) -> pd.DataFrame:
    """Three inputs matter much; each further one matters less than the one before."""
    random = np.random.default_rng([seed, rows, inputs])
    settings = random.uniform(0, 100, (rows, inputs)).round(1)
    x = settings / 50 - 1
    heat, time, air = x[:, :3].T
    rest = x[:, 3:] @ (0.4 * 0.6 ** np.arange(inputs - 3))
    means = [
        5 * np.exp(0.3 * time + 0.2 * heat + 0.2 * air**2) + 0.3 * rest,
        58 - 7 * heat - 3 * heat**2 - 3 * time + 2 * np.sin(2 * air) + rest,
        15 - 5 * np.tanh(0.7 * heat + 0.5 * time + 0.2 * air) + 0.5 * heat * time - rest,
    ]
    results = np.column_stack(means) + random.normal(0, [0.15, 1.0, 0.4], (rows, 3))
    return pd.DataFrame(np.hstack([settings, results.round(3)]), columns=[*setting_names(inputs), *RESPONSES])


def setting_names(inputs: int) -> list[str]:
    return [f"dial {i + 1}" for i in range(inputs)]


def study(name: str, inputs: int) -> Study:
    settings = [Variable(name=dial, role="setting") for dial in setting_names(inputs)]
    responses = [Variable(name=response, role="response") for response in RESPONSES]
    return Study(name=name, title=name, variables=(*settings, *responses), aim=AIM)
