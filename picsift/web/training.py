"""Start fine-tuning in a process of its own, follow it, and find what earlier runs made."""

import json
import re
import subprocess
import sys
import threading
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from picsift.errors import Cancelled, InputError, ModelError
from picsift.library import Library
from picsift.progress import Progress
from picsift.web.jobs import Job, Jobs

_NAME = re.compile(r"\w[\w -]{0,59}")
_START = "import sys; sys.path[:] = sys.argv[1:]; from picsift.web.trainer import main; main()"


@dataclass(frozen=True)
class Run:
    """`losses` grows by a step and its loss as training goes."""

    name: str
    job: Job[None]
    losses: list[tuple[int, float]] = field(repr=False)


class Training:
    def __init__(self, library: Library, jobs: Jobs) -> None:
        self._library, self._jobs = library, jobs
        self._folder = library.folder / "models"
        self._lock = threading.Lock()
        self.run: Run | None = None

    def models(self) -> dict[str, Path]:
        """The folders of finished runs by name, the latest first."""
        reports = sorted(self._folder.glob("*/report.json"), key=lambda p: -p.stat().st_mtime)
        return {report.parent.name: report.parent for report in reports}

    def start(self, name: str, data: dict[str, Any], options: dict[str, Any]) -> None:
        """`data` has the fields of `finetune.Data`, and `options` those of `Settings`."""
        name = name.strip()
        if not _NAME.fullmatch(name):
            raise InputError("Name the model with up to 60 letters, digits, spaces and hyphens.")
        if (self._folder / name).exists():
            raise InputError(f"There is a model named “{name}” already: choose another name.")
        model = self._library.revision().model
        order = {"data": data, "out": str(self._folder / name), "model": model, **options}
        order["library"] = str(self._library.folder)
        losses: list[tuple[int, float]] = []
        with self._lock:
            if self.run and self.run.job.running:
                raise InputError("One model is being trained already.")
            job = Job[None]("Fine-tuning", lambda job: _follow(order, job, losses))
            self.run = Run(name, self._jobs.add(job), losses)


def _follow(order: dict[str, Any], job: Job[None], losses: list[tuple[int, float]]) -> None:
    command = [sys.executable, "-c", _START, *sys.path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        assert child.stdin and child.stdout
        threading.Thread(target=_stop_on_request, args=[job, child], daemon=True).start()
        with child.stdin:
            child.stdin.write(json.dumps(order).encode())
        for line in child.stdout:
            kind, value = json.loads(line)
            if kind == "progress" and not job.stopping.is_set():
                job.report(Progress(**value))
            elif kind == "step" and value["step"] == 0:
                losses.clear()  # each stage of training has a curve of its own
            elif kind == "step" and value["loss"] is not None:
                losses.append((value["step"], value["loss"]))
            elif kind == "verdict":
                job.message = value
            elif kind == "error":
                raise InputError(value)
    if not job.message:
        if job.stopping.is_set():
            raise Cancelled("Fine-tuning was stopped.")
        raise ModelError("Training ended unexpectedly, perhaps for lack of memory.")


def _stop_on_request(job: Job[None], child: subprocess.Popen[bytes]) -> None:
    while child.poll() is None:
        if job.stopping.wait(0.5):
            child.terminate()
            return
