"""Export a model's towers to ONNX, and check each against OpenCLIP's own fp32 vectors."""

import gc
import itertools
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

from picsift.embedder.hardware import cores
from picsift.embedder.info import ModelInfo, checkpoint_of
from picsift.embedder.layout import open_clip_config
from picsift.embedder.open_clip_backend import load_model, load_tokenizer
from picsift.embedder.preprocess import Preprocess
from picsift.embedder.streams import map_in_threads
from picsift.embedder.towers import Array
from picsift.embedder.tuned import samples, shipped_calibration
from picsift.embedder.tuned.exports import STAGE, Export, write_manifest
from picsift.embedder.tuned.fewer_pixels import fewer_positions
from picsift.embedder.tuned.graph import pooling_graph, write_graph
from picsift.embedder.tuned.plan import Plan, Unsupported
from picsift.embedder.tuned.quantise import InputStatistics, empty_statistics, quantise
from picsift.embedder.tuned.reader import image_plan, text_plan
from picsift.embedder.tuned.runtime import (
    FIRST_LOOK,
    GRAPH,
    POOLING,
    WordRows,
    open_graph,
    run_graph,
)
from picsift.embedder.tuned.vocabulary import write_vocabulary
from picsift.errors import ModelError
from picsift.progress import OnProgress, Progress, silent
from picsift.vectors import Vectors, unit

# Above the 0.99 and 0.97 that are promised, since a library holds worse cases than the proof set.
MIN_MEAN_COSINE = 0.993
MIN_COSINE = 0.98
SAME_IN_FP32 = 0.9999
MIN_FIRST_LOOK_COSINE = 0.88  # for a first look; ImageNet top-1 fell to 66% at 0.86

STEPS_A_TOWER = 4
Step = Callable[[], None]


@dataclass(frozen=True)
class Trial:
    """A tower, the inputs to calibrate it on, and other inputs to check the result on.

    `reference` computes OpenCLIP's vectors of the `proof`. `text` has the tokenizer's settings.
    """

    plan: Plan
    calibration: list[Array]
    proof: list[Array]
    reference: Callable[[], Vectors]
    text: dict[str, Any] = field(default_factory=dict)


def build(info: ModelInfo, targets: dict[str, str], exact: bool, progress: OnProgress) -> None:
    """Export each side of `targets` into its folder. This runs in a child process."""
    model = load_model(info.folder)
    total = STEPS_A_TOWER * len(targets)

    def report(steps: Iterator[int], last: int) -> None:
        progress(Progress(STAGE, min(next(steps), last), total, "steps"))

    for number, (side, target) in enumerate(targets.items()):
        last = STEPS_A_TOWER * (number + 1)
        step = partial(report, itertools.count(last - STEPS_A_TOWER + 1), last)
        draft = Path(tempfile.mkdtemp(prefix="draft-", dir=Path(target).parent))
        try:
            try:
                export = _build_tower(model, info, side, draft, step, exact=exact)
            except Unsupported as reason:
                export = Export(runs="torch", reason=str(reason))
                for path in draft.iterdir():
                    path.unlink()
            _publish(export, draft, Path(target))
        finally:
            shutil.rmtree(draft, ignore_errors=True)
        progress(Progress(STAGE, last, total, "steps"))


def ship_calibration(info: ModelInfo) -> None:
    """Calibrate both towers in full, and write the results into the package."""
    model = load_model(info.folder)
    for side in ("text", "image"):
        with tempfile.TemporaryDirectory() as draft:
            trial, fingerprint = _trial(model, info, side, Path(draft))
            statistics = _calibrate(trial, Path(draft, GRAPH))
        shipped_calibration.write(fingerprint, trial.reference(), statistics)


def _build_tower(
    model: Any, info: ModelInfo, side: str, draft: Path, step: Step, *, exact: bool
) -> Export:
    trial, fingerprint = _trial(model, info, side, draft)
    step()
    export = None
    if not exact and (shipped := shipped_calibration.read(fingerprint)):
        expected = shipped.expected
        export = _int8(trial, expected, draft / GRAPH, step, shipped.statistics)
    # The shipped vectors may not fit: another Pillow can draw the sample screenshots differently.
    if export is None or export.runs != "int8":
        expected = trial.reference()
        export = _export(trial, expected, draft / GRAPH, step, exact=exact)
    if side == "image" and not exact:
        _offer_fewer_pixels(trial.plan, expected, info.folder, draft)
    return replace(export, text=trial.text)


def _trial(model: Any, info: ModelInfo, side: str, draft: Path) -> tuple[Trial, str]:
    """Return the trial of one tower, and the tower's fingerprint."""
    if side == "image":
        return _image_trial(model, info.folder, draft), info.image_fingerprint
    return _text_trial(model, info.folder, draft), info.text_fingerprint


def _image_trial(model: Any, folder: Path, draft: Path) -> Trial:
    plan = _read(image_plan, model)
    (draft / POOLING).write_bytes(pooling_graph(plan))
    preprocess = Preprocess.of(open_clip_config(folder))
    calibration = [preprocess(picture) for picture in samples.pictures("calibration")]
    proof = [preprocess(picture) for picture in samples.pictures("proof")]
    batch = torch.from_numpy(np.stack(proof))
    return Trial(plan, calibration, proof, lambda: unit(model.encode_image(batch).numpy()))


