"""Fine-tune on captions, by whichever method the settings name."""

import torch
from safetensors.torch import load_file

from picsift.embedder import ModelInfo
from picsift.embedder.info import checkpoint_of
from picsift.errors import InputError, ModelError
from picsift.finetune.captions.adapter_run import tune_adapter
from picsift.finetune.captions.export import folded, text_projection
from picsift.finetune.captions.report import TuningResult
from picsift.finetune.captions.tower_run import tune_towers
from picsift.finetune.captions.warm_start import embed_for_adapter, warm_start
from picsift.finetune.data.embedding import VectorLookup
from picsift.finetune.data.pairs import Splits
from picsift.finetune.output.workspace import Workspace
from picsift.finetune.settings import Settings
from picsift.finetune.training.distributed import Processes
from picsift.finetune.training.loop import Callbacks, Weights


def tune(
    info: ModelInfo,
    splits: Splits,
    known: VectorLookup,
    settings: Settings,
    workspace: Workspace,
    callbacks: Callbacks,
) -> tuple[TuningResult, Weights]:
    """Return the measurements, and all the weights of the tuned model."""
    processes = Processes()
    if settings.method != "adapter":
        starting, training = callbacks.parts(1, 5)
        try:
            with torch.random.fork_rng(devices=[]):
                start = processes.from_main(
                    lambda: warm_start(info, splits, known, settings, starting)
                )
                return tune_towers(info, splits, start, settings, workspace, training, processes)
        except torch.OutOfMemoryError:
            raise InputError(
                "The GPU ran out of memory: lower the chunk size, or use the adapter."
            ) from None

    checkpoint = checkpoint_of(info.folder, callbacks.progress)
    if not text_projection(checkpoint.tensors):
        raise ModelError(f"{info.name} has no text projection to adapt: use the method lora.")

    def fit() -> TuningResult:
        embedding, training = callbacks.parts(4, 1)
        data, [gallery] = embed_for_adapter(
            info, splits, known, settings, embedding.progress, splits.gallery()
        )
        return tune_adapter(data, gallery, splits, settings, training)

    result = processes.from_main(fit)
    return result, folded(load_file(checkpoint.path), torch.as_tensor(result.text_map))
