"""The plain OpenCLIP way: Pillow open, its preprocess, batches of 16, fp32.

As a script, it loads a model's folder and embeds one query: python baseline.py FOLDER TEXT
"""

import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import open_clip
import torch
from numpy.typing import NDArray
from PIL import Image

BATCH = 16


class PlainOpenClip:
    def __init__(self, folder: Path | str) -> None:
        source = f"local-dir:{folder}"
        self._model, self._preprocess = open_clip.create_model_from_pretrained(source)
        self._model.eval()
        self._tokenizer = open_clip.get_tokenizer(source)

    @torch.inference_mode()
    def photos(self, photos: Sequence[Path | Image.Image]) -> NDArray[np.float32]:
        vectors = []
        for at in range(0, len(photos), BATCH):
            images = (Image.open(p) if isinstance(p, Path) else p for p in photos[at : at + BATCH])
            batch = torch.stack([self._preprocess(image) for image in images])
            vectors.append(self._model.encode_image(batch, normalize=True))
        return np.concatenate(vectors)

    @torch.inference_mode()
    def texts(self, texts: Sequence[str]) -> NDArray[np.float32]:
        batches = (self._tokenizer(texts[at : at + BATCH]) for at in range(0, len(texts), BATCH))
        return np.concatenate([self._model.encode_text(each, normalize=True) for each in batches])


if __name__ == "__main__":
    PlainOpenClip(sys.argv[1]).texts([sys.argv[2]])
