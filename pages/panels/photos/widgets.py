"""The upload box and the page numbers that the photo panels share."""

import math
from collections.abc import Sequence
from typing import Any, BinaryIO, TypeVar

import streamlit as st

from fruitcore.photos.decoding import SUFFIXES

T = TypeVar("T")


def uploader(label: str, key: str, **options: Any) -> list[tuple[str, BinaryIO]]:
    return named(st.file_uploader(label, ["zip", *SUFFIXES], accept_multiple_files=True, key=key, **options))


def named(uploads: Sequence[Any]) -> list[tuple[str, BinaryIO]]:
    return [(upload.name, upload) for upload in uploads]


def page_of(items: Sequence[T], size: int, key: str) -> Sequence[T]:
    """Draws the page numbers, where there is more than one page."""
    pages = math.ceil(len(items) / size)
    page = st.pagination(pages, key=f"{key} {pages}") if pages > 1 else 1
    return items[(page - 1) * size : page * size]
