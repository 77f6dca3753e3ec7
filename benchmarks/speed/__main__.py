"""`python -m benchmarks.speed [PART ...] [--write]`: every part by default; `--write` updates the manual."""

import io
import re
import sys
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import redirect_stdout
from itertools import tee
from pathlib import Path

from benchmarks.common import print_table
from benchmarks.speed import features, plain_script, repaint

PARTS = {"script": plain_script.measure, "repaint": repaint.measure, "features": features.measure}
PAGE = Path(__file__).parents[2] / "docs" / "benchmarks" / "speed.md"


def _write(rows: Iterable[Mapping[str, object]]) -> None:
    """Replaces the page's table that has the same first heading."""
    with redirect_stdout(io.StringIO()) as printed:
        print_table(rows)
    table = printed.getvalue().strip()
    old = re.compile(rf"^\|{re.escape(table.split('|')[1])}\|.*(\n\|.*)+", re.MULTILINE)
    PAGE.write_text(old.sub(lambda _: table, PAGE.read_text(encoding="utf-8"), count=1), encoding="utf-8")


for name in [argument for argument in sys.argv[1:] if argument != "--write"] or PARTS:
    with tempfile.TemporaryDirectory() as folder:
        shown, kept = tee(PARTS[name](Path(folder)))
        print_table(shown)
    if "--write" in sys.argv:
        _write(kept)
