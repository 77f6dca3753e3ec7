"""Each response against each input, as a grid of small curves.

This is HTML around one SVG picture, not Altair: it is redrawn at every move of a slider, and Vega alone would take a
quarter of the time that a move may. All words are in the HTML, where they wrap and follow the page's theme.
"""

from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape
from itertools import groupby
from typing import Any

import numpy as np

from fruitcore.study.aim import Limit
from fruitcore.study.digits import exact, number
from fruitcore.study.variable import Variable
from fruitcore.workflows.predicting import Profile
from pages.charts import theme

LEGEND = (
    "Each curve moves one condition and holds the others. Dot: the current value. Band: 90% of batches. "
    "Dashed red: a limit. Dotted grey: outside the data."
)

_Span = tuple[float, float]

# A cell is 1,000 units each way, and its curve takes these of them. kit/study.css puts the labels at the same shares.
_CELL = 1000
_ACROSS = (40, 960)
_UP = (930, 70)

_PAINTS = {
    "cell": f'fill="{theme.MUTED}" opacity=".07"',
    "band": f'fill="{theme.MAIN}" opacity=".2"',
    "guess": f'stroke="{theme.MUTED}" stroke-width="1.5" stroke-dasharray="2 3"',
    "curve": f'stroke="{theme.MAIN}" stroke-width="2.2"',
    "limit": f'stroke="{theme.LIMIT}" stroke-dasharray="5 4"',
    "dot": f'stroke="{theme.ACCENT}" stroke-width="8.5" stroke-linecap="round"',
}


def profile_grid(profiles: Sequence[Profile], responses: Sequence[Variable], limits: Mapping[str, Limit]) -> str:
    paths, rows = defaultdict[str, str](str), ""
    for row, response in enumerate(responses):
        limit = limits.get(response.name, Limit())
        bounds = [end for end in (limit.low, limit.high) if end is not None]
        span = _round_span(np.concatenate([bounds, *(np.ravel(p.curves[response.name]) for p in profiles)]))
        rows += f'{_title(response)}<div class="fc-ends">{_spans(map(exact, span[::-1]))}</div>'
        for end in bounds:
            paths["limit"] += f"M{_ACROSS[0]} {_place(end, span, row, _UP):.0f}H{len(profiles) * _CELL - _ACROSS[0]}"
        for column, profile in enumerate(profiles):
            heights = _place(np.array(profile.curves[response.name]), span, row, _UP)
            for paint, path in _cell(profile, heights, column, row):
                paths[paint] += path
    picture = _picture(paths, len(profiles), len(responses))
    return (
        f'<div class="fc-curves" style="--columns:{len(profiles)};--rows:{len(responses)}">{rows}'
        f'<img alt="Each result against each condition" src="{picture}">'
        f'<div class="fc-inputs">{"".join(map(_input_labels, profiles))}</div></div>'
    )


def _picture(paths: Mapping[str, str], columns: int, rows: int) -> str:
    """As an address, since Streamlit removes inline SVG. It stretches to any size, and its lines keep their width."""
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {columns * _CELL} {rows * _CELL}" '
        'preserveAspectRatio="none" fill="none">'
        + "".join(
            f'<path d="{paths[paint]}" {style} vector-effect="non-scaling-stroke"/>' for paint, style in _PAINTS.items()
        )
        + "</svg>"
    )
    return f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"


def _cell(profile: Profile, heights: np.ndarray, column: int, row: int) -> Iterator[tuple[str, str]]:
    """Paints with their paths. `heights` holds the prediction, low and high."""
    (left, right), (bottom, top) = (column * _CELL + x for x in _ACROSS), (row * _CELL + y for y in _UP)
    yield "cell", f"M{left} {top}H{right}V{bottom}H{left}Z"
    x, here = (_place(at, _span(profile), column, _ACROSS) for at in (profile.positions, profile.current))
    points, defined = np.vstack([x, heights]), np.isfinite(heights).all(axis=0)
    for across, y, low, high in _stretches(profile, points, defined):
        yield "band", f"M{_smooth(across, low)}L{_smooth(across[::-1], high[::-1])}Z"
        if profile.outside.any():
            yield "guess", f"M{_smooth(across, y)}"
    for across, y, _, _ in _stretches(profile, points, defined & ~profile.outside):
        yield "curve", f"M{_smooth(across, y)}"
    # A value typed beyond the range has no place on its curve.
    if left <= round(here) <= right and np.isfinite(height := np.interp(here, x, heights[0])):
        yield "dot", f"M{here:.0f} {height:.0f}h.1"


def _stretches(profile: Profile, points: np.ndarray, wanted: np.ndarray) -> list[list[list[float]]]:
    """The unbroken runs of the `wanted` columns of `points`."""
    if profile.input.category:
        # Levels have nothing between them, so each is a short step of its own.
        half = 0.36 * _CELL / len(wanted)
        return [[[x - half, x + half], *([y, y] for y in heights)] for x, *heights in points.T[wanted].tolist()]
    runs = [list(run) for keep, run in groupby(range(len(wanted)), wanted.__getitem__) if keep]
    return [points[:, run].tolist() for run in runs if len(run) > 1]


def _smooth(x: list[float], y: list[float]) -> str:
    """A path through evenly spaced points, which passes each in the direction of its neighbours' chord."""
    step = (x[1] - x[0]) / 3
    rises = [(y[1] - y[0]) / 3, *((b - a) / 6 for a, b in zip(y, y[2:], strict=False)), (y[-1] - y[-2]) / 3]
    pieces = (f"{a - step:.0f} {b - rise:.0f} {a:.0f} {b:.0f}" for a, b, rise in zip(x, y, rises, strict=True))
    next(pieces)
    return f"{x[0]:.0f} {y[0]:.0f}C{x[0] + step:.0f} {y[0] + rises[0]:.0f} {'S'.join(pieces)}"


def _span(profile: Profile) -> _Span:
    margin = 0.5 if profile.input.category else 0
    return profile.positions[0] - margin, profile.positions[-1] + margin


def _round_span(values: np.ndarray) -> _Span:
    finite = values[np.isfinite(values)]
    low, high = (finite.min(), finite.max()) if finite.size else (0, 1)
    unit = 10 ** np.floor(np.log10((high - low) / 2 or abs(high) or 1))
    bottom = np.floor(low / unit) * unit
    return bottom, max(np.ceil(high / unit) * unit, bottom + unit)


def _place(values: Any, span: _Span, cell: int, within: _Span) -> Any:
    return cell * _CELL + within[0] + (within[1] - within[0]) / (span[1] - span[0]) * (values - span[0])


def _input_labels(profile: Profile) -> str:
    variable = profile.input
    if variable.category:
        shown = variable.levels if len(variable.levels) <= 3 else [variable.levels[int(profile.current)]]
        ticks = f'<div class="fc-levels">{_spans(shown)}</div>'
    else:
        ticks = f'<div class="fc-ends">{_spans(min(exact(end), number(end), key=len) for end in _span(profile))}</div>'
    return f"<div>{ticks}{_title(variable)}</div>"


def _title(variable: Variable) -> str:
    unit = f" <small>({escape(variable.unit)})</small>" if variable.unit else ""
    return f"<b>{escape(variable.caption)}{unit}</b>"


def _spans(texts: Iterable[str]) -> str:
    return "".join(f"<span>{escape(text)}</span>" for text in texts)
