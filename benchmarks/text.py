"""Text in pictures: what is found by it, and what the cheap test saves and loses."""

import re
import time
from collections import Counter, defaultdict
from contextlib import closing
from pathlib import Path

from benchmarks.datasets import argument_parser, library_of, table
from picsift import Library
from picsift.analysis.legibility import PROMPTS, WORTH_READING, wordiness
from picsift.extractors.text import PictureText
from picsift.photos.media import Decoders


def words_in(lines):
    return {word for line in lines for word in re.findall(r"[^\W_]+", line.text.lower())}


def read(path: Path, decoders: Decoders):
    with decoders.opened(path, PictureText.needs.side) as media:
        return list(PictureText().extract(media))


def chosen(library: Library, photos):
    embedder = library.embedder()
    prompts = embedder.embed_texts(PROMPTS, cache=True)
    odds = wordiness(library.vectors([p.id for p in photos]), prompts, embedder.info.logit_scale)
    return odds > WORTH_READING


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--everyday", type=int, default=200, help="COCO photos to time")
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
        lost = sum(len(words_in(read(photo.path, decoders))) for photo in left)
        print(f"words kept: {kept / (kept + lost):.1%}; {len(left)} of {len(photos)} left unread")

    with library_of("coco", options.data) as library, closing(Decoders()) as decoders:
        photos, costs = library.photos()[: options.everyday], []
        start = time.process_time()
        worth = chosen(library, photos)
        test = time.process_time() - start
        for photo in photos:
            start = time.process_time()
            read(photo.path, decoders)
            costs.append(time.process_time() - start)
        spent = test + sum(cost for cost, wanted in zip(costs, worth, strict=True) if wanted)
        print(f"COCO: {worth.mean():.0%} are read, for {spent / sum(costs):.0%} of the CPU time of")
        print(f"reading all, which is {sum(costs) / len(costs):.2f} s a photo")


if __name__ == "__main__":
    main()
