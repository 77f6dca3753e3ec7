"""A study's columns at a glance, with no model: summaries, outliers and correlations."""

import numpy as np
import pandas as pd

from fruitcore.errors import UserError
from fruitcore.explain.correlation import Correlations
from fruitcore.explain.descriptives import outliers
from fruitcore.study.digits import number, p_words
from fruitcore.study.points import batch_names
from fruitcore.study.study import Study
from fruitcore.study.variable import Variable

MOST_NUMERIC_LEVELS = 12
"""A column with no more values than this was run at chosen levels."""


def numeric_variables(study: Study) -> list[Variable]:
    """Responses first."""
    return [v for v in (*study.responses, *study.inputs) if not v.category]


def outlier_table(study: Study, rows: pd.DataFrame, reach: float = 1.5) -> pd.DataFrame:
    """Values beyond `reach` interquartile ranges. A setting with few levels was chosen, so it has no outliers."""
    if not 0 < reach < np.inf:
        raise UserError(f"{reach:g} interquartile ranges make no fence. Use a number above 0, such as 1.5.")
    names = [
        v.name for v in numeric_variables(study) if v.role != "setting" or rows[v.name].nunique() > MOST_NUMERIC_LEVELS
    ]
    found = outliers(rows[names], reach)
    found.insert(0, "batch", batch_names(study, rows).loc[found.index])
    return found.reset_index(drop=True)


def summary_words(study: Study, summary: pd.DataFrame) -> pd.DataFrame:
    places = {"Mean": "mean", "SD": "sd", "Least": "min", "Median": "median", "Most": "max"}
    rows = [
        {"Column": study[row["name"]].title}
        | {title: number(row[key], row["sd"] / 10 if row["sd"] > 0 else None) for title, key in places.items()}
        | {
            "Values": f"{row['n']:,}",
            "Skewness": number(row["skewness"], 0.1),
            "Kurtosis": number(row["kurtosis"], 0.1),
        }
        | {"Normality p": p_words(row["normality_p"])}
        for row in summary.to_dict("records")
    ]
    return pd.DataFrame(rows)


def correlation_marks(found: Correlations) -> pd.DataFrame:
    starred = (found.p < 0.05) & ~np.eye(len(found.p), dtype=bool)
    return found.r.map("{:z.2f}".format) + starred.map({True: "*", False: ""}.get)


def correlation_table(found: Correlations) -> pd.DataFrame:
    return found.r.rename_axis("name").reset_index(allow_duplicates=True)


def closest_pair(study: Study, found: Correlations) -> str:
    strength = found.r.abs().where((found.p < 0.05) & ~np.eye(len(found.p), dtype=bool)).stack().dropna()
    if strength.empty:
        return "No two columns move together more than chance explains."
    first, second = strength.idxmax()
    r = found.r.at[first, second]
    how = "they rise together" if r > 0 else "one falls as the other rises"
    return f"{study[first].caption} and {study[second].caption} are tied most closely: {how} (r {r:.2f})."
