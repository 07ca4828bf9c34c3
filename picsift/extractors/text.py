"""Extract the text in a picture, line by line, with RapidOCR."""

import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
from PIL import Image

from picsift.extractors.protocol import Needs
from picsift.findings import Finding, Words
from picsift.photos.limits import return_freed_memory
from picsift.photos.media import Media

TEXT = "text"

# Set by benchmarks/text.py: at 960 pixels, a sixth fewer of the words in street photos were read.
DETECTED_SIDE = 1280
# A longer picture, such as a scrolling screenshot, is read in overlapping pieces of this shape.
LONGEST_SHAPE = 2.4
OVERLAP = 0.15
_LEAST_SCORE = 0.5  # RapidOCR's own default
# Upside-down lines are read as nonsense with scores of 0.55 to 0.85, and clear ones with over 0.95.
_SURE_SCORE = 0.9
_TRIED_LINES = 3

_loading = threading.Lock()


class PictureText:
    name, version = TEXT, "2"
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
            for line, outline in reader.lines(piece):
                points = outline + corner
                if own_from <= points[:, along].mean() < own_to:
                    edges = np.clip([points.min(0), points.max(0)] / np.array(image.size), 0, 1)
                    left, top, right, bottom = edges.round(5).ravel().tolist()
                    yield Words(TEXT, line, box=(left, top, right, bottom))


def _pieces(length: int, breadth: int) -> Iterator[tuple[int, int, float, float]]:
    """Yield each tile's start and end, and the range in which it keeps the lines that it finds."""
    size = max(round(breadth * LONGEST_SHAPE), DETECTED_SIDE)
    count = 1 + max(0, int(np.ceil((length - size) / (size * (1 - OVERLAP)))))
    starts = np.linspace(0, max(0, length - size), count).round()
    cuts = [-np.inf, *((starts[1:] + starts[:-1] + size) / 2), np.inf]
    for at, start in enumerate(starts.astype(int).tolist()):
        yield start, min(length, start + size), cuts[at], cuts[at + 1]


class _Reader:
    """RapidOCR's two steps: detect the outlines of lines, then recognise the words in each."""

    def __init__(self) -> None:
        from rapidocr import RapidOCR

        models = files("rapidocr") / "models"  # named by path, so that it never downloads any
        self._ocr: Any = RapidOCR(
            params={
                "Global.log_level": "critical",
                # Recognition runs in the indexer's threads, of which each core has one.
                "EngineConfig.onnxruntime.intra_op_num_threads": 1,
                "EngineConfig.onnxruntime.inter_op_num_threads": 1,
                "Det.limit_type": "max",
                "Det.limit_side_len": DETECTED_SIDE,
                "Rec.model_path": str(models / "PP-OCRv6_rec_small.onnx"),
                # Padding short lines to a common width costs more than reading them one by one.
                "Rec.rec_batch_num": 1,
                "Rec.rec_img_shape": [3, 48, 64],
            }
        )
        self._ocr.text_det = _detector(str(models / "PP-OCRv6_det_small.onnx"), self._ocr.cfg.Det)
        # Detection takes up to 250 MB, so it runs on one picture at a time, with all the cores.
        self._detecting = ThreadPoolExecutor(1, "Detecting text")

    def lines(self, picture: Image.Image) -> Iterator[tuple[str, Any]]:
        """Yield each line's text and (4, 2) outline in reading order, at any page rotation."""
        from rapidocr.main import RapidOCRError
        from rapidocr.utils.process_img import map_boxes_to_original

        pixels, changes = self._ocr.preprocess_img(self._ocr.load_img(picture))
        try:
            crops, found = self._detecting.submit(self._detect, pixels, changes).result()
        except RapidOCRError:  # it found no text
            return
        outlines = map_boxes_to_original(found.boxes, changes, picture.height, picture.width)
        width, height = np.ptp(outlines, axis=1).T
        # RapidOCR lays a tall line on its side, so that it reads from top to bottom.
        across, down = np.flatnonzero(height < 1.5 * width), np.flatnonzero(height >= 1.5 * width)
        from_the_right = down[np.argsort(-outlines[down, :, 0].mean(axis=1), kind="stable")]

        @cache
        def read(at: int, turned: bool) -> tuple[str, float]:
            result = self._ocr.recognize_txt([np.rot90(crops[at], 2) if turned else crops[at]])
            return result.txts[0], result.scores[0]

        for group in (across.tolist(), from_the_right.tolist()):
            longest = sorted(group, key=lambda at: crops[at].shape[0] / crops[at].shape[1])
            turned = _are_upside_down(longest[:_TRIED_LINES], read)
            for at in group[::-1] if turned else group:
                line, score = read(at, turned)
                # Fences and folds are read as single letters, where a Chinese one would be a word.
                if score >= _LEAST_SCORE and sum(map(str.isalnum, line)) > 1:
                    yield " ".join(line.split()), outlines[at]

    def _detect(self, pixels: Any, changes: Any) -> Any:
        return_freed_memory()
        return self._ocr.detect_and_crop(pixels, changes)


def _are_upside_down(lines: list[int], read: Callable[[int, bool], tuple[str, float]]) -> bool:
    """Return whether a line is read confidently when turned, and none is as it stands."""

    def is_sure(turned: bool) -> bool:
        results = (read(at, turned) for at in lines)
        return any(score >= _SURE_SCORE and len(line) > 3 for line, score in results)

    return not is_sure(False) and is_sure(True)


def _detector(model: str, settings: Any) -> Any:
    """Build RapidOCR's detector, with session options that its own settings cannot express."""
    import onnxruntime
    from rapidocr.ch_ppocr_det import TextDetector

    class Settings(dict[str, Any]):
        engine_type = settings.engine_type

    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    options.intra_op_num_threads = os.cpu_count() or 1
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # The highest level keeps feature maps in a second layout too, for 110 MB more.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    # Pictures differ in size, so memory that is planned or kept for one is wasted on the next.
    # The arena serves one run, in which it wastes less than malloc does, and is then emptied.
    options.enable_mem_pattern = options.enable_mem_reuse = False
    emptying = onnxruntime.RunOptions()
    emptying.add_run_config_entry("memory.enable_memory_arena_shrinkage", "cpu:0")
    session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    detector = TextDetector(Settings(settings, session=session))
    detector.session = lambda pixels: session.run(None, {"x": pixels}, emptying)[0]
    return detector


@cache
def _reader() -> _Reader:
    return _Reader()
