"""Finding a clip and a moment by a caption, what videos cost photos, and the time to index a film.

python -m benchmarks.videos [--parts clips film photos speed] [--every 1] [--minutes 10]

The libraries are kept, so only the first run of a part embeds its videos.
"""

import tempfile
import time
from argparse import Namespace
from pathlib import Path

import av
from PIL import Image

from benchmarks import films
from benchmarks.datasets import argument_parser, photos_alone, table
from benchmarks.measuring import peak_gigabytes, seconds
from picsift import Filter, Library
from picsift.embedder.storage import cache_folder
from picsift.library import Hit

KEPT = cache_folder() / "benchmarks" / "videos"
JOINED = 20


def indexed(*paths: Path) -> Library:
    library = Library(KEPT / "library")
    library.turn("text", False)  # or a caption's words, read on the screen, would count too
    library.index(paths)
    return library


def captions(data: Path) -> dict[Path, str]:
    rows = table(data / "video" / "clips.csv")
    return {data.resolve() / "video/clips" / row["file_name"]: row["caption"] for row in rows}


def joined(data: Path) -> tuple[Path, list[tuple[float, float]]]:
    film = KEPT / "film" / "joined.mp4"
    film.parent.mkdir(parents=True, exist_ok=True)
    return film, films.join([*captions(data)][:JOINED], film)


def clips(options: Namespace) -> str:
    said, middles = captions(options.data), KEPT / "middles"
    if not middles.exists():
        middles.mkdir(parents=True)
        for clip in said:
            pictures = films.pictures_of(clip)
            pictures[len(pictures) // 2].save(middles / f"{clip.stem}.png")
    folders = options.data / "video" / "clips", middles
    with indexed(*folders) as library:

        def first(folder: Path) -> float:
            hits = [library.search(t, where=Filter(folder=folder), limit=1) for t in said.values()]
            return sum(h[0].path.stem == c.stem for h, c in zip(hits, said, strict=True)) / len(
                said
            )

        whole, middle = map(first, folders)
        embedder = library.embedder()
        images = embedder.embed_images(Image.open(middles / f"{clip.stem}.png") for clip in said)
        best = (embedder.embed_texts([*said.values()]) @ images.T).argmax(axis=1)
    plain = sum(row == column for row, column in enumerate(best)) / len(said)
    return (
        f"clip found first: {whole:.0%}; from its middle frame, {plain:.0%} as one vector "
        f"and {middle:.0%} indexed as a photo"
    )


def film(options: Namespace) -> str:
    path, spans = joined(options.data)
    with indexed(path.parent) as library:
        where, texts = Filter(folder=path.parent), [*captions(options.data).values()][:JOINED]
        moments = [library.search(text, where=where)[0].at for text in texts]
    right = sum(start <= at + 0.01 < end for at, (start, end) in zip(moments, spans, strict=True))
    return f"`at` inside the right one of {JOINED} joined clips: {right / JOINED:.0%}"


def photos(options: Namespace) -> str:
    rows = table(options.data / "flickr" / "metadata.csv")[:: options.every]
    alone = [photos_alone("flickr", options.data)]
    path, _ = joined(options.data)
    mixed = [*alone, options.data / "video" / "clips", path.parent]
    with indexed(*mixed) as library:

        def first(text: str, folders: list[Path]) -> Hit:
            return library.search(text, where=Filter(folder=folders), limit=1)[0]

        among = [first(row["caption"], mixed) for row in rows]
        # A score does not depend on the other photos, so only a video's win needs a second search.
        apart = [
            hit if hit.at is None else first(row["caption"], alone)
            for row, hit in zip(rows, among, strict=True)
        ]
    without, beside = (
        sum(hit.path.name == row["file_name"] for row, hit in zip(rows, hits, strict=True))
        for hits in (apart, among)
    )
    videos = [hit.path for hit in among if hit.at is not None]
    return (
        f"Flickr R@1: {without / len(rows):.1%} alone, {beside / len(rows):.1%} among the videos. "
        f"A video came first for {len(videos)} of {len(rows)}, the film for {videos.count(path)}"
    )


def decode_all(path: Path) -> None:
    with av.open(path) as file:
        file.streams.video[0].thread_type = "AUTO"
        for _ in file.decode(video=0):
            pass


def timed(options: Namespace, keys: int) -> str:
    """The whole command, with its model's loading, against PyAV decoding on all cores."""
    with tempfile.TemporaryDirectory() as scratch:
        path, shots = Path(scratch, "film.mp4"), sorted((options.data / "camera").glob("*.jpg"))
        films.long_film(shots, path, minutes=options.minutes, keys=keys)
        began = time.perf_counter()
        peak = peak_gigabytes("-m", "picsift", "index", path, "--library", Path(scratch, "library"))
        indexing, decoding = time.perf_counter() - began, seconds(lambda: decode_all(path))
    return (
        f"{options.minutes:g} minutes of 1080p, a key frame every {keys}: indexed in {indexing:.1f}"
        f" s and {peak:.2f} GB, decoded in {decoding:.1f} s: {indexing / decoding:.2f}×"
    )


def speed(options: Namespace) -> str:
    return "\n".join(timed(options, keys) for keys in options.keys)


def main() -> None:
    parts = {each.__name__: each for each in (clips, film, photos, speed)}
    parser = argument_parser(__doc__)
    parser.add_argument("--parts", nargs="+", choices=[*parts], default=[*parts])
    parser.add_argument("--every", type=int, default=1, help="take every nth Flickr caption")
    parser.add_argument("--minutes", type=float, default=10, help="of the film that is timed")
    parser.add_argument("--keys", nargs="+", type=int, default=[30, 250], help="a phone's, x264's")
    options = parser.parse_args()
    for name in options.parts:
        print(parts[name](options), flush=True)


if __name__ == "__main__":
    main()
