"""The app in a process of its own, and a browser to drive it. Benchmarks use them too."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import sync_playwright

ROOT = Path(__file__).resolve().parents[1]
# Long, because a first run prepares the real model. Nothing that works waits this long.
PATIENCE = 900


def until(condition, seconds=60):
    """The first true value of `condition`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return value


@dataclass(frozen=True)
class App:
    url: str
    process: subprocess.Popen
    log: Path
    token: str = ""  # where the system cannot tell accounts apart

    def get(self, path):
        return self._ask("GET", path)

    def post(self, path):
        return self._ask("POST", path)

    def _ask(self, method, path):
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        direct.addheaders = [("authorization", f"Bearer {self.token}")]
        with direct.open(urllib.request.Request(self.url + path, method=method)) as response:
            return json.load(response)

    def clear_cards(self):
        """Wait for the jobs that pages show, and dismiss their outcomes."""

        def cleared():
            status = self.get("/api/status")
            for job in status["jobs"]:
                if job["state"] != "running":
                    self._ask("DELETE", f"/page/jobs/{job['id']}")
            return not (status["jobs"] or status["indexing"])

        until(cleared, PATIENCE)

    def settle(self, photos=None):
        """Wait until the model is ready and indexing is over, with so many `photos` if given."""

        def settled():
            status = self.get("/api/status")
            assert not [job for job in status["jobs"] if job["state"] == "failed"], status
            return status["ready"] and not status["indexing"] and photos in (None, status["photos"])

        until(settled, PATIENCE)


@contextmanager
def running(*arguments, cwd=None, **variables):
    """Runs `python -m ARGUMENTS` until the block ends. It must print its address."""
    with tempfile.TemporaryDirectory() as scratch:
        log = Path(scratch, "log")
        with log.open("wb") as output:
            process = subprocess.Popen(
                [sys.executable, "-m", *map(str, arguments)],
                stdout=output,
                stderr=subprocess.STDOUT,
                cwd=cwd or scratch,
                env=os.environ | {name: str(value) for name, value in variables.items()},
            )

        def address():
            assert process.poll() is None, log.read_text("utf-8")
            return re.search(r"(http://[\w.]+:\d+)/?(?:\?token=)?(\S*)\s", log.read_text("utf-8"))

        try:
            url, token = until(address).groups()
            yield App(url, process, log, "" if "PICSIFT_TOKEN" in variables else token)
        finally:
            process.terminate()
            try:
                process.wait(20)
            finally:
                process.kill()


def serving(library, *arguments, **variables):
    options = ["--library", library, "--port", 0, "--no-browser"]
    return running("picsift", "serve", *options, *arguments, **variables)


@contextmanager
def chromium():
    """$PICSIFT_CHROMIUM, else the system's, else Playwright's own."""
    path = os.environ.get("PICSIFT_CHROMIUM") or shutil.which("chromium")
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=path) as browser,
    ):
        yield browser
