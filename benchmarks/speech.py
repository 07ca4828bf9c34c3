"""Whether a word finds the video, and the second, in which it is said.

python -m benchmarks.speech

Each recording is laid under a clip of its own. The transcripts have no times, so a word's place is
estimated from its share of the sentence's letters. $PICSIFT_SPEECH_MODEL names another model.
"""

import re
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import av

from benchmarks.datasets import argument_parser, table
from benchmarks.films import dub
from picsift import Library

NEAR_SECONDS = 3


def length_of(path: Path) -> float:
    with av.open(path) as file:
        return file.duration / av.time_base


def main() -> None:
    data = argument_parser(__doc__).parse_args().data
    said = {row["file_name"]: row["transcript"] for row in table(data / "speech/transcripts.csv")}
    clips = (clip for clip in sorted((data / "video/clips").iterdir()) if length_of(clip) >= 16)
    places = defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch, Library(Path(scratch, "library")) as library:
        folder, noises = Path(scratch, "videos").resolve(), []
        folder.mkdir()
        for number, sound in enumerate(sorted((data / "speech").glob("*.opus"))):
            path, start = folder / f"{number}.mp4", 1 + number % 5
            dub(next(clips), sound, start, path)
            text = said.get(sound.name, "").lower()
            noises += [] if text else [path]
            for word in re.finditer("[a-z]{5,}", text):
                places[word[0]].append((path, start + length_of(sound) * word.start() / len(text)))

        library.index(folder)
        library.turn("speech", True)
        began = time.process_time()
        library.catch_up()
        cost = time.process_time() - began

        def found(word: str) -> bool:
            [hit] = library.search(word, limit=1)
            return any(hit.path == p and abs(hit.at - at) <= NEAR_SECONDS for p, at in places[word])

        missed = [word for word in places if not found(word)]
        heard = [each for each in library.photos() if library.transcript(each.id)]
    spoken = sum(length_of(data / "speech" / name) for name in said if said[name])
    print(
        f"{1 - len(missed) / len(places):.1%} of {len(places)} words; missed: {', '.join(missed)}"
    )
    print(f"{sum(each.path in noises for each in heard)} of {len(noises)} noises gave words")
    print(f"{cost:.0f} CPU seconds for {spoken:.0f} s of speech")


if __name__ == "__main__":
    main()
