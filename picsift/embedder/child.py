"""One-time jobs that need torch run in a child process, which takes its gigabytes with it.

This is a plain subprocess: multiprocessing would run the caller's script a second time.
"""

import importlib
import json
import os
import subprocess
import sys
import tempfile
from dataclasses import asdict
from typing import Any

from picsift.embedder.storage import writing_cache
from picsift.errors import ModelError, PicsiftError
from picsift.progress import OnProgress, Progress

START = "import json, sys; sys.path[:] = json.loads(sys.argv[1]); import {0}; {0}.serve()"


def run(job: str, arguments: list[Any], progress: OnProgress) -> Any:
    """Call `module:function` of this package with the arguments, then a progress callback."""
    paths = json.dumps([os.fspath(path) for path in sys.path])
    command = [
        sys.executable,
        "-P",
        "-c",
        START.format(__name__),
        paths,
        job,
        json.dumps(arguments),
    ]
    with (
        writing_cache(),
        tempfile.TemporaryFile() as log,
        subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=log
        ) as process,
    ):
        try:
            for line in process.stdout or ():
                kind, value = json.loads(line)
                if kind == "result":
                    return value
                if kind == "error":
                    raise ModelError(value)
                progress(Progress(**value))
            status = process.wait()
        finally:
            process.kill()
        log.seek(0)
        last_words = log.read().decode(errors="replace").strip().splitlines()
    cause = last_words[-1] if status > 0 and last_words else "it was killed, perhaps for memory"
    raise ModelError(f"Preparing the model failed: {cause}.")


def run_here(job: str, arguments: list[Any], progress: OnProgress) -> Any:
    module, function = job.split(":")
    work = getattr(importlib.import_module(f"{__package__}.{module}"), function)
    return work(*arguments, progress)


def serve() -> None:
    """The child's side. Once the parent has gone, the next message fails and ends the child."""
    messages = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # whatever a library prints must not mix with the messages

    def send(kind: str, value: object) -> None:
        messages.write(json.dumps([kind, value]) + "\n")
        messages.flush()

    def report(progress: Progress) -> None:
        send("progress", asdict(progress))

    try:
        with writing_cache():
            result = run_here(sys.argv[2], json.loads(sys.argv[3]), report)
    except PicsiftError as error:
        send("error", str(error))
    else:
        send("result", result)
