"""Tabs and expanders whose content is computed only while it is open."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from pages.kit.show import plain_errors


def lazy_tabs(parts: Mapping[str, Callable[[], object]], key: str, **options: Any) -> None:
    for tab, content in zip(st.tabs(list(parts), key=key, on_change="rerun", **options), parts.values(), strict=True):
        if tab.open:
            with tab, plain_errors():
                content()


def lazy_expander(title: str, content: Callable[[], object], key: str, icon: str | None = None, **options: Any) -> None:
    box = st.expander(title, key=key, icon=icon, on_change="rerun", **options)
    if box.open:
        with box, plain_errors():
            content()
