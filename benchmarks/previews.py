"""What reduced decoding and embedded previews cost in the vectors, and save in time.

    python -m benchmarks.previews [--data DIR] [--model NAME] [--giant]

Every cosine is to the fp32 vector of the same file decoded whole. Times are the process's CPU time
for decoding, the thumbnail and the model's resize: all that indexing spends outside the model.
These tables set the margins in picsift/photos/sizing.py.
"""

import argparse
import io
import time
from pathlib import Path
from unittest.mock import patch

import numpy as np
from PIL import Image

from picsift.embedder import DEFAULT_MODEL, Embedder
from picsift.photos import decode, sizing, thumbnail

MARGINS = (1, 1.15, 1.35, 1.5, 2)


class CurrentApp:
    def __init__(self, model):
        embedder = Embedder(model, exact=True)
        self.tower = embedder.image_tower()
        self.side = embedder.info.image_size

    def run(self, read, repeats=1):
        """The vector of the picture that `read` gives, its size, and the best time in ms."""
        times = []
        for _ in range(repeats):
            start = time.process_time()
            image = read()
            thumbnail(image)
            prepared = self.tower.prepare(image)
            times.append(1000 * (time.process_time() - start))
        return self.tower.embed([prepared])[0], image.size, min(times)

    def whole(self, data):
        return self.run(lambda: decode(data).image)

    def by_rule(self, data, repeats=1):
        return self.run(lambda: decode(data, side=self.side).image, repeats)

    def keeping(self, data, edge):
        """With the rule replaced: a JPEG is scaled down as far as leaves `edge` pixels."""
        with patch.multiple(sizing, REDUCED_MARGIN=edge / self.side, _SHORTEST_EDGE=edge):
            image = decode(data, side=self.side).image
        return self.run(lambda: image)

    def any_preview(self, data, repeats=1):
        with patch.object(sizing, "PREVIEW_MARGIN", 0.1):
            return self.by_rule(data, repeats)


def row(name, way, result, whole):
    vector, (width, height), ms = result
    print(f"| {name} | {way} | {width} × {height} | {ms:.0f} | {vector @ whole[0]:.4f} |")


def files_table(app_state, files, previewed):
    print("| file | decoded | pixels | ms | cosine |\n| --- | --- | --- | --- | --- |")
    for path in files:
        data = path.read_bytes()
        whole = app_state.whole(data)
        row(path.name, "whole", whole, whole)
        row(path.name, "by the rule", app_state.by_rule(data, repeats=3), whole)
        if path in previewed:
            row(path.name, "any preview", app_state.any_preview(data, repeats=3), whole)


def margins_table(app_state, files):
    """Each scene and its middle, saved at the size whose quarter is just the margin."""
    scenes = [decode(path).image for path in files]
    scenes += [
        s.crop((s.width // 6, s.height // 6, s.width * 5 // 6, s.height * 5 // 6)) for s in scenes
    ]
    print(f"\n| short edge kept, {len(scenes)} scenes | mean cosine | least |\n| --- | --- | --- |")
    for margin in MARGINS:
        edge = round(margin * app_state.side)
        cosines = []
        for scene in scenes:
            size = [round(length * 4 * edge / min(scene.size)) for length in scene.size]
            file = io.BytesIO()
            scene.resize(size, Image.Resampling.BICUBIC).save(file, "JPEG", quality=90)
            data = file.getvalue()
            cosines.append(app_state.keeping(data, edge)[0] @ app_state.whole(data)[0])
        print(f"| {edge} px, {margin} × the input | {np.mean(cosines):.4f} | {min(cosines):.4f} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument(
        "--data", type=Path, default=Path(__file__).resolve().parents[2] / "shared" / "data"
    )
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--giant", action="store_true", help="also decode the 200 MP photo whole")
    args = parser.parse_args()

    jpegs = sorted((args.data / "camera").glob("*.jpg"))
    heics = sorted((args.data / "formats" / "heic").iterdir())
    raws = sorted((args.data / "formats" / "raw").iterdir())
    if not jpegs:
        parser.error(f"no camera JPEGs in {args.data}")
    ordinary = [path for path in heics if path.name != "200MP.heic"]
    previewed = (heics if args.giant else ordinary) + raws
    app_state = CurrentApp(args.model)
    files_table(app_state, jpegs + previewed, previewed)
    margins_table(app_state, jpegs + ordinary)


if __name__ == "__main__":
    main()
