"""From a study and its rows to a predictor."""

from dataclasses import replace

import numpy as np
import pandas as pd

from fruitcore.errors import UserError
from fruitcore.models.borrowing import MORE_CONDITIONS, Lender
from fruitcore.models.chunks import spread_over
from fruitcore.models.classification import classify, shares
from fruitcore.models.classifier import Classifier
from fruitcore.models.derivation import Record
from fruitcore.models.encoding import Encoding
from fruitcore.models.member import Learned, Target
from fruitcore.models.network.design import Design
from fruitcore.models.networks import learn_design
from fruitcore.models.noise import shrunk_correlation
from fruitcore.models.predictor import Predictor
from fruitcore.models.recipes import TooFewRows, adapts, check, fit_key, recipe_of
from fruitcore.models.regression import averaged, regress
from fruitcore.models.regressor import Average, Regressor
from fruitcore.models.report import FEWEST_ROWS, Report, unlearnable
from fruitcore.models.sample import Sample, codes
from fruitcore.models.scale import bounded
from fruitcore.models.slips import slipped
from fruitcore.models.stretches import Log
from fruitcore.models.support import Support
from fruitcore.models.tails import tails_of
from fruitcore.progress import Progress, silent
from fruitcore.study.points import as_numbers as as_numbers
from fruitcore.study.points import to_points
from fruitcore.study.study import Study
from fruitcore.study.variable import Variable
from fruitcore.threads import one_blas_thread

_KEPT_POINTS = 2000
_MOST_FEATURES, _MOST_CLASSES = 600, 100


def fit(study: Study, rows: pd.DataFrame, progress: Progress = silent) -> Predictor:
    """Each response trains on the rows that have it, and is validated on the way."""
    measured = [v for v in study.responses if not v.rule]
    _check(study, measured)
    with one_blas_thread():
        work = _Fitting(study, rows, measured)
        work.train_networks(progress)
        # The most often measured go first, so that the others can borrow from them.
        for done, response in enumerate(sorted(measured, key=lambda v: -work.conditions[v.name])):
            progress(done / len(measured), f"Fitting and checking {response.caption}")
            work.learn(response)
        return work.predictor(fit_key(study, rows))


def _check(study: Study, measured: list[Variable]) -> None:
    for response in measured:
        check(recipe_of(study, response))
        if len(response.levels) > _MOST_CLASSES:
            raise UserError(
                f'"{response.name}" has {len(response.levels):,} different values; a categorical response can have '
                f"{_MOST_CLASSES}. Make it a number, or ignore it."
            )
    if sum(len(v.levels) or 1 for v in study.inputs) > _MOST_FEATURES:
        widest = max(study.inputs, key=lambda v: len(v.levels))
        remedy = f'Make "{widest.name}" the lot, or ignore it.' if widest.levels else "Ignore some columns."
        raise UserError(f"The inputs and their levels number more than {_MOST_FEATURES}. {remedy}")


