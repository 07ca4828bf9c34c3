"""Text in pictures: what is found by it, and what the cheap test saves and loses."""

import json
import random
import re
import time
from collections import Counter, defaultdict
from contextlib import closing
from pathlib import Path

import numpy as np

from benchmarks.datasets import argument_parser, library_of, table
from picsift import Library
from picsift.embedder.storage import cache_folder
from picsift.extractors.text import PictureText
from picsift.extractors.text_likelihood import PROMPTS, WORTH_READING, text_log_odds
from picsift.photos.media import Decoders


def words_in(lines):
    return {word for line in lines for word in re.findall(r"[^\W_]+", line.text.lower())}


def reading(path: Path, decoders: Decoders) -> tuple[int, float]:
    """How many words it has, and the CPU seconds to read them. Kept, since reading is slow."""
    kept = cache_folder() / "benchmarks" / f"read-{PictureText.version}" / f"{path.name}.json"
    if not kept.exists():
        with decoders.opened(path, PictureText.needs.side) as media:
            start = time.process_time()
            words = words_in(PictureText().extract(media))
            kept.parent.mkdir(exist_ok=True)
            kept.write_text(json.dumps([len(words), time.process_time() - start]))
    return tuple(json.loads(kept.read_text()))


def chosen(library: Library, photos):
    embedder = library.embedder()
    prompts = embedder.embed_concepts(PROMPTS)
    odds = text_log_odds(
        library.vectors([p.id for p in photos]), prompts, embedder.info.logit_scale
    )
    return odds > WORTH_READING


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--everyday", type=int, default=120, help="COCO photos to time")
    options = parser.parse_args()
    marked = defaultdict(set)
    for row in table(options.data / "text" / "words.csv"):
        marked[row["file_name"]] |= set(re.findall(r"[^\W\d_]{5,}", row["word"].lower()))
    holders = Counter(word for words in marked.values() for word in words)

    with library_of("text", options.data) as library, closing(Decoders()) as decoders:
        library.catch_up()
        photos = library.photos()
        for kind in ("street", "receipt"):
            found = [
                name in [hit.path.name for hit in library.search(word, limit=3)]
                for name, words in marked.items()
                for word in words
                if name.startswith(kind) and holders[word] == 1
            ]
            print(f"{kind} words in the first three: {sum(found) / len(found):.1%} of {len(found)}")
        kept = sum(len(words_in(library.text_of(photo.id))) for photo in photos)
        left = [p for p, worth in zip(photos, chosen(library, photos), strict=True) if not worth]
        lost = sum(reading(photo.path, decoders)[0] for photo in left)
        print(f"words kept: {kept / (kept + lost):.1%}; {len(left)} of {len(photos)} left unread")

    with library_of("coco", options.data) as library, closing(Decoders()) as decoders:
        first, *photos = random.Random(0).sample(library.photos(), options.everyday + 1)
        reading(first.path, decoders), chosen(library, [first])  # these load the models
        start = time.process_time()
        worth = chosen(library, photos)
        test = time.process_time() - start
        counts, costs = np.array([reading(photo.path, decoders) for photo in photos]).T
        spent = test + costs[worth].sum()
        print(f"COCO: {worth.mean():.0%} are read, for {spent / sum(costs):.0%} of the CPU time of")
        print(f"reading all, which is {sum(costs) / len(costs):.2f} s a photo")
        print(f"and they have {counts[worth].sum() / counts.sum():.0%} of its words")


if __name__ == "__main__":
    main()
