"""The inputs that the models take as unknown, since one far value would bend a model everywhere."""

import numpy as np

from fruitcore.models.recipes import adapts
from fruitcore.study.study import Study
from fruitcore.study.usual import slips_among


def slipped(study: Study, points: np.ndarray) -> np.ndarray:
    found = np.zeros(points.shape, dtype=bool)
    for i, variable in enumerate(study.inputs if adapts(study) else ()):
        if not variable.category:
            found[:, i] = slips_among(points[:, i])
    return found
