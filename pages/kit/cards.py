"""Predicted results as a row of cards."""

from collections.abc import Iterable
from html import escape

import numpy as np

from fruitcore.study.derived import Index, index_class
from fruitcore.study.digits import limit_signs, number
from fruitcore.workflows.predicting import Reading

_STANDINGS = {
    "inside": ("good", "✓ Meets limit"),
    "unsure": ("doubt", "! May miss limit"),
    "outside": ("bad", "✕ Misses limit"),
}
_VERDICTS = {"rough": "Rough model", "not usable": "Not predictable: the average is shown"}


def cards_html(readings: Iterable[Reading]) -> str:
    return f'<div class="fc-cards">{"".join(map(_card, readings))}</div>'


def _card(reading: Reading) -> str:
    response = reading.response
    if isinstance(reading.value, str):
        value, notes = reading.value, [f"{reading.chance:.0%} likely"]
    else:
        value, low, high = (number(x, reading.margin) for x in (reading.value, reading.low, reading.high))
        notes = [f"90% range: {low} to {high}"]
        if isinstance(response.rule, Index):
            notes.append(f"Class {index_class(np.array([reading.value]))[0]:.0f} of 5")
    if reading.verdict in _VERDICTS:
        notes.append(_VERDICTS[reading.verdict])
    status = ""
    if reading.limit:
        tone, words = _STANDINGS[reading.standing]
        status = f'<div class="fc-status fc-{tone}">{words} {limit_signs(reading.limit)}</div>'
    return (
        f'<div class="fc-card"><div class="fc-name">{escape(response.caption)}</div>'
        f'<div class="fc-value">{escape(value)} <small>{escape(response.unit)}</small></div>'
        + "".join(f'<div class="fc-note">{escape(note)}</div>' for note in notes)
        + f"{status}</div>"
    )
