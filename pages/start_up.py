"""Work that is done once, before the first visitor, so that the first page is as quick as any other."""

import gc
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from importlib import import_module

from altair.utils.schemapi import disable_debug_mode

from fruitcore.errors import UserError
from fruitcore.store.workspace import Workspace
from fruitcore.threads import one_blas_thread
from fruitcore.workflows.studies import list_studies

_MAIN_PATH = [
    *(f"pages.{page}" for page in ("home", "study", "panels.predict", "panels.tradeoffs", "panels.window")),
    "fruitcore.optimise.nsga2",
    "scipy.optimize",
]


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    # Altair would check every part of a chart as it is built, and the whole once more at the end.
    disable_debug_mode()
    for module in _MAIN_PATH:
        import_module(module)
    # A workspace that cannot be opened is reported on the page.
    with suppress(UserError):
        list_studies(Workspace())
    # What is loaded by now lasts as long as the server, and need not be searched for garbage again.
    gc.freeze()
    # Set once for all visitors, since the setting belongs to the process.
    with one_blas_thread():
        yield
