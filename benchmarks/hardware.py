"""How indexing scales with a machine's cores and its GPU. Run it while nothing else runs.

python -m benchmarks.hardware [serial] [cores] [gpu] [tuning] [--model MODEL] [--photos N]

It needs no download and no data: the photos are generated, and the model has the default's shape
with random weights. Rates are in steady state, which leaves out the first third of a run.
`--rehearse` runs the GPU's parts on torch's CPU device, to check that they work.
"""

import argparse
import json
import multiprocessing
import os
import statistics
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from itertools import islice, repeat
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.measuring import distinct_files
from picsift import Library
from picsift.adding.passes import READING
from picsift.embedder import Embedder, hardware
from picsift.embedder.streams import in_streams
from picsift.embedder.tuned import samples
from picsift.errors import Cancelled
from picsift.finetune import finetune
from picsift.indexer import pipeline

SMALL, CAMERA = (640, 480), (4000, 3000)
VISION = {
    "image_size": 224,
    "timm_model_name": "vit_base_patch16_siglip_224",
    "timm_model_pretrained": False,
    "timm_pool": "map",
    "timm_proj": "none",
}
TEXT = {"context_length": 64, "width": 768, "heads": 12, "layers": 12}
TUNING_BATCH, TUNING_STEPS = 256, 24


def random_model(folder):
    import open_clip
    import torch
    from safetensors.torch import save_file

    model = {"embed_dim": 768, "custom_text": True, "vision_cfg": VISION, "text_cfg": TEXT}
    preprocess = {"mean": [0.5] * 3, "std": [0.5] * 3, "resize_mode": "squash"}
    folder.mkdir()
    config = {"model_cfg": model, "preprocess_cfg": preprocess}
    (folder / "open_clip_config.json").write_text(json.dumps(config))
    torch.manual_seed(0)
    weights = open_clip.create_model(f"local-dir:{folder}", pretrained_text=False).state_dict()
    save_file(weights, folder / "open_clip_model.safetensors")
    return folder


def generated_photos(scratch, size, count):
    """A folder of JPEGs. Grain makes them as large and as slow to decode as a camera's."""
    folder = Path(tempfile.mkdtemp(dir=scratch))
    grain = np.random.default_rng(0).integers(-6, 7, (*size[::-1], 1), np.int16)
    for number, picture in enumerate(islice(samples.pictures("calibration"), 4)):
        pixels = (np.asarray(picture.resize(size)) + grain).clip(0, 255).astype(np.uint8)
        Image.fromarray(pixels).save(folder / f"{number}.jpg", quality=90)
    distinct_files(sorted(folder.iterdir()), folder / "photos", count)
    os.utime(folder / "photos", (0, 0))  # a folder that has just changed is listed for each photo
    return folder / "photos"


class Clocks:
    """Notes the time as photos get done, and gives the cost of one in steady state."""

    def __init__(self):
        self._readings = {}

    def note(self, done):
        now = time.perf_counter(), time.process_time(), os.times().user, time.thread_time()
        self._readings.setdefault(done, now)

    def seconds_a_photo(self):
        """Wall time, this process's CPU time, its part in user mode, and the noting thread's."""
        last = max(self._readings)
        first = min(done for done in self._readings if done >= last / 3)
        return np.subtract(self._readings[last], self._readings[first]) / (last - first)

    def rate(self):
        return 1 / self.seconds_a_photo()[0]


def indexed(model, photos, *, first_look=False, tower=None):
    clocks = Clocks()

    def note(progress):
        if progress.stage == READING:
            clocks.note(progress.done)

    with Library(tempfile.mkdtemp(dir=photos.parent), model=model) as library:
        if tower:
            library.embedder().image_tower = lambda *_: tower
        report = library.index(photos, quick=True, first_look=first_look, progress=note)
    count = len(os.listdir(photos))
    assert (report.added, report.first_look) == (count, count * first_look), report
    for text in report.notes:
        print(f"note: {text}")
    return clocks


def bare_rate(tower, count):
    """The tower alone, on a picture that is already resized, without regions."""
    clocks, done = Clocks(), 0
    pixels = repeat(tower.prepare(next(samples.pictures("proof"))), count)
    for batch in in_streams(
        tower.embed, pixels, streams=tower.streams, batch_size=tower.batch_size
    ):
        clocks.note(done := done + len(batch))
    return clocks.rate()


