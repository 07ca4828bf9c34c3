"""Convert a model into a new folder, which appears only once it has passed its check."""

import os
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from picsift.embedder import child
from picsift.embedder.conversion.card import model_card
from picsift.embedder.head import read_head
from picsift.embedder.layout import backend_of, files_in
from picsift.embedder.locate import locate
from picsift.errors import InputError, ModelError
from picsift.partial_files import scratch_folder
from picsift.progress import OnProgress, Progress, silent

MIN_COSINE = 0.999


@dataclass(frozen=True, kw_only=True)
class Conversion:
    """A conversion's result. Each cosine is the lowest between old and new vectors of samples."""

    out: str
    source: str
    architecture: str
    image_cosine: float
    text_cosine: float


def convert(model: str | Path, out: str | Path, *, progress: OnProgress = silent) -> Conversion:
    """Write `model`, a SigLIP or CLIP in OpenCLIP's format, to the new or empty folder `out`.

    `SentenceTransformer`, `AutoModel` and the zero-shot `pipeline` load the result. If its vectors
    differ from the source's, this raises `ModelError` and writes nothing.
    """
    target = Path(os.path.realpath(os.path.expanduser(out)))
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise InputError(f"{target} is already in use: name a new or an empty folder.")
    name, source = locate(model, progress)
    if head := read_head(source):
        raise ModelError(f"{name} is a similarity head: convert its base model, {head.base}.")
    if backend_of(name, files_in(source)) != "open_clip":
        raise ModelError(f"{name} is in sentence-transformers' format already.")

    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with scratch_folder(target.parent) as scratch:
            draft = scratch / "model"
            arguments = [name, str(source), str(draft)]
            progress(Progress("Loading the converter", share=0))
            found = child.run("conversion.writing:write_and_compare", arguments, progress)
            result = Conversion(out=str(target), source=name, **found)
            if not (result.image_cosine >= MIN_COSINE and result.text_cosine >= MIN_COSINE):
                raise ModelError(
                    f"{name} cannot be converted faithfully: its vectors would keep a cosine of "
                    f"{result.image_cosine:.4f} for pictures and {result.text_cosine:.4f} for "
                    f"text, and both must reach {MIN_COSINE}."
                )
            for file in files_in(source):
                if file.upper().startswith("LICEN") or file in ("report.json", "report.html"):
                    shutil.copyfile(source / file, draft / file)
            (draft / "README.md").write_text(model_card(name, source), encoding="utf-8")
            with suppress(FileNotFoundError):
                target.rmdir()  # fails unless it is still empty
            draft.rename(target)
    except OSError as error:
        raise InputError(f"{target} cannot be written: {error.strerror or error}.") from None
    return result
