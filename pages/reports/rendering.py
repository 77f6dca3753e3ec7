"""From a template and charts to one HTML file that needs nothing else."""

from base64 import b64encode
from pathlib import Path
from typing import Any

import jinja2
import vl_convert

_TEMPLATES = jinja2.Environment(loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True)
# Labels are measured in the renderer's own font. The spare room is for a reader who has only a wider one.
_CONFIG = {
    "font": "Liberation Sans, Arial, Helvetica, sans-serif",
    "padding": {"left": 30, "right": 15, "top": 5, "bottom": 5},
    "legend": {"columnPadding": 24},
}


def render(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(**values)


def picture(spec: dict[str, Any]) -> str:
    """A Vega-Lite specification as the `src` of an image, in which users' text cannot act as markup."""
    svg = vl_convert.vegalite_to_svg(spec, config=_CONFIG, allowed_base_urls=[])
    return f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"
