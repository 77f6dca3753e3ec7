"""From a template and charts to one HTML file that needs nothing else."""

from base64 import b64encode
from pathlib import Path
from typing import Any

import jinja2
import vl_convert

_TEMPLATES = jinja2.Environment(loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True)
# Labels are measured in the renderer's own font. In a wider one, such as a browser's default, they would be cut off.
_FONT = "Liberation Sans, Arial, Helvetica, sans-serif"


def render(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(**values)


def picture(spec: dict[str, Any]) -> str:
    """A Vega-Lite specification as the `src` of an image, in which users' text cannot act as markup."""
    svg = vl_convert.vegalite_to_svg(spec, config={"font": _FONT}, allowed_base_urls=[])
    return f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"
