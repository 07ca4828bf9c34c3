"""How close the default path's vectors are to plain OpenCLIP's in fp32, and how much faster.

python benchmarks/fidelity.py [--sample 100] [--model NAME] [--exact] [--data DIR]

The rates are of embedding alone, from decoded photos, with each side's model already loaded.
"""

import argparse
import csv
import random
import sys
import time
from pathlib import Path

import numpy as np
import open_clip
import torch
from PIL import Image

from picsift.embedder import DEFAULT_MODEL, Embedder

MIN_MEAN, MIN_WORST = 0.99, 0.97
BATCH = 16

# Written for this benchmark; the product is neither calibrated nor proved on them.
OTHER_LANGUAGES = [
    "Kinder spielen im Regen",
    "un bol de fraises sur une table en bois",
    "dos ancianos juegan al ajedrez en el parque",
    "una barca rossa nel porto",
    "stary zamek na wzgórzu",
    "зимний лес на рассвете",
    "جمل في السوق",
    "पहाड़ों में एक छोटा गाँव",
    "駅で電車を待つ人々",
    "穿红色裙子的女孩",
    "공원에서 뛰는 강아지",
    "ช้างอาบน้ำในแม่น้ำ",
    "mtoto anakula embe",
    "🚲 🌧️",
]


def photo_sets(data):
    for name in ("imagenet", "flickr", "fashion"):
        yield f"{name} photos", sorted((data / name).glob("*.jpg"))


def text_sets(data):
    classes = (data / "imagenet" / "classes.txt").read_text(encoding="utf-8").splitlines()
    yield "class names", classes
    yield "class prompts", [f"this is a photo of {name}." for name in classes]
    for name in ("flickr", "fashion"):
        with (data / name / "metadata.csv").open(encoding="utf-8", newline="") as file:
            yield f"{name} captions", [row["caption"] for row in csv.DictReader(file)]
    yield "other languages", OTHER_LANGUAGES


def timed(embed, items):
    start = time.perf_counter()
    vectors = embed(items)
    return vectors, len(items) / (time.perf_counter() - start)


def in_batches(encode):
    @torch.inference_mode()
    def embed(items):
        return np.concatenate([encode(items[i : i + BATCH]) for i in range(0, len(items), BATCH)])

    return embed


def compare(name, items, ours, baseline):
    """Print one row, and say whether it reaches the promise."""
    expected, baseline_rate = timed(baseline, items)
    vectors, rate = timed(ours, items)
    cosines = (vectors * expected).sum(axis=1)
    print(
        f"| {name} | {len(items)} | {cosines.mean():.4f} | {cosines.min():.4f} "
        f"| {baseline_rate:.1f} | {rate:.1f} | {rate / baseline_rate:.1f}× |",
        flush=True,
    )
    return cosines.mean() >= MIN_MEAN and cosines.min() >= MIN_WORST


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path(__file__).parents[2] / "shared" / "data")
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--sample", type=int, default=100, help="the most items from each set")
    parser.add_argument("--exact", action="store_true", help="measure the fp32 path instead")
    options = parser.parse_args()
    if not (options.data / "imagenet").is_dir():
        parser.error(f"{options.data} does not hold the benchmark data")

    def sample(items):
        return random.Random(0).sample(items, min(options.sample, len(items)))

    embedder = Embedder(options.model, exact=options.exact)
    embedder.warm()
    source = f"local-dir:{embedder.info.folder}"
    model, preprocess = open_clip.create_model_from_pretrained(source)
    model.eval()
    tokenizer = open_clip.get_tokenizer(source)
    plain_images = in_batches(
        lambda images: model.encode_image(torch.stack([*map(preprocess, images)]), normalize=True)
    )
    plain_texts = in_batches(lambda texts: model.encode_text(tokenizer(texts), normalize=True))

    print("| set | n | mean cosine | min cosine | OpenCLIP per s | picsift per s | ratio |")
    print("| --- | --- | --- | --- | --- | --- | --- |")
    reached = []
    for name, paths in photo_sets(options.data):
        images = [Image.open(path).convert("RGB") for path in sample(paths)]
        reached.append(compare(name, images, embedder.embed_images, plain_images))
    for name, texts in text_sets(options.data):
        distinct = list(dict.fromkeys(texts))
        reached.append(compare(name, sample(distinct), embedder.embed_texts, plain_texts))
    for note in embedder.notes:
        print(note)
    if not all(reached):
        sys.exit(f"A set is below a mean of {MIN_MEAN} or a minimum of {MIN_WORST}.")


if __name__ == "__main__":
    main()
