"""From switching to a freshly tuned model until its first counted matches, on an empty cache.

The baseline is the same wait for the base model's first use: preparing it and the concept bank.
"""

import os
import tempfile
from pathlib import Path

from benchmarks.datasets import argument_parser
from benchmarks.measuring import python, seconds
from picsift.embedder import DEFAULT_MODEL, Embedder

PAIRS, PHOTOS = 60, 8


def main():
    parser = argument_parser(__doc__)
    parser.add_argument("--model", default=DEFAULT_MODEL)
    options = parser.parse_args()
    base = Embedder(options.model).info.folder  # the download is no part of it
    photos = sorted((options.data / "fashion").glob("*.jpg"))[:PHOTOS]
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(PICSIFT_CACHE=f"{scratch}/cache", PICSIFT_LIBRARY=f"{scratch}/library")
        tuned, data = Path(scratch, "tuned"), options.data / "fashion"

        def until_matches(*command):
            python("-m", "picsift", *command)
            python("-m", "picsift", "search", "a shirt", "--matches")

        first = seconds(lambda: until_matches("index", *photos, "--quick", "--model", base))
        python("-c", TUNE, data, tuned, base)
        switch = seconds(lambda: until_matches("model", tuned))
    print(f"The base's first use: {first:.1f} s")
    print(f"Switching to the tuned model: {switch:.1f} s, which is {switch / first:.2f} of that")


TUNE = f"""
import sys
from picsift.embedder import Embedder
from picsift.finetune import Data, finetune
data, out, base = sys.argv[1:]
finetune(Data(source=data, limit={PAIRS}), out, model=base, max_drift=4)
assert Embedder(out).info.text_fingerprint != Embedder(base).info.text_fingerprint
"""

if __name__ == "__main__":
    main()
