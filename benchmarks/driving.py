"""Start the app and drive it in Chromium, for the browser tests and the browser benchmark."""

import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
import urllib.request
from contextlib import contextmanager, suppress
from http.server import ThreadingHTTPServer
from urllib.parse import urlparse

CHROMIUM = next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)
# Seconds to wait for the app.
PATIENCE = float(os.environ.get("PATIENCE", 180))
_IDLE = """() => document.querySelector('[data-test-script-state=notRunning]')
    && document.querySelector('h1')
    && !document.querySelector('[data-stale=true], [data-testid=stSkeleton]')"""


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Server:
    def __init__(
        self, *options: str, command: list[str] | None = None, cwd=None, **environment: str
    ):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        program = command or [sys.executable, "-m", "molspace", "--no-browser", *options, "--port"]
        self._launch = {
            "args": [*program, str(self.port)],
            "env": os.environ | environment,
            "cwd": cwd,
        }

    def start(self) -> "Server":
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self.process = subprocess.Popen(**self._launch, stdout=self._log, stderr=subprocess.STDOUT)
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        for _ in range(3_000):
            with suppress(OSError), direct.open(f"{self.url}/_stcore/health", timeout=5):
                return self
            if self.process.poll() is not None:
                break
            time.sleep(0.02)
        raise RuntimeError(f"The app did not start:\n{self.output()}")

    def output(self) -> str:
        self._log.seek(0)
        return self._log.read().decode(errors="replace")

    def kill(self) -> None:
        import psutil

        with suppress(psutil.Error):
            for worker in psutil.Process(self.process.pid).children(recursive=True):
                worker.kill()
        self.process.kill()
        self.process.wait()

    __enter__ = start

    def __exit__(self, *_: object) -> None:
        self.kill()


@contextmanager
def serving(handler):
    """A stand-in for some other server, on loopback."""
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    flags = [
        "--enable-unsafe-swiftshader",
        "--disable-background-networking",
        "--disable-component-update",
    ]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=flags)
        yield browser
        browser.close()


class Visitor:
    """A tab that notes console errors, exceptions, and requests to any other host."""

    def __init__(self, browser, server: Server, patience: float = PATIENCE, **options):
        self.server, self.faults = server, []
        self.page = browser.new_context(
            viewport={"width": 1440, "height": 900}, **options
        ).new_page()
        self.page.set_default_timeout(1000 * patience)
        self.page.on("console", self._note_console)
        self.page.on("pageerror", lambda error: self.faults.append(str(error)))
        self.page.on("request", lambda request: self._note_address(request.url))
        self.page.on("websocket", lambda connection: self._note_address(connection.url))

    def _note_console(self, message) -> None:
        # On a deep link, Streamlit first asks for its endpoints under that path, and gets a 404.
        probing = "/_stcore/" in message.location.get("url", "") and "404" in message.text
        if message.type == "error" and not probing:
            self.faults.append(f"{message.text} at {message.location.get('url')}")

    def _note_address(self, url: str) -> None:
        if not url.startswith(("data:", "blob:")) and urlparse(url).hostname != "127.0.0.1":
            self.faults.append(f"request to {url}")

    def settle(self, quiet: int = 350) -> None:
        """Wait until the app has been idle twice, `quiet` milliseconds apart."""
        for _ in range(2):
            self.page.wait_for_timeout(quiet / 2)
            self.page.wait_for_function(_IDLE)
        self.faults += self.page.get_by_test_id("stException").all_inner_texts()

    def go(self, path: str = "") -> None:
        self.page.goto(f"{self.server.url}/{path}")
        self.settle()

    def click(self, name: str, role: str = "button") -> None:
        self.page.get_by_role(role, name=name).first.click()
        self.settle()

    def type(self, label: str, text: str) -> None:
        field = self.page.get_by_role("textbox", name=label).first
        field.fill(text)
        field.press("Enter")
        self.settle()

    def choose(self, label: str, option: str) -> None:
        field = self.page.get_by_role("combobox", name=re.compile(f"{re.escape(label)}$")).first
        field.click()
        field.fill(option)
        self.page.get_by_role("option").filter(has_text=option).first.click()
        self.settle()

    def upload(self, path) -> None:
        self.page.locator("input[type=file]").first.set_input_files(path)
        self.page.wait_for_timeout(500)
        self.settle()

    def text(self) -> str:
        return self.page.get_by_test_id("stMain").inner_text().replace("\u2060", "")
