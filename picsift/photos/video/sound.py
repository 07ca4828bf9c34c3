"""Read a video's sound track as samples."""

from collections.abc import Iterator
from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray

from picsift.photos.video.limits import check_duration
from picsift.photos.video.opening import OpenVideo, decoded, opened

Samples = NDArray[np.float32]

_GAP_SECONDS = 0.1  # less than this is the rounding of timestamps


def sound(path: Path, rate: int, block: int) -> Iterator[Samples]:
    """Yield mono samples in blocks of `block`, the last one shorter. A mute video yields none.

    Sample n is heard at n / `rate` seconds: where the track starts late or pauses, zeros stand in.
    """
    with opened(path) as source:
        source.stream.discard = av.stream.Discard.all
        held: list[Samples] = []
        count = 0
        for samples in samples_from(source, 0, rate, "mono"):
            held.append(samples[0])
            count += samples.shape[1]
            while count >= block:
                joined = np.concatenate(held)
                yield joined[:block]
                held, count = [joined[block:]], count - block
        if count:
            yield np.concatenate(held)


def samples_from(source: OpenVideo, start: float, rate: int, layout: str) -> Iterator[Samples]:
    """Yield gapless (channels, n) samples from `start`. The caller must seek to before it."""
    if (track := source.sound) is None:
        return
    reached = None  # samples since `start`
    for at, samples in _resampled(source, track, rate, layout):
        position = round((at - start) * rate) if at is not None else reached or 0
        if reached is None or position - reached > _GAP_SECONDS * rate:
            check_duration(position / rate)
            for gap in range(max(0, reached or 0), position, rate):
                yield np.zeros((len(samples), min(rate, position - gap)), np.float32)
            reached = position
        if reached + samples.shape[1] > 0:
            yield samples[:, max(0, -reached) :]
        reached += samples.shape[1]


def _resampled(
    source: OpenVideo, track: av.AudioStream, rate: int, layout: str
) -> Iterator[tuple[float | None, Samples]]:
    resampler, form = None, None
    for packet in source.container.demux(track):
        for frame in decoded(track, packet):
            # A recording of television changes between stereo and surround.
            if (now := (frame.format.name, frame.layout.name, frame.rate)) != form or not resampler:
                resampler, form = av.AudioResampler("fltp", layout, rate), now
            for out in resampler.resample(frame):
                yield source.time_of(out), np.nan_to_num(out.to_ndarray().astype(np.float32))
