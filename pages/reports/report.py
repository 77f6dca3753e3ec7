"""A whole study as one HTML file, for an auditor or a manager."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

import pandas as pd

from fruitcore.errors import UserError
from fruitcore.explain.drivers import effects_of
from fruitcore.models.predictor import Predictor
from fruitcore.optimise.front import find_front
from fruitcore.optimise.window.odds_map import mappable, odds_map
from fruitcore.optimise.window.search import find_window
from fruitcore.optimise.window.summaries import results_table, settings_table
from fruitcore.optimise.window.window import Window
from fruitcore.optimise.window.words import cautions, fruit_text, promise
from fruitcore.progress import Progress, silent
from fruitcore.study.aim import Aim
from fruitcore.study.digits import quantity
from fruitcore.workflows import scorecards
from fruitcore.workflows.explaining import entanglements, explainable, headline
from fruitcore.workflows.fronts import against_today, landmarks, notices
from fruitcore.workflows.issuing import issued_windows, model_behind
from fruitcore.workflows.studies import OpenStudy
from pages.charts.effects import ranked_bars
from pages.charts.front import front_scatter
from pages.charts.window_map import PRINTED, window_map
from pages.kit.text import in_plant_words
from pages.reports.rendering import picture, render

MOST_DRIVER_CHARTS = 8


@dataclass(frozen=True)
class Part:
    title: str = ""
    paragraphs: list[str] = field(default_factory=list)
    tables: list[pd.DataFrame] = field(default_factory=list)
    picture: str = ""


def study_report(opened: OpenStudy, predictor: Predictor, aim: Aim, progress: Progress = silent) -> str:
    writers = {
        "Operating window": _windows(opened, predictor, aim),
        "Trade-offs": _front(predictor, aim),
        "What drives the results": _drivers(predictor, aim),
        "How far to trust the models": _models(predictor),
        "The batches": _batches(opened),
    }
    sections = {}
    for i, (title, parts) in enumerate(writers.items()):
        progress(i / len(writers), title.lower())
        try:
            sections[title] = list(parts)
        except UserError as error:
            sections[title] = [Part(paragraphs=[str(error)])]
    sections = {title: parts for title, parts in sections.items() if parts}
    return render("report.html", opened=opened, study=opened.study, sections=sections, now=datetime.now(UTC))


def _picture(chart: Any, **size: int) -> str:
    return picture(chart.properties(width=560, **size).to_dict())


def _windows(opened: OpenStudy, predictor: Predictor, aim: Aim) -> Iterator[Part]:
    records = issued_windows(opened, predictor)
    for record in records:
        signed = f"Issued {record.created:%Y-%m-%d}{record.who and ' by '}{record.who}. {record.reason}"
        standing = f"{record.evidence.verdict.capitalize()}. {record.evidence.why}"
        yield _window(record.title, record.window, model_behind(opened, record), [signed, standing])
    if not records and predictor.study.settings:
        found = find_window(predictor, aim)
        if not isinstance(found, Window):
            raise UserError(in_plant_words(predictor.study, found.message))
        yield _window("Draft", found, predictor, ["No window is in force. This is the largest that the limits allow."])


def _window(title: str, window: Window, predictor: Predictor, standing: list[str]) -> Part:
    fruit = [f"Only for {fruit_text(window)}."] if window.study.givens else []
    drawn = (
        _picture(window_map(odds_map(predictor, window), PRINTED), height=280) if mappable(predictor, window) else ""
    )
    tables = [settings_table(window), results_table(window)]
    return Part(title, [*standing, *fruit, promise(window), *cautions(window)], tables, drawn)


def _front(predictor: Predictor, aim: Aim) -> Iterator[Part]:
    if predictor.study.settings:
        front = find_front(predictor, aim)
        names = list(front.goals)[:3] + [predictor.study.settings[0].name] * (len(front.goals) == 1)
        drawing = front_scatter(front, front.balanced, [predictor.study[n] for n in names], landmarks(predictor, front))
        words = [
            "Each dot is a best trade-off. The ring marks the balanced one, set beside today below.",
            *notices(front),
        ]
        yield Part("", words, against_today(predictor, front.conditions(front.balanced)), _picture(drawing, height=300))


def _drivers(predictor: Predictor, aim: Aim) -> Iterator[Part]:
    usable, left_out = explainable(predictor)
    yield Part(paragraphs=[*left_out, *entanglements(predictor.study, predictor.points)])
    for response in sorted(usable, key=lambda v: v.name not in aim.goals | aim.limits)[:MOST_DRIVER_CHARTS]:
        effects = effects_of(predictor, response.name)
        order = effects.order[:10]
        names, title = [effects.inputs[i].caption for i in order], f"Average effect on {response.title}"
        yield Part(
            response.caption,
            [headline(effects)],
            picture=_picture(ranked_bars(names, list(effects.importance[order]), title)),
        )


def _models(predictor: Predictor) -> Iterator[Part]:
    words = f"{scorecards.headline(predictor)}. Errors are measured on batches that the model had not seen."
    yield Part(paragraphs=[words], tables=[scorecards.scorecard(predictor)])


def _batches(opened: OpenStudy) -> Iterator[Part]:
    rows = []
    for variable in opened.study.with_role("setting", "given", "response"):
        values = opened.rows[variable.name]
        if variable.category:
            seen = ", ".join(variable.levels[:12])
        else:
            seen = f"{quantity(variable, values.min())} to {quantity(variable, values.max())}"
        rows.append((variable.caption, variable.role.replace("response", "result"), f"{values.count():,}", seen))
    yield Part(tables=[pd.DataFrame(rows, columns=["Column", "Role", "Values", "Range"])])
