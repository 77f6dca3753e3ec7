"""Users' text, made safe for the places where Streamlit reads Markdown."""

import re

from fruitcore.errors import quoted
from fruitcore.study.study import Study

# No more than needed is escaped, since screen readers are given a label as it stands here.
_MARKUP = re.compile(r"[\\`*_\[\]<>~$#|&]|^ *\d*[-+=.)]", re.MULTILINE)
# Streamlit finds links, :shortcodes: and arrows after it has undone the escapes; a word joiner breaks them up unseen.
_LATE_MARKUP = re.compile(r":(?=[\w/+-])|@|www(?=\.)|[-<>](?=[->=])", re.IGNORECASE)


def plain(text: object) -> str:
    """`text` as it must be passed to a label, heading, alert or caption to appear literally."""
    broken_up = _LATE_MARKUP.sub("\\g<0>\u2060", str(text))
    return _MARKUP.sub(lambda found: f"{found[0][:-1]}\\{found[0][-1]}", broken_up).replace("\n", "  \n")


def in_plant_words(study: Study, message: str) -> str:
    """Messages quote the names that the command line takes. Pages know a variable by its caption."""
    for variable in study.variables:
        message = message.replace(quoted(variable.name), variable.caption)
    return message


def listed(items: list[str] | tuple[str, ...]) -> str:
    """As in: a, b and c."""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