def _text_trial(model: Any, folder: Path, draft: Path) -> Trial:
    plan, end = _read(text_plan, model)
    gc.disable()  # a vocabulary is a million small objects, which the collector would keep scanning
    try:
        tokenizer = load_tokenizer(folder)
        settings = write_vocabulary(tokenizer, draft) | {"end": end}
    finally:
        gc.enable()
    rows = WordRows(draft, checkpoint_of(folder, silent), settings)
    calibration, proof = samples.sentences("calibration"), samples.sentences("proof")
    texts = ["", *calibration, *proof]
    if [rows.tokenizer.ids(text) for text in texts] != tokenizer(texts).tolist():
        raise Unsupported("its tokenizer cannot be reproduced")
    inputs, ids = ([*map(rows, calibration)], [*map(rows, proof)]), tokenizer(proof)
    return Trial(plan, *inputs, lambda: unit(model.encode_text(ids).numpy()), settings)


def _read(reader: Callable[[Any], Any], model: Any) -> Any:
    try:
        return reader(model)
    except (AttributeError, TypeError, ValueError) as error:
        raise Unsupported("its layers are not the usual ones") from error


def _export(trial: Trial, expected: Vectors, graph: Path, step: Step, *, exact: bool) -> Export:
    if not np.isfinite(expected).all():
        raise ModelError("The model gives vectors that are not numbers; its weights are damaged.")
    export = Export(runs="fp32") if exact else _int8(trial, expected, graph, step)
    if export.runs == "int8":
        return export
    cosine = _compare(trial.plan, trial.proof, expected, graph)
    if not cosine["min"] >= SAME_IN_FP32:
        raise Unsupported("its layers are not the usual ones")
    return replace(export, cosine=cosine)


def _int8(
    trial: Trial, expected: Vectors, graph: Path, step: Step, known: Sequence[InputStatistics] = ()
) -> Export:
    """Write the int8 graph. If it is not accurate enough, the result asks for fp32 instead."""
    statistics = _calibrate(trial, graph, known)
    step()
    cosine = _compare(quantise(trial.plan, statistics), trial.proof, expected, graph)
    step()
    if cosine["mean"] >= MIN_MEAN_COSINE and cosine["min"] >= MIN_COSINE:
        return Export(runs="int8", cosine=cosine)
    reason = f"int8 strays too far (cosine {cosine['mean']:.3f}, at worst {cosine['min']:.3f})"
    return Export(runs="fp32", reason=reason)


def _offer_fewer_pixels(plan: Plan, expected: Vectors, folder: Path, draft: Path) -> None:
    """Write what a first look needs, if the model stays accurate enough on a smaller picture."""
    preprocess = Preprocess.of(open_clip_config(folder))
    if fewer := fewer_positions(plan, preprocess.size):
        size, positions = fewer
        pictures = [*map(replace(preprocess, size=size), samples.pictures("proof"))]
        session = open_graph(draft / GRAPH, threads=cores())
        vectors = run_graph(session, pictures, positions=positions)
        if (vectors * expected).sum(axis=1).mean() >= MIN_FIRST_LOOK_COSINE:
            np.savez(draft / FIRST_LOOK, size=size, positions=positions)


def _calibrate(
    trial: Trial, graph: Path, known: Sequence[InputStatistics] = ()
) -> list[InputStatistics]:
    """Measure every linear layer's input, but for the last ones if those are `known`."""
    blocks = trial.plan.blocks
    plan = replace(trial.plan, blocks=blocks[: len(blocks) - len(known) // 4])
    inputs = empty_statistics(plan)
    if inputs:
        session = _open(plan, graph, trial.proof[0], taps=True)
        # The tower reads the next samples while this thread adds up the last one's outputs.
        feeds = ({"input": sample} for sample in trial.calibration)
        for _, *taps in map_in_threads(partial(session.run, None), feeds, threads=1):
            for channels, x in zip(inputs, taps, strict=True):
                channels.add(x)
    return [*(channels.statistics() for channels in inputs), *known]


def _compare(plan: Plan, proof: list[Array], expected: Vectors, graph: Path) -> dict[str, float]:
    """Write the plan's graph, and return its mean and least cosine with the expected vectors."""
    vectors = run_graph(_open(plan, graph, proof[0]), proof)
    if vectors.shape != expected.shape:
        raise Unsupported("its layers are not the usual ones")
    cosines = (vectors * expected).sum(axis=1)
    return {"mean": float(cosines.mean()), "min": float(cosines.min())}


def _open(plan: Plan, graph: Path, sample: Array, *, taps: bool = False) -> Any:
    """Write and open the graph, and run it once, which reveals any misread shapes."""
    write_graph(plan, graph, taps=taps)
    try:
        session = open_graph(graph, threads=cores())
        session.run(None, {"input": sample})
    except Exception as error:  # the runtime's errors share no base class
        if isinstance(error, MemoryError) or "alloc" in str(error):
            raise ModelError("There is not enough free memory to prepare the model.") from error
        raise Unsupported("ONNX Runtime cannot run it") from error
    return session


def _publish(export: Export, draft: Path, target: Path) -> None:
    write_manifest(export, draft)
    for path in draft.iterdir():
        with path.open("r+b") as file:
            os.fsync(file.fileno())
    shutil.rmtree(target, ignore_errors=True)
    draft.rename(target)
