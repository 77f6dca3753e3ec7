"""Whether groups of batches differ, by the batches themselves and with no model."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from fruitcore.errors import UserError, quoted
from fruitcore.explain.anova import MOST_LEVELS, Anova, anova
from fruitcore.explain.letters import lettered
from fruitcore.study.digits import exact, number, p_words
from fruitcore.study.points import batch_names
from fruitcore.study.study import Study
from fruitcore.study.variable import Variable
from fruitcore.workflows.screening import MOST_NUMERIC_LEVELS, numeric_variables


@dataclass(frozen=True, eq=False)
class Comparison:
    values: pd.Series
    groups: pd.DataFrame
    """A column for each factor, under its name."""
    anova: Anova
    by_lot: bool
    """Whether batches of one lot and one group were averaged, since they are no independent repeats."""

    def letters(self, factor: str, test: str = "tukey", alpha: float = 0.05) -> pd.DataFrame:
        if factor not in self.anova.means:
            raise UserError(
                f"{quoted(factor)} moves together with the other factors, so its levels cannot be told apart. "
                "Compare by it alone, or drop one of the others."
            )
        return lettered(self.anova.means[factor], test, alpha)


def factors(study: Study, rows: pd.DataFrame) -> list[Variable]:
    """What the batches can be grouped by, natural groups first."""
    distinct = {v: rows[v.name].nunique() for v in study.variables if v.role != "id"}
    named = [v for v, n in distinct.items() if (v.category or v.role in ("block", "lot")) and 2 <= n <= MOST_LEVELS]
    numeric = sorted((v for v in study.inputs if not v.category and distinct[v] > 1), key=distinct.__getitem__)
    return named + numeric + [v for v in study.with_role("time") if distinct[v] > 1]


def groups_of(column: pd.Series) -> pd.Series:
    """Times by year (or month, or day), and numbers with many values by quarter of the batches."""
    if column.dtype.kind == "M":
        period = next((code for code in "YM" if column.dt.to_period(code).nunique() > 1), "D")
        return column.dt.to_period(period).astype("category").cat.rename_categories(str)
    if column.dtype.kind != "f":
        return column
    if column.nunique() <= MOST_NUMERIC_LEVELS:
        return column.astype("category").cat.rename_categories(exact)
    edges = np.unique(column.quantile([0, 0.25, 0.5, 0.75, 1]))
    words = [number(edge, np.diff(edges).min()) for edge in edges]
    labels = [f"{low} to {high}" for low, high in pairwise(words)]
    return pd.cut(
        column, edges.tolist(), labels=labels if len(set(labels)) == len(labels) else None, include_lowest=True
    )


def compare(study: Study, rows: pd.DataFrame, name: str, by: Sequence[str], *, interactions: bool = True) -> Comparison:
    if study[name] not in numeric_variables(study) or name in by:
        raise UserError(f"{quoted(name)} cannot be compared. Choose a numeric column that is not one of the factors.")
    values = rows[name]
    groups = pd.DataFrame({factor: groups_of(rows[factor]) for factor in by}, index=rows.index)
    lot = study.column("lot")
    if by and lot and lot not in by:
        lots = rows[lot].fillna("\0" + batch_names(study, rows))
        means = values.groupby([lots, *(groups[factor] for factor in groups)], observed=True).mean().dropna()
        if len(means) < (values.notna() & groups.notna().all(axis=1)).sum():
            levels = means.index.to_frame(index=False).drop(columns=lot)
            return Comparison(
                values, groups, anova(means.reset_index(drop=True), levels, interactions=interactions), True
            )
    return Comparison(values, groups, anova(values, groups, interactions=interactions), False)


def verdict_words(found: Comparison, variable: Variable, factor: Variable, alpha: float) -> str:
    """Of the first factor."""
    p = found.anova.table["p"].iloc[0]
    if p < alpha:
        return f"{variable.caption} differs by {factor.caption} more than chance explains (p {p_words(p)})."
    return f"Chance could explain how {variable.caption} differs by {factor.caption} (p {p_words(p)})."


def anova_words(study: Study, found: Comparison) -> pd.DataFrame:
    table = found.anova.table
    return pd.DataFrame(
        {
            "Source": [" × ".join(study[name].caption for name in term) for term in found.anova.terms] + ["Residual"],
            "p": table["p"].map(p_words),
            "F": table["f"].map(number),
            "Degrees of freedom": table["df"].map("{:,}".format),
            "Sum of squares": table["sum_of_squares"].map(number),
            "Mean square": table["mean_square"].map(number),
        }
    )


def letter_words(found: Comparison, letters: pd.DataFrame, variable: Variable) -> pd.DataFrame:
    counted, mean = "Lots" if found.by_lot else "Batches", f"Mean ({variable.unit})" if variable.unit else "Mean"
    return letters.set_axis(["Group", counted, mean, "Letters"], axis=1)
