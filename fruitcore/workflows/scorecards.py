"""How well a study's models predict, as tables and sentences."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd

from fruitcore.models.metrics import NAMES, Metrics
from fruitcore.models.predictor import Predictor
from fruitcore.models.report import Report
from fruitcore.models.slips import slipped
from fruitcore.study.digits import exact, number, with_unit
from fruitcore.study.points import batch_names, to_points
from fruitcore.study.study import Study
from fruitcore.study.variable import Variable

_SLIPS_NAMED = 3
_VERDICTS = {"good": "✓ Good", "rough": "≈ Rough", "not usable": "✕ Not usable"}


def training_table(predictor: Predictor) -> pd.DataFrame:
    columns = ["model", "n", "rmse_cv", "r2_cv", "verdict"]
    rows = [[name, *(getattr(report, column) for column in columns)] for name, report in predictor.reports.items()]
    return pd.DataFrame(rows, columns=["response", *columns])


def accuracy(report: Report) -> float:
    return math.nan if report.confusion is None else float(report.confusion.trace() / report.confusion.sum())


def scorecard(predictor: Predictor) -> pd.DataFrame:
    """In words, a row for each response."""

    def row(response: Variable) -> dict[str, str]:
        report = predictor.reports[response.name]
        error = f"± {with_unit(response, number(report.rmse_cv))}" if math.isfinite(report.rmse_cv) else "–"
        return {
            "Result": response.caption,
            "Verdict": _VERDICTS[report.verdict],
            "Typical error": error if report.confusion is None else f"{1 - accuracy(report):.1%} wrong",
            "Variation explained": f"{min(max(report.r2_cv, 0), 0.999):.1%}" if math.isfinite(report.r2_cv) else "–",
            "Batches": f"{report.n:,}",
            "Model": model_words(report),
        }

    return pd.DataFrame(map(row, predictor.study.responses))


def headline(predictor: Predictor) -> str:
    verdicts = [report.verdict for report in predictor.reports.values()]
    if len(verdicts) == 1 or set(verdicts) == {"good"}:
        how = {"good": "is predicted well", "rough": "is predicted roughly", "not usable": "cannot be predicted yet"}
        return f"{'Every result' if len(verdicts) > 1 else predictor.study.responses[0].caption} {how[verdicts[0]]}"
    ways = {"good": "predicted well", "rough": "predicted roughly", "not usable": "not usable"}
    counts = [f"{verdicts.count(verdict)} {words}" for verdict, words in ways.items() if verdict in verdicts]
    return f"Of {len(verdicts)} results: {', '.join(counts)}"


def advice(predictor: Predictor) -> dict[str, list[Variable]]:
    """What would help, and the responses that it would help."""
    found: dict[str, list[Variable]] = {}
    for response in predictor.study.responses:
        if text := predictor.reports[response.name].advice:
            found.setdefault(text, []).append(response)
    return found


def slips(study: Study, rows: pd.DataFrame) -> list[str]:
    """A sentence on the inputs that the models do not believe, if there are any."""
    points = to_points(study, rows)
    if not len(places := np.argwhere(slipped(study, points))):
        return []
    names = batch_names(study, rows.iloc[places[:_SLIPS_NAMED, 0]])
    found = [
        f"{study.inputs[i].caption} {with_unit(study.inputs[i], exact(points[row, i]))} in batch {name}"
        for (row, i), name in zip(places, names, strict=False)
    ]
    more = f", and {len(places) - len(found):,} more" if len(places) > len(found) else ""
    return [
        f"Far from the other batches: {'; '.join(found)}{more}. The models take such a value as unknown, and use the "
        "rest of its batch. Correct it if it is a slip; if it is real, add batches at values in between."
    ]


def model_words(report: Report) -> str:
    if report.model == "derived":
        return "Computed from other results"
    if report.verdict == "not usable":
        return "Its average stands in"
    blend = " + ".join(f"{name} {weight:.0%}" for name, weight in report.parts.items())
    words = blend if len(report.parts) > 1 else report.model
    return words[0].upper() + words[1:]


def stretch_words(predictor: Predictor) -> str:
    if predictor.record.lots is None or predictor.study.column("lot"):
        return ""
    return (
        "Batches come in stretches with much the same inputs, so each stretch counts as a lot and is held out as one. "
        "If the sheet has a lot column, give it that role."
    )


def method_words(predictor: Predictor, response: Variable) -> str:
    study, report, lot = predictor.study, predictor.reports[response.name], predictor.study.column("lot")
    others = f"from the same {study[lot].caption}" if lot else "run at the same conditions"
    sentences = [f"Each batch is predicted by a model that saw neither it nor any batch {others}."]
    sentences += filter(None, [stretch_words(predictor)])
    if report.pinned:
        sentences.append(f"The design cannot do without {report.pinned} of the batches, so those are never held out.")
    if report.verdict == "not usable" and report.model != "derived":
        sentences.append(f"Shown is the model that was tried and set aside: {report.model}.")
    elif math.isfinite(report.noise_sd):
        scatter = with_unit(response, number(report.noise_sd))
        sentences.append(f"Batches at the same conditions scatter by about ± {scatter}, which no model can remove.")
    if report.tamed and report.verdict != "not usable":
        some = "One batch lies" if report.tamed == 1 else f"{report.tamed:,} batches lie"
        sentences.append(
            f"{some} far from the rest. Such batches pull the prediction less, but count in full in the error and "
            "the scatter."
        )
    if upset := sum(tail.upsets for tail in report.tails):
        sentences.append(f"Pass rates allow for {upset:,} in {report.tails[0].among:,} batches going far wrong.")
    if report.scale not in ("", "as measured"):
        sentences.append(f"It is modelled on a transformed scale ({report.scale}), where its scatter is more even.")
    return " ".join(sentences)


def measures(response: Variable, parts: Mapping[str, Metrics]) -> pd.DataFrame:
    """In words, a column for each of `parts` and a row for each measure, under all its names."""
    unit = response.unit
    units = {"mape": "%", "re": "%", "rmse": unit, "mae": unit, "mbe": unit, "mse": unit and f"{unit}, squared"}
    rows = [("Batches", *(f"{found.n:,}" for found in parts.values()))]
    for field in dict.fromkeys(NAMES.values()):
        names = ", ".join(name for name, known in NAMES.items() if known == field)
        title = f"{names} ({units[field]})" if units.get(field) else names
        rows.append((title, *(number(getattr(found, field)) for found in parts.values())))
    rows.append(("Lewis's grade", *(found.lewis_grade for found in parts.values())))
    return pd.DataFrame(rows, columns=["Measure", *map(str.capitalize, parts)])


def confusion_table(response: Variable, report: Report) -> pd.DataFrame:
    """Held-out counts: a row for each true level, a column for each predicted one."""
    return pd.DataFrame(report.confusion, index=response.levels, columns=response.levels)


def row_shares(confusion: pd.DataFrame) -> pd.DataFrame:
    return confusion.div(confusion.sum(axis=1).clip(lower=1), axis=0)


def level_scores(confusion: pd.DataFrame) -> pd.DataFrame:
    """In words, a row for each level."""
    right = pd.Series(np.diag(confusion), confusion.index, dtype=float)
    true, guessed = confusion.sum(axis=1), confusion.sum(axis=0)
    scores = pd.DataFrame({"Precision": right / guessed, "Recall": right / true, "F1": 2 * right / (true + guessed)})
    words = scores.map(lambda score: f"{score:.1%}" if math.isfinite(score) else "–")
    return words.assign(Batches=true.map("{:,}".format)).rename_axis("Level").reset_index()
