"""From the splits to tuned weights, by whichever method."""

import torch
from safetensors.torch import load_file

from picsift.embedder import ModelInfo
from picsift.embedder.info import checkpoint_of
from picsift.errors import InputError, ModelError
from picsift.finetune.captions.adapter import adapted, fit_adapter
from picsift.finetune.captions.export import folded, text_projection
from picsift.finetune.captions.head_start import material_of
from picsift.finetune.captions.report import Outcome
from picsift.finetune.captions.tower_method import tune_towers
from picsift.finetune.data.pairs import Splits
from picsift.finetune.output.workspace import Workspace
from picsift.finetune.settings import Settings
from picsift.finetune.training.loop import Watchers, Weights
from picsift.finetune.training.team import Team


def tune(
    info: ModelInfo, splits: Splits, settings: Settings, workspace: Workspace, watchers: Watchers
) -> tuple[Outcome, Weights]:
    """The outcome, and all the weights of the tuned model."""
    team = Team()
    if settings.method != "adapter":
        try:
            with torch.random.fork_rng(devices=[]):
                return tune_towers(info, splits, settings, workspace, watchers, team)
        except torch.OutOfMemoryError:
            raise InputError(
                "The GPU ran out of memory: lower the chunk size, or use the adapter."
            ) from None

    checkpoint = checkpoint_of(info.folder, watchers.progress)
    if not text_projection(checkpoint.tensors):
        raise ModelError(f"{info.name} has no text projection to adapt: use the method lora.")

    def fit() -> Outcome:
        embedding, training = watchers.parts(5, 1)
        material, [test] = material_of(info, splits, settings, embedding.progress, with_test=True)
        matrix, stage = fit_adapter(material, settings, training)
        return Outcome(
            before=test,
            after=adapted(test, matrix),
            stages=(stage,),
            images_changed=False,
            text_map=matrix.numpy(),
        )

    outcome = team.from_main(fit)
    return outcome, folded(load_file(checkpoint.path), torch.as_tensor(outcome.text_map))