class Photos:
    """The plain loops' data set, which gives each picture with its number."""

    def __init__(self, paths, preprocess):
        self._paths, self._preprocess = paths, preprocess

    def __len__(self):
        return len(self._paths)

    def __getitem__(self, at):
        return self._preprocess(Image.open(self._paths[at])), at


def plain_rate(model, photos, device, count=None):
    """OpenCLIP with a DataLoader worker on each core; on a GPU, in half precision."""
    import open_clip
    import torch

    on_gpu, source = device != "cpu", f"local-dir:{Embedder(model).info.folder}"
    tower, preprocess = open_clip.create_model_from_pretrained(source, device=device)
    loader = torch.utils.data.DataLoader(
        Photos(sorted(photos.iterdir())[:count], preprocess),
        batch_size=32 if on_gpu else 8,
        num_workers=hardware.cores(),
        pin_memory=device == "cuda",
    )
    clocks, done = Clocks(), 0
    with torch.inference_mode(), torch.autocast(device, torch.float16, enabled=on_gpu):
        for batch, _ in loader:
            tower.eval().encode_image(batch.to(device, non_blocking=True)).cpu()
            clocks.note(done := done + len(batch))
    return clocks.rate()


def in_new_process(work, *arguments):
    """So that thread pools and the choice of device start afresh."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def serial(model, scratch, options):
    """Index with a tower that costs nothing. What the main process still does limits the rate."""
    os.environ["PICSIFT_DEVICE"] = "cpu"
    # Regions are grouped in a helper process, as they are where there are enough cores to matter.
    pipeline.CORES_PER_HELPER = min(pipeline.CORES_PER_HELPER, hardware.cores())
    tower = Embedder(model).image_tower()
    regions = tower.regions
    outputs = regions.run(tower.prepare(next(samples.pictures("proof"))))
    pooled = regions.pool(outputs[1], np.eye(len(outputs[1]), dtype=bool), 1)
    regions.run, regions.pool = lambda _: outputs, lambda _, groups, __: pooled[: len(groups)]

    photos = generated_photos(scratch, SMALL, options.photos or 3000)
    wall, process, user, thread = indexed(model, photos, tower=tower).seconds_a_photo() * 1e3
    print(f"With a free tower: {1e3 / wall:.0f} photos a second. CPU milliseconds a photo:")
    print(f"  {process:.2f} in the main process")
    print(f"  {user:.2f} of it in user mode: an upper bound on the time that holds the GIL")
    print(f"  {thread:.2f} of it in the one thread that records")


def cores(model, scratch, options):
    """Only Linux can confine a process to some cores, so elsewhere this uses all of them."""
    every = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else None
    counts = sorted({n for n in (2, 4, 8, 16) if n < every} | {every}) if every else [None]
    print("| cores | plain OpenCLIP | tower | picsift | tower, first look | picsift, first look |")
    for number in counts:
        count = options.photos or 100 * (number or hardware.cores())
        photos = generated_photos(scratch, SMALL, count)
        print(in_new_process(_row_of_cores, model, photos, number), flush=True)


def _row_of_cores(model, photos, number):
    os.environ["PICSIFT_DEVICE"] = "cpu"
    if number:
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:number])
    count, tower = len(os.listdir(photos)), Embedder(model).image_tower()
    cells = [number or "all", f"{plain_rate(model, photos, 'cpu', count // 4):.1f}"]
    for each in filter(None, [tower, tower.first_look]):
        bare = bare_rate(each, count // 2)
        ours = indexed(model, photos, first_look=each is not tower).rate()
        cells += [f"{bare:.1f}", f"{ours:.1f} ({ours / bare:.0%})"]
    return f"| {' | '.join(map(str, cells))} |"


def gpu(model, scratch, options):
    from picsift.embedder.open_clip_backend import OpenClipTowers
    from picsift.embedder.torch_images import GPU_BATCH, GPU_STREAMS

    device = hardware.device()
    tower = OpenClipTowers(Embedder(model).info.folder, device=device, exact=False).image()
    tower.streams, tower.batch_size = GPU_STREAMS, GPU_BATCH  # in a rehearsal too
    print(f"The tower alone on {device}: {bare_rate(tower, options.photos or 4096):.0f}")
    print("| photos a second | plain OpenCLIP | picsift |")
    for name, size, usual in (("640 px JPEG", SMALL, 9000), ("12 MP JPEG", CAMERA, 2400)):
        photos = generated_photos(scratch, size, options.photos or usual)
        plain, ours = plain_rate(model, photos, device), indexed(model, photos, tower=tower).rate()
        print(f"| {name} | {plain:.0f} | {ours:.0f} ({ours / plain:.1f}x) |", flush=True)
    assert hardware.device() == device, hardware.gpu_notes()  # or the CPU was timed


def tuning(model, scratch, options):
    """Time a step of `--method full` beside a plain OpenCLIP step, each with its decoding."""
    batch, steps = (8, 6) if options.rehearse else (TUNING_BATCH, TUNING_STEPS)
    folder = Path(tempfile.mkdtemp(dir=scratch))
    paths, captions = captioned_photos(folder, train=4 * batch)
    plain = in_new_process(plain_steps, model, paths, captions, batch, steps)
    ours = []

    def note(progress):
        if progress.stage == "Training the whole model":
            ours.append(time.perf_counter())
            if len(ours) > steps:
                raise Cancelled

    with suppress(Cancelled):
        settings = {"method": "full", "batch_size": batch, "epochs": 100 * steps}
        finetune(folder, f"{folder}-tuned", model=model, progress=note, **settings)
    plain, ours = (statistics.median(np.diff(times[-steps // 2 :])) for times in (plain, ours))
    print(
        f"A step of {batch} pairs on {hardware.device()}: plain OpenCLIP {plain * 1e3:.0f} ms, "
        f"picsift {ours * 1e3:.0f} ms ({ours / plain:.2f}x)"
    )


def captioned_photos(folder, *, train):
    """Write photos that are all different, and their table. Return those to train on."""
    rng, splits = np.random.default_rng(0), ["train"] * train + ["val", "test"] * 32
    paths = [folder / f"{number}.jpg" for number in range(len(splits))]
    captions = [f"a photo of pattern number {path.stem}" for path in paths]
    grain = rng.integers(-6, 7, (*SMALL[::-1], 1), np.int16)
    for path in paths:
        pattern = Image.fromarray(rng.integers(6, 250, (6, 8, 3), np.uint8))
        pixels = np.asarray(pattern.resize(SMALL, Image.Resampling.BILINEAR)) + grain
        Image.fromarray(pixels.astype(np.uint8)).save(path, quality=90)
    rows = map(",".join, zip([path.name for path in paths], captions, splits, strict=True))
    (folder / "metadata.csv").write_text("\n".join(["file_name,caption,split", *rows]))
    return paths[:train], captions[:train]


def plain_steps(model, paths, captions, batch, steps):
    """Return the time at which each step ended: AdamW on all weights, in picsift's precision."""
    import open_clip
    import torch

    from picsift.finetune.captions.encoders import fast_precision

    device, source = hardware.device(), f"local-dir:{Embedder(model).info.folder}"
    towers, augment, _ = open_clip.create_model_and_transforms(source, device=device)
    tokens, precision = (
        open_clip.get_tokenizer(source)(captions),
        fast_precision(torch.device(device)),
    )
    optimizer = torch.optim.AdamW(towers.parameters(), 5e-6, fused=True)
    loader = torch.utils.data.DataLoader(
        Photos(paths, augment),
        batch_size=batch,
        sampler=[at % len(paths) for at in range(batch * steps)],
        num_workers=hardware.cores(),
        pin_memory=device == "cuda",
    )
    times = []
    for pixels, rows in loader:
        with torch.autocast(device, precision, enabled=bool(precision)):
            images = towers.encode_image(pixels.to(device, non_blocking=True), normalize=True)
            texts = towers.encode_text(tokens[rows].to(device), normalize=True)
            loss = open_clip.ClipLoss()(images, texts, towers.logit_scale.exp())
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        loss.item()  # waits for the device
        times.append(time.perf_counter())
    return times


def main():
    parts = {part.__name__: part for part in (serial, cores, gpu, tuning)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--model", help="a real model, in place of the random one")
    parser.add_argument("--photos", type=int, help="how many to index in each run; at least 100")
    parser.add_argument("--rehearse", action="store_true", help="run the GPU's parts without one")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if options.model is None:
            os.environ["PICSIFT_CACHE"] = f"{scratch}/cache"
        model = options.model or random_model(Path(scratch, "model"))
        for name in options.parts:
            if name in ("gpu", "tuning") and hardware.device() == "cpu" and not options.rehearse:
                print(f"{name}: there is no GPU to measure.", *hardware.gpu_notes())
            else:
                in_new_process(parts[name], model, scratch, options)


if __name__ == "__main__":
    main()
