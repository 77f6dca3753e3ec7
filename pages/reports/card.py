"""A window as one page to print and hang by the line."""

from fruitcore.models.predictor import Predictor
from fruitcore.optimise.window.odds_map import mappable, odds_map
from fruitcore.optimise.window.record import Record
from fruitcore.optimise.window.summaries import results_table, settings_table
from fruitcore.optimise.window.words import cautions, conditions_text, fruit_text, promise
from pages.charts.window_map import PRINTED, window_map
from pages.reports.rendering import picture, render

_ROWS_BESIDE_A_MAP = 10
_ROWS_AT_FULL_SIZE = 16


def card(record: Record, predictor: Predictor) -> str:
    """Self-contained HTML. `predictor` is the model behind the window."""
    window = record.window
    settings, results = settings_table(window), results_table(window).drop(columns="Passes at worst")
    if len(settings) + len(results) > _ROWS_BESIDE_A_MAP:
        results = results[: len(window.limits)]
    rows, image, held, shape = len(settings) + len(results), "", "", ""
    if rows <= _ROWS_BESIDE_A_MAP and mappable(predictor, window):
        odds = odds_map(predictor, window)
        drawing = window_map(odds, PRINTED).properties(width=560, height=230)
        image = picture(drawing.to_dict())
        held = conditions_text(window.study, odds.through, odds.others)
        shape = "black box" if len(mappable(predictor, window)) > 1 else "shaded band"
    return render(
        "card.html",
        record=record,
        study=window.study,
        fruit=fruit_text(window),
        tables={"settings": settings, "results": results},
        size=min(1, (_ROWS_AT_FULL_SIZE / rows) ** 0.9),
        promise=promise(window),
        cautions=cautions(window),
        picture=image,
        held=held,
        shape=shape,
    )
