"""The report as JSON, as one self-contained HTML page, and as a model card."""

import base64
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

import jinja2

from picsift.finetune.data.embedding import load
from picsift.finetune.data.pairs import CheckedPhoto
from picsift.finetune.results import Report, TrainingStage
from picsift.finetune.similarity.report import HeadReport
from picsift.photos import thumbnail

_WIDTH, _HEIGHT = 400, 140  # a chart's plotting area, as in the template


@dataclass(frozen=True)
class Chart:
    points: str
    low: float
    high: float
    last_step: int
    best_x: float


def write_pages(folder: Path, report: Report | HeadReport, photos: Sequence[CheckedPhoto]) -> None:
    by_name = {photo.name: photo for photo in photos}

    @cache
    def picture(name: str) -> str:
        image = load(by_name[name], 224)
        image.thumbnail((240, 240))
        return "data:image/jpeg;base64," + base64.b64encode(thumbnail(image)).decode()

    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=jinja2.select_autoescape(["html"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters["percent"] = "{:.1%}".format
    templates.filters["points"] = lambda share: f"{100 * share:+.1f}"
    base = Path(report.base_model)  # a card gets shared, so it names no folder on this computer
    values = {
        "report": report,
        "base": base.name if base.is_absolute() else report.base_model,
        "picture": picture,
        "chart": _chart,
    }
    prefix = "head_" if isinstance(report, HeadReport) else ""
    pages = {
        "report.json": json.dumps(asdict(report), indent=2) + "\n",
        "report.html": templates.get_template(f"{prefix}report.html").render(values),
        "README.md": templates.get_template(f"{prefix}card.md").render(values),
    }
    for name, text in pages.items():
        (folder / name).write_text(text, encoding="utf-8", errors="replace")


def _chart(stage: TrainingStage, measure: str) -> Chart:
    known = [(p.step, value) for p in stage.curve if (value := getattr(p, measure)) is not None]
    low, high = min(value for _, value in known), max(value for _, value in known)
    last = stage.curve[-1].step
    points = " ".join(
        f"{_WIDTH * step / last:.1f},{_HEIGHT * (high - value) / (high - low or 1):.1f}"
        for step, value in known[:: 1 + len(known) // 1000]
    )
    return Chart(points, low, high, last, _WIDTH * stage.best_step / last)
