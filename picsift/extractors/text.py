"""The words in a picture, line by line, as RapidOCR reads them."""

import threading
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
from PIL import Image

from picsift.extractors.protocol import Needs
from picsift.findings import Finding, Words
from picsift.photos.media import Media

TEXT = "text"

# Set by benchmarks/text.py: at 960 pixels, a sixth fewer of the words in street photos were read.
DETECTED_SIDE = 1280
# A longer picture, such as a scrolling screenshot, is read in overlapping pieces of this shape.
LONGEST_SHAPE = 2.4
OVERLAP = 0.15

_loading = threading.Lock()


class PictureText:
    name, version = TEXT, "1"
    needs = Needs(side=800)

    def extract(self, media: Media) -> Iterator[Finding]:
        image = media.photo().image
        with _loading:
            reader = _reader()
        along = int(image.height >= image.width)  # the axis that is cut
        for start, end, own_from, own_to in _pieces(image.size[along], image.size[1 - along]):
            corner = np.array([0, start] if along else [start, 0])
            piece = image.crop(
                (0, start, image.width, end) if along else (start, 0, end, image.height)
            )
            for line, outline in _lines(reader, piece):
                points = outline + corner
                if own_from <= points[:, along].mean() < own_to:
                    edges = np.clip([points.min(0), points.max(0)] / np.array(image.size), 0, 1)
                    left, top, right, bottom = edges.round(5).ravel().tolist()
                    yield Words(TEXT, line, box=(left, top, right, bottom))


def _pieces(length: int, breadth: int) -> Iterator[tuple[int, int, float, float]]:
    """Each piece's start and end, and the stretch whose lines are its own and no neighbour's."""
    size = max(round(breadth * LONGEST_SHAPE), DETECTED_SIDE)
    count = 1 + max(0, int(np.ceil((length - size) / (size * (1 - OVERLAP)))))
    starts = np.linspace(0, max(0, length - size), count).round()
    cuts = [-np.inf, *((starts[1:] + starts[:-1] + size) / 2), np.inf]
    for at, start in enumerate(starts.astype(int).tolist()):
        yield start, min(length, start + size), cuts[at], cuts[at + 1]


def _lines(reader: Any, piece: Image.Image) -> Iterator[tuple[str, Any]]:
    found = reader(piece)
    lines = getattr(found, "txts", None) or ()
    for line, outline in zip(lines, found.boxes if lines else (), strict=True):
        # Fences and folds are read as single letters, where a Chinese one would be a word.
        if sum(map(str.isalnum, line)) > 1:
            yield " ".join(line.split()), np.asarray(outline)


@cache
def _reader() -> Any:
    from rapidocr import RapidOCR

    models = files("rapidocr") / "models"  # named by path, so that it never downloads any
    return RapidOCR(
        params={
            "Global.log_level": "critical",
            "Global.use_cls": False,  # the picture is upright already
            # The indexer has a thread on each core.
            "EngineConfig.onnxruntime.intra_op_num_threads": 1,
            "EngineConfig.onnxruntime.inter_op_num_threads": 1,
            "Det.model_path": str(models / "PP-OCRv6_det_small.onnx"),
            "Det.limit_type": "max",
            "Det.limit_side_len": DETECTED_SIDE,
            "Rec.model_path": str(models / "PP-OCRv6_rec_small.onnx"),
            # Padding short lines to a common width costs more than reading them one by one.
            "Rec.rec_batch_num": 1,
            "Rec.rec_img_shape": [3, 48, 64],
        }
    )
