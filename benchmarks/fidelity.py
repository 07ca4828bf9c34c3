"""How close the default path's vectors are to plain OpenCLIP's in fp32, and how much faster.

python -m benchmarks.fidelity [--sample 100] [--pictures DIR] [--model NAME] [--exact] [--data DIR]

The rates are of embedding alone, from decoded photos, with each side's model already loaded.
"""

import random
import sys
import time
from pathlib import Path

from benchmarks.baseline import PlainOpenClip
from benchmarks.datasets import argument_parser, table
from picsift.embedder import DEFAULT_MODEL, Embedder
from picsift.photos import decode, kind_of

MIN_MEAN, MIN_WORST = 0.99, 0.97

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


def text_sets(data):
    classes = (data / "imagenet" / "classes.txt").read_text(encoding="utf-8").splitlines()
    yield "class names", classes
    yield "class prompts", [f"this is a photo of {name}." for name in classes]
    for name in ("flickr", "fashion"):
        yield f"{name} captions", [row["caption"] for row in table(data / name / "metadata.csv")]
    yield "other languages", OTHER_LANGUAGES


def timed(embed, items):
    start = time.perf_counter()
    vectors = embed(items)
    return vectors, len(items) / (time.perf_counter() - start)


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
    parser = argument_parser(__doc__)
    parser.add_argument("--pictures", type=Path, action="append", default=[], help="more photos")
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
    plain = PlainOpenClip(embedder.info.folder)

    print("| set | n | mean cosine | min cosine | OpenCLIP per s | picsift per s | ratio |")
    print("| --- | --- | --- | --- | --- | --- | --- |")
    reached = []
    sets = [options.data / name for name in ("imagenet", "flickr", "fashion")]
    for folder in sets + options.pictures:
        paths = sorted(path for path in folder.iterdir() if kind_of(path.name) == "photo")
        images = [decode(path, side=embedder.info.image_size).image for path in sample(paths)]
        reached.append(compare(folder.name, images, embedder.embed_images, plain.photos))
    for name, texts in text_sets(options.data):
        distinct = list(dict.fromkeys(texts))
        reached.append(compare(name, sample(distinct), embedder.embed_texts, plain.texts))
    for note in embedder.notes:
        print(note)
    if not all(reached):
        sys.exit(f"A set is below a mean of {MIN_MEAN} or a minimum of {MIN_WORST}.")


if __name__ == "__main__":
    main()
