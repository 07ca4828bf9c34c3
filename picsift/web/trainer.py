"""The process that fine-tunes for the app. It reads one order, and reports in lines of JSON.

If the app has gone, the next line cannot be written, and that ends the training.
"""

import json
import os
import signal
import sys
from dataclasses import asdict

from picsift.errors import PicsiftError
from picsift.finetune import Data, finetune
from picsift.library import with_confirmed


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the app's to handle
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # so that unfinished files are removed
    lines = os.fdopen(os.dup(1), "w", encoding="ascii", buffering=1)
    os.dup2(2, 1)  # whatever a library prints must not land among the lines

    def tell(kind: str, value: object) -> None:
        lines.write(json.dumps([kind, value]) + "\n")

    order = json.load(sys.stdin)
    try:
        report = finetune(
            with_confirmed(Data(**order.pop("data")), order.pop("library"), model=order["model"]),
            progress=lambda progress: tell("progress", asdict(progress)),
            on_step=lambda point: tell("step", asdict(point)),
            **order,
        )
    except PicsiftError as error:
        tell("error", str(error))
    else:
        tell("verdict", report.verdict)
