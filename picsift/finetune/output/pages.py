"""The report as JSON, as one self-contained HTML page, and as a model card."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Any

from picsift.finetune.data.pairs import CheckedPhoto
from picsift.finetune.output.html import inline, render, write_private
from picsift.finetune.output.workspace import Workspace
from picsift.finetune.results import Report
from picsift.finetune.similarity.report import HeadReport

_PRIVATE = ("out", "illustrated", "examples", "label_changes")
_WIDTH, _HEIGHT = 400, 140  # a chart's plotting area, as in the template


@dataclass(frozen=True)
class Chart:
    points: str
    low: float
    high: float
    last_step: int
    best_x: float


def write_pages(
    workspace: Workspace,
    report: Report | HeadReport,
    photos: Sequence[CheckedPhoto] = (),
    loading_examples: str = "",
) -> None:
    """Write the folder's pages, which are safe to share, and the private page beside it.

    `photos` are those that the examples may show. `loading_examples` goes into the model card.
    """
    by_name = {photo.name: photo for photo in photos}
    prefix = "head_" if isinstance(report, HeadReport) else ""
    shared = _shareable(report)
    values = {
        "report": shared,
        "chart": _chart,
        "loading_examples": loading_examples,
        "on_hub": shared["base_model"] == report.base_model,
    }
    pages = {
        "report.json": json.dumps(shared, indent=2) + "\n",
        "report.html": render(f"{prefix}report.html", **values),
        "README.md": render(f"{prefix}card.md", **values),
    }
    for name, text in pages.items():
        (workspace.draft / name).write_text(text, encoding="utf-8", errors="replace")
    picture = cache(lambda name: inline(by_name[name]))
    page = render(f"{prefix}report.html", report=asdict(report), chart=_chart, picture=picture)
    write_private(workspace.illustrated_draft, page)


def _shareable(report: Report | HeadReport) -> dict[str, Any]:
    """The report without any of the user's photos, captions, labels or paths."""
    whole, base = asdict(report), Path(report.base_model)
    return {name: value for name, value in whole.items() if name not in _PRIVATE} | {
        "base_model": base.name if base.is_absolute() else report.base_model,
        "data": {name: whole["data"][name] for name in ("kind", "splits")},
    }


def _chart(stage: dict[str, Any], measure: str) -> Chart | None:
    known = [(p["step"], p[measure]) for p in stage["curve"] if p[measure] is not None]
    if not known:
        return None
    low, high = min(value for _, value in known), max(value for _, value in known)
    last = stage["curve"][-1]["step"]
    points = " ".join(
        f"{_WIDTH * step / last:.1f},{_HEIGHT * (high - value) / (high - low or 1):.1f}"
        for step, value in known[:: 1 + len(known) // 1000]
    )
    return Chart(points, low, high, last, _WIDTH * stage["best_step"] / last)
