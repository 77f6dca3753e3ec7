"""Times in the browser, by the page's own clock."""

from collections.abc import Callable
from contextlib import closing
from http.client import HTTPConnection
from typing import Any

_WATCH = """() => {
    window.watch?.observer.disconnect();
    const watch = window.watch = {start: null, end: null};
    const inResult = node => (node.closest ? node : node.parentElement)?.closest(
        '[data-testid=stVegaLiteChart], [data-testid=stAlert], [data-testid=stHtml], [data-testid=stDataFrame]');
    for (const kind of ['keydown', 'pointerdown'])
        document.addEventListener(kind, event => watch.start ??= event.timeStamp, {capture: true, once: true});
    watch.observer = new MutationObserver(changes => {
        if (changes.some(change => inResult(change.target)))
            requestAnimationFrame(() => setTimeout(() => watch.end = performance.now()));
    });
    const kinds = {subtree: true, childList: true, attributeFilter: ['d'], characterData: true};
    watch.observer.observe(document.body, kinds);
}"""


def until_painted(visitor: Any, action: Callable[[], object]) -> float:
    """Seconds from the key or click of `action` to the last repaint of a chart, table or message."""
    visitor.page.evaluate(_WATCH)
    action()
    visitor.page.wait_for_function("window.watch.end > window.watch.start", polling=100)
    visitor.settle()
    return float(visitor.page.evaluate("(window.watch.end - window.watch.start) / 1000"))


def slider_move(visitor: Any, turn: int) -> float:
    """One step of the first slider, down on even turns and back on odd ones."""
    slider = visitor.page.get_by_role("slider").first
    return until_painted(visitor, lambda: slider.press("ArrowRight" if turn % 2 else "ArrowLeft"))


def answering(address: str) -> None:
    """Waits until the server has started. It takes connections before that, and keeps them waiting."""
    with closing(HTTPConnection(address.removeprefix("http://"))) as connection:
        connection.request("GET", "/_stcore/health")
        connection.getresponse()


def page_load(visitor: Any, path: str) -> float:
    """Seconds from asking for a study's page until its predictions and curves are there."""
    visitor.page.goto(f"{visitor.address}/{path}", wait_until="commit")
    visitor.page.locator(".fc-card").first.wait_for()
    visitor.page.locator(".fc-curves img").wait_for()
    seconds = float(visitor.page.evaluate("performance.now() / 1000"))
    visitor.settle()
    return seconds
