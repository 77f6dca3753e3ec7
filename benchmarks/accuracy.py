"""`auto` against stock models on real tables, its intervals' coverage, and the classifier on Koklu's dates.

python -m benchmarks.accuracy [--others] [--no-verdicts]  # about seven minutes; nothing here is timed
"""

import sys
import warnings
from dataclasses import dataclass
from unittest import mock

import numpy as np
import pandas as pd
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import GradientBoostingRegressor, HistGradientBoostingRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import StratifiedKFold
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from benchmarks.common import SHARED_DATA, print_table
from benchmarks.real_tables import MAIN, OTHERS, Case, case_of, cases
from fruitcore.models.fitting import fit
from fruitcore.models.recipes import TooFewRows
from fruitcore.study.points import to_points

SHUFFLES = 12
"""From one shuffle to the next, the ratios move by 0.02 or so."""
RIVALS = {
    "MLP": lambda seed: TransformedTargetRegressor(
        MLPRegressor(max_iter=2000, random_state=seed), transformer=StandardScaler()
    ),
    "quadratic": lambda _: make_pipeline(PolynomialFeatures(2), LinearRegression()),
    "boosting": lambda seed: GradientBoostingRegressor(random_state=seed),
    "histogram boosting": lambda seed: HistGradientBoostingRegressor(random_state=seed),
}


@dataclass(frozen=True)
class Score:
    rmse: float
    reported: float
    """The error that the fits themselves reported."""
    covered: float


def splits(case: Case) -> list[np.ndarray]:
    """A table of 13 runs or so leaves out one at a time."""
    distinct = len(case.rows.drop_duplicates([v.name for v in case.study.inputs]))
    return case.folds(0, distinct) if distinct <= 12 else [out for s in range(SHUFFLES) for out in case.folds(s)]


def rival_predictions(x: np.ndarray, y: np.ndarray, fresh: np.ndarray, seed: int) -> dict[str, np.ndarray]:
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return {
            name: make_pipeline(SimpleImputer(), StandardScaler(), make(seed)).fit(x, y).predict(fresh)
            for name, make in RIVALS.items()
        }


def rival_errors(case: Case) -> dict[str, float]:
    x = pd.get_dummies(case.rows[[v.name for v in case.study.inputs]], dtype=float).to_numpy()
    y = case.rows[case.response].to_numpy(dtype=float)
    misses = [
        pd.DataFrame(rival_predictions(x[~out], y[~out], x[out], seed)).sub(y[out], axis=0)
        for seed, out in enumerate(splits(case))
    ]
    return dict(np.sqrt((pd.concat(misses) ** 2).mean()))


def score(case: Case) -> Score:
    name, misses, inside, reported = case.response, [], [], []
    for out in splits(case):
        try:
            predictor = fit(case.study, case.training(out))
        except TooFewRows:
            continue
        points, truth = to_points(case.study, case.rows[out]), case.rows[name].to_numpy()[out]
        low, high = predictor.interval(points)[name]
        misses += list(predictor.predict(points)[name] - truth)
        inside += list((low <= truth) & (truth <= high))
        reported.append(predictor.reports[name].rmse_cv)
    found, claimed = (float(np.sqrt(np.mean(np.square(each)))) for each in (misses, reported))
    return Score(found, claimed, float(np.mean(inside)))


def date_accuracy(seed: int) -> float:
    rows = pd.read_csv(SHARED_DATA / "quality/koklu_date_fruit.csv")
    case, right = case_of("dates", rows, list(rows.columns[:-1]), ["Class"]), 0
    for inside, out in StratifiedKFold(10, shuffle=True, random_state=seed).split(rows, rows["Class"]):
        guess = fit(case.study, rows.iloc[inside]).predict(to_points(case.study, rows.iloc[out]))["Class"]
        right += np.sum(np.array(case.study["Class"].levels)[guess.astype(int)] == rows["Class"].iloc[out])
    return right / len(rows)


def row_of(case: Case, ours: Score, rivals: dict[str, float]) -> dict[str, object]:
    simple = min(rivals["MLP"], rivals["quadratic"])
    return {
        **{"Response": case.title, "Rows": len(case.rows), "auto": ours.rmse, **rivals},
        **{"auto / MLP": ours.rmse / rivals["MLP"], "auto / best": ours.rmse / min(simple, rivals["boosting"])},
        **{"auto / best, with histograms": ours.rmse / min(simple, rivals["histogram boosting"])},
        **{"reported / found": ours.reported / ours.rmse, "covered": ours.covered},
    }


def summary(table: pd.DataFrame) -> list[dict[str, object]]:
    def mean(column: str) -> float:
        return float(np.exp(np.log(table[column]).mean()))

    def covered(part: pd.DataFrame) -> float:
        return float(np.average(part["covered"], weights=part["Rows"]))

    figures = [
        ("RMSE over MLP's, geometric mean", mean("auto / MLP"), "at most 0.83; goal 0.70"),
        ("RMSE over the best rival's, geometric mean", mean("auto / best"), "at most 0.90"),
        ("The same, with histogram boosting as the booster", mean("auto / best, with histograms"), ""),
        ("Reported over found RMSE, geometric mean", mean("reported / found"), "near 1"),
        ("90% intervals, tables under 50 rows", covered(table[table["Rows"] < 50]), "0.87 to 0.95"),
        ("90% intervals, larger tables", covered(table[table["Rows"] >= 50]), "0.87 to 0.95"),
    ]
    return [dict(zip(("Measure", "Found", "Target"), figure, strict=True)) for figure in figures]


def main() -> None:
    others = "--others" in sys.argv
    if "--no-verdicts" in sys.argv:  # Shows what it costs that the mean stands in for a "not usable" response.
        mock.patch("fruitcore.models.report.verdict_of", return_value="rough").start()
    rows = [row_of(case, score(case), rival_errors(case)) for case in cases(OTHERS if others else MAIN)]
    print_table(rows)
    print_table(summary(pd.DataFrame(rows)))
    if len(sys.argv) == 1:
        dates = pd.Series(map(date_accuracy, range(SHUFFLES))).agg(["mean", "min", "max"])
        print_table([{"Koklu's dates": "10-fold accuracy", **dates.map("{:.2%}".format)}])


if __name__ == "__main__":
    main()
