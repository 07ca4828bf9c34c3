"""What rclip and Immich do by default: ViT-B/32 in ONNX fp32, on whole decodes.

The weights are random, which takes the same time. Files are decoded on every core meanwhile.
"""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pillow_heif
from PIL import Image

from picsift.embedder.preprocess import Preprocess
from picsift.embedder.storage import cache_folder

BATCH = 8


def exported() -> Path:
    path = cache_folder() / "benchmarks" / "vit-b-32.onnx"
    if not path.exists():
        import open_clip
        import torch

        torch.backends.mha.set_fastpath_enabled(False)  # its fused kernel cannot be exported
        path.parent.mkdir(parents=True, exist_ok=True)
        tower, draft = open_clip.create_model("ViT-B-32").visual.eval(), path.with_suffix(".draft")
        torch.onnx.export(
            tower, torch.zeros(BATCH, 3, 224, 224), draft, input_names=["pixels"], dynamo=False
        )
        draft.rename(path)
    return path


class Peer:
    def __init__(self) -> None:
        import onnxruntime

        pillow_heif.register_heif_opener()
        options = onnxruntime.SessionOptions()
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(exported(), options)
        self._preprocess = Preprocess.of({"model_cfg": {"vision_cfg": {"image_size": 224}}})

    def photos(self, paths: Sequence[Path]) -> None:
        """Their number must be a multiple of `BATCH`."""
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            prepared = pool.map(lambda path: self._preprocess(Image.open(path)), paths)
            for batch in zip(*[prepared] * BATCH, strict=True):
                self._session.run(None, {"pixels": np.stack(batch)})
