"""Starts the dashboard on loopback and drives it in Chromium."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).parents[2]
PATIENCE_MS = int(os.environ.get("PATIENCE_MS", 120_000))
expect.set_options(timeout=PATIENCE_MS / 2)


def chromium_path():
    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome", "chrome", "msedge")
    return next(filter(None, map(shutil.which, names)), None)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def serve(workspace, *, script=ROOT / "app.py", port=None, env=None, cwd=ROOT):
    """Yields the address of a dashboard on `workspace`. Its log lies beside that folder."""
    port = port or free_port()
    command = [sys.executable, "-m", "streamlit", "run", str(script), f"--server.port={port}", "--server.headless=true"]
    environment = os.environ | {"FRUITCORE_WORKSPACE": str(workspace)} | (env or {})
    with listening(command, port, Path(f"{workspace}.log"), env=environment, cwd=cwd):
        yield f"http://127.0.0.1:{port}"


@contextmanager
def listening(command, port, log, **options):
    """Runs a server until the block ends, which starts once it answers on `port`."""
    with log.open("w") as out, subprocess.Popen(command, stdout=out, stderr=out, **options) as server:
        try:
            while not _listens(port):
                assert server.poll() is None, log.read_text()
                time.sleep(0.05)
            yield server
        finally:
            server.terminate()
            try:
                server.wait(5)
            except subprocess.TimeoutExpired:
                server.kill()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def chromium(*flags):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium_path(), args=["--disable-gpu", *flags])
        yield browser
        browser.close()


class Visitor:
    """One person at the dashboard. Every action waits until the page has settled, and fails on a crash."""

    def __init__(self, browser, address, *, dark=False, width=1366, height=900):
        self.address = address
        self.context = browser.new_context(
            viewport={"width": width, "height": height}, color_scheme="dark" if dark else "light"
        )
        self.context.set_default_timeout(PATIENCE_MS)
        self.page = self.context.new_page()
        self.hosts = set()
        self.page.on("request", lambda request: self.hosts.add(urlsplit(request.url).hostname))

    def open(self, path="", panel=None):
        """`path` is "", "new-study", "photos", "workspace" or "study-NAME"."""
        self.page.goto(f"{self.address}/{path}" + (f"?panel={panel}" if panel else ""))
        self.page.get_by_role("heading", level=1).first.wait_for()
        return self.settle()

    def settle(self):
        # Idle for a moment on end, since one action may set off a second run.
        self.page.wait_for_function(
            """() => {
                const busy = !document.querySelector('[data-test-script-state=notRunning]')
                    || document.querySelector('[data-testid=stSkeleton]');
                if (busy || !window.idleSince) window.idleSince = performance.now();
                if (performance.now() - window.idleSince < 350) return false;
                window.idleSince = 0;
                return true;
            }""",
            polling=25,
        )
        crash = self.page.locator("[data-testid=stException], .st-key-crash")
        assert not crash.count(), f"The page crashed; see the server's log. {crash.first.inner_text()}"
        return self

    def panel(self, name):
        """Opens one of a study's panels, or else a tab."""
        button = self.page.locator(".st-key-panel").get_by_role("radio", name=name, exact=True)
        button.or_(self.page.get_by_role("tab", name=name, exact=True)).first.click()
        return self.settle()

    @property
    def panels(self):
        return self.page.locator(".st-key-panel").get_by_role("radio").all_inner_texts()

    def click(self, name, role="button"):
        self.page.get_by_role(role, name=name).first.click()
        return self.settle()

    def expand(self, title):
        self.page.locator("summary", has_text=title).first.click()
        self.settle()
        # It slides open once its content has arrived, and what is inside moves until then.
        self.page.wait_for_function("[...document.querySelectorAll('details')].every(d => !d.getAnimations().length)")
        return self

    def fill(self, label, value):
        field = self.page.get_by_label(label, exact=True).first
        field.fill(str(value))
        field.press("Enter")
        return self.settle()

    def choose(self, label, option):
        box = self.page.get_by_role("combobox", name=label).first
        # Scrolling closes an open list, so it has to be over first.
        box.scroll_into_view_if_needed()
        self.page.wait_for_timeout(200)
        box.click()
        self.page.get_by_role("option", name=option, exact=True).click()
        return self.settle()

    def nudge(self, label, key="ArrowRight", times=1):
        """Moves a slider with the keyboard."""
        slider = self.page.get_by_role("slider", name=label).first
        for _ in range(times):
            slider.press(key)
        self.page.wait_for_timeout(300)
        return self.settle()

    def upload(self, file, nth=0):
        with self.page.expect_response(lambda response: "upload_file" in response.url):
            self.page.locator("input[type=file]").nth(nth).set_input_files(file)
        return self.settle()

    def click_mark(self, key, nth=0):
        """Clicks a point of the chart in `st.container(key=key)`."""
        mark = self.page.locator(f".st-key-{key} .mark-symbol.role-mark path").nth(nth)
        mark.scroll_into_view_if_needed()
        box = mark.bounding_box()
        self.page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        self.page.wait_for_timeout(300)
        return self.settle()

    def download(self, name):
        with self.page.expect_download() as started:
            self.page.get_by_role("button", name=name).first.click()
        return Path(started.value.path()).read_bytes()

    @property
    def text(self):
        return self.page.get_by_test_id("stMain").inner_text().replace("\u2060", "")

    def screenshot(self, file):
        """The whole page, however long."""
        size = self.page.viewport_size
        tall = self.page.get_by_test_id("stMain").evaluate("main => main.scrollHeight")
        self.page.set_viewport_size(size | {"height": max(tall, size["height"])})
        self.page.wait_for_timeout(500)
        self.page.screenshot(path=file)
        self.page.set_viewport_size(size)