class _Fitting:
    def __init__(self, study: Study, rows: pd.DataFrame, measured: list[Variable]) -> None:
        self.study, self.measured, self.points = study, measured, to_points(study, rows)
        self.points[slipped(study, self.points)] = np.nan
        lot, blocks = study.column("lot"), [rows[v.name].to_numpy() for v in study.with_role("block")]
        self.lots = np.where(rows[lot].isna(), np.nan, codes(rows[lot].to_numpy())) if lot else None
        self.blocks = codes(*blocks) if blocks else None
        self.values = {v.name: as_numbers(v, rows[v.name]) for v in measured}
        self.has_inputs = ~np.isnan(self.points).all(axis=1)
        known = [self.has_inputs & np.isfinite(values) for values in self.values.values()]
        runs = codes(*self.points.T)
        self.conditions = {name: len(np.unique(runs[each])) for name, each in zip(self.values, known, strict=True)}
        if (most := max(self.conditions.values(), default=0)) < FEWEST_ROWS:
            raise TooFewRows(FEWEST_ROWS - most)
        self.used, self.distinct = np.any(known, axis=0), most
        self.levels = [len(v.levels) for v in study.inputs]
        self.encoding = Encoding.of(self.points[self.used], self.levels, adapt=adapts(study))
        if not lot:
            log = Log(self.encoding, self.points, self.blocks, dated=bool(study.column("time")))
            self.lots = log.lots(_as_amounts(v, self.values[v.name]) for v in measured)
        self.samples: dict[bytes, Sample] = {}
        self.networks: dict[str, Learned] = {}
        self.models: dict[str, Regressor | Average | Classifier] = {}
        self.reports: dict[str, Report] = {}
        self.held_out = {name: np.full(len(rows), np.nan) for name in self.values}
        self.errors = {name: np.full(len(rows), np.nan) for name in self.values}

    def _sample(self, values: np.ndarray) -> tuple[Sample, np.ndarray]:
        """The rows that have `values` (any of them, if a matrix), and which those are."""
        known = self.has_inputs & np.isfinite(values.reshape(len(values), -1)).any(axis=1)
        if (key := known.tobytes()) not in self.samples:
            self.samples = {key: Sample.of(self.encoding, self.points[known], values[known], *self._labels(known))}
        return replace(self.samples[key], values=values[known]), known

    def _labels(self, chosen: np.ndarray) -> tuple[np.ndarray | None, np.ndarray | None]:
        """The lot and the block of the chosen rows. A blank lot is NaN."""
        lots = None if self.lots is None else self.lots[chosen]
        return lots, None if self.blocks is None else self.blocks[chosen]

    def train_networks(self, progress: Progress) -> None:
        """Responses that follow the study's recipe share one network; one with its own recipe has its own."""
        asking = [v for v in self.measured if recipe_of(self.study, v).kind == "network" and not v.category]
        able = [v for v in asking if not unlearnable(self._sample(self.values[v.name])[0])]
        for team in filter(None, [[v for v in able if not v.recipe], *([v] for v in able if v.recipe)]):
            progress(0, "Training the network")
            sample, _ = self._sample(np.column_stack([self.values[v.name] for v in team]))
            columns = [column[np.isfinite(column)] for column in sample.values.T]
            targets = [Target.of(bounded(v, column), column) for v, column in zip(team, columns, strict=True)]
            learned = learn_design(Design.of(recipe_of(self.study, team[0]).options), sample, targets)
            for v, each, column in zip(team, learned, sample.values.T, strict=True):
                self.networks[v.name] = replace(each, held_out=each.held_out[np.isfinite(column)])

    def learn(self, response: Variable) -> None:
        name, kind = response.name, recipe_of(self.study, response).kind
        sample, known = self._sample(self.values[name])
        report = unlearnable(sample)
        if report and report.n < 2:
            self.reports[name] = report
            return
        if response.category:
            levels = len(response.levels)
            self.models[name], report = (
                (shares(sample.values, levels), report) if report else classify(kind, sample, levels)
            )
        else:
            plain, network = bounded(response, sample.values), self.networks.get(name)
            lenders = self._lenders(sample, known)
            outcome = averaged(sample, plain, report) if report else regress(kind, sample, plain, network, lenders)
            self.models[name], report = outcome.model, replace(outcome.report, tails=tails_of(outcome.errors))
            self.held_out[name][known], self.errors[name][known] = outcome.held_out, outcome.errors
        self.reports[name] = replace(report, rows=np.flatnonzero(known)[report.rows])

    def _lenders(self, sample: Sample, known: np.ndarray) -> list[Lender]:
        return [
            Lender(name, model, self.values[name][known], self.held_out[name][known])
            for name, model in self.models.items()
            if isinstance(model, Regressor) and self.conditions[name] >= MORE_CONDITIONS * sample.distinct
        ]

    def predictor(self, key: str) -> Predictor:
        models = {name: self.models[name] for name in self.values if name in self.models}
        errors = np.column_stack([self.errors[name] for name in models])
        correlation, points = shrunk_correlation(errors[self.used], self.distinct), self.points[self.used]
        typical = np.array([_typical(v, column) for v, column in zip(self.study.inputs, points.T, strict=True)])
        kept = np.flatnonzero(self.used)[spread_over(len(points), _KEPT_POINTS)]
        values, held_out = ({name: part[name][kept] for name in part} for part in (self.values, self.held_out))
        record = Record(kept, self.points[kept], *self._labels(kept), values, held_out, len(points))
        support = Support.of(points, self.levels)
        return Predictor(self.study, key, self.encoding, models, self.reports, record, correlation, support, typical)


def _as_amounts(response: Variable, values: np.ndarray) -> np.ndarray:
    """For a category, whether each row has its commonest level."""
    return np.where(np.isnan(values), np.nan, values == _typical(response, values)) if response.category else values


def _typical(variable: Variable, column: np.ndarray) -> float:
    known = column[~np.isnan(column)]
    if not len(known):
        return 0 if variable.category else variable.low or 0
    # The mean of two middle values may end in 999999, and is shown to the user.
    return float(np.bincount(known.astype(int)).argmax() if variable.category else f"{np.median(known):.14g}")
