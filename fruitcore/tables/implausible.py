"""Values that look like slips of the hand. They are pointed out, and stored like any other."""

import numpy as np
import pandas as pd

from fruitcore.study.digits import exact, with_unit
from fruitcore.study.usual import Usual
from fruitcore.study.variable import Variable
from fruitcore.tables.cells import as_numbers, as_text


def implausible(variable: Variable, values: pd.Series, earlier: pd.Series) -> pd.Series:
    """A remark for each doubtful one of `values`, under the same index."""
    numbers = as_numbers(values)
    remarks = []
    if variable.role == "response":
        for bound, beyond, word in ((variable.low, numbers.lt, "lowest"), (variable.high, numbers.gt, "highest")):
            if bound is not None:
                remarks.append(
                    (beyond(bound), f"is beyond the {word} possible value, {with_unit(variable, exact(bound))}.")
                )
    usual = _usual(as_numbers(earlier), numbers)
    if (far := usual.excludes(numbers.to_numpy())).any():
        span = with_unit(variable, f"{usual.low:.4g} to {usual.high:.4g}")
        remarks.append((pd.Series(far, numbers.index), f"is far from the usual {span}."))
    found = pd.Series([], dtype="str")
    for where, remark in remarks:
        found = found.combine_first(as_text(numbers[where]) + f" {remark}")
    return found


def _usual(earlier: pd.Series, numbers: pd.Series) -> Usual:
    """The stored values alone where there are enough, so that a whole file in another unit stands out."""
    return Usual.of(earlier.to_numpy() if earlier.count() >= 8 else np.concatenate([earlier, numbers]))
