"""`finetune` trains a model or a similarity head, and `evaluate` scores any model."""

import os
import time
from collections.abc import Callable
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any

from picsift.embedder import DEFAULT_MODEL, Embedder
from picsift.embedder.conversion import loading_examples
from picsift.embedder.derivation import Derivation, record_derivation
from picsift.embedder.info import checkpoint_of, describe
from picsift.errors import InputError, ModelError
from picsift.finetune.captions.report import make_report
from picsift.finetune.data.checking import open_split, open_splits
from picsift.finetune.data.embedding import embed_pairs
from picsift.finetune.data.kinds import known_vectors
from picsift.finetune.data.sources import DataLike, absolute
from picsift.finetune.output.pages import write_pages
from picsift.finetune.output.workspace import Workspace, writing
from picsift.finetune.results import CurvePoint, DataCheck, Evaluation, Report
from picsift.finetune.settings import Settings
from picsift.finetune.similarity.report import HeadReport
from picsift.progress import OnProgress, Progress, parts, silent


def finetune(
    data: DataLike,
    out: str | Path,
    *,
    model: str | Path = DEFAULT_MODEL,
    method: str = "adapter",
    progress: OnProgress = silent,
    on_check: Callable[[DataCheck], None] = lambda check: None,
    on_step: Callable[[CurvePoint], None] = lambda point: None,
    **options: Any,
) -> Report | HeadReport:
    """Train on captioned photos, and write the model and its report to the new folder `out`.

    Data with groups and no captions, or with photos alone, gives a similarity head instead.

    `options` are the fields of `Settings`. Before training, `on_check` is called with what was read
    and left out. `on_step` is called with each point of the loss curve. The folder is written even
    when training did not help, so look at `Report.improved`.
    """
    began = time.monotonic()
    settings = Settings(method=method, **options)
    workspace = Workspace(absolute(out))
    checking, opening, learning, saving = parts(progress, 6, 2, 87, 5)
    with open_splits(data, checking, settings.kind) as (splits, check):
        on_check(check)
        embedder = Embedder(model, exact=settings.exact, progress=opening)
        if embedder.head:  # training starts from the model beneath it
            embedder = Embedder(embedder.head.base, exact=settings.exact)
        info, known = embedder.info, known_vectors(data, embedder)
        if check.kind != "captions" and not is_first_process():
            raise InputError("A head is trained by one process: start it without a launcher.")
        if check.kind == "captions" and info.backend != "open_clip":
            raise ModelError(f"Only OpenCLIP models can be fine-tuned, and {info.name} is not one.")

        opening(Progress("Loading the trainer"))  # these imports bring in torch
        from picsift.finetune.training.loop import Callbacks

        callbacks = Callbacks(learning, on_step)
        if check.kind != "captions":
            from picsift.finetune.similarity.run import learn_head

            return learn_head(known, splits, check, embedder, settings, workspace, callbacks, began)

        from picsift.finetune.captions.export import write_model
        from picsift.finetune.captions.run import tune

        # The disk space needed, in models. A checkpoint holds four copies of the trained weights.
        copies = {"adapter": 1.1, "lora": 1.5, "full": 5}[method]
        size = int(copies * checkpoint_of(info.folder, opening).path.stat().st_size)
        with workspace.claim(size) if is_first_process() else nullcontext():
            result, weights = tune(info, splits, known, settings, workspace, callbacks)
            report = make_report(
                result,
                workspace=workspace,
                base=info.name,
                check=check,
                settings=settings,
                seconds=time.monotonic() - began,
            )
            if is_first_process():
                saving(Progress("Writing the model"))
                with writing(workspace.out):
                    write_model(workspace.draft, weights, base=info.folder)
                    examples = loading_examples(info.folder, "CONVERTED")
                    write_pages(workspace, report, result.galleries[0].pairs.photos, examples)
                workspace.publish()
                if result.text_map is not None:
                    with suppress(ModelError):  # a full cache only makes the first use slower
                        tuned = describe(str(workspace.out), workspace.out, silent)
                        record_derivation(tuned, Derivation(info, result.text_map), silent)
    return report


def evaluate(
    data: DataLike,
    *,
    model: str | Path = DEFAULT_MODEL,
    split: str | None = None,
    exact: bool = False,
    progress: OnProgress = silent,
) -> Evaluation:
    """Return the recall in both directions on one split of the data.

    The default is the data's own test split, or else all of it. For data without a test split,
    "test" is the part that `finetune` holds out.
    """
    with open_split(data, split, progress) as (pairs, check):
        embedder = Embedder(model, exact=exact, progress=progress)
        [embedded] = embed_pairs(embedder, [pairs], progress, known=known_vectors(data, embedder))
    [name] = check.splits
    return Evaluation(**vars(embedded.scores()), model=embedder.info.name, split=name, data=check)


def is_first_process() -> bool:
    """False in all but one of the processes that `accelerate launch` or `torchrun` starts."""
    return "WORLD_SIZE" not in os.environ or os.environ.get("RANK", "0") == "0"
