// Feeds a <video> with pieces that the server converts, from wherever it is playing.

import { NO_ANSWER } from "./dom.js";

const AHEAD = 10; // pieces

/** `address(n)` is that of piece n. It goes on until `signal`, and gives any trouble to `fail`. */
export function feed(video, { duration, piece_type, piece_seconds }, { address, signal, fail }) {
  const Source = window.MediaSource ?? window.ManagedMediaSource; // iPhones have only the second
  if (!Source?.isTypeSupported(piece_type)) {
    return fail(new Error("This browser cannot play this video. Download it to watch it."));
  }
  const media = new Source();
  const last = Math.max(0, Math.ceil(duration / piece_seconds - 0.01) - 1);
  const sent = new Set(); // since the last seek, as the browser drops pieces that are far away
  let buffer;
  let busy = true;

  function lacks(number) {
    const middle = (number * piece_seconds + Math.min(duration, (number + 1) * piece_seconds)) / 2;
    const { buffered } = buffer;
    const holds = (_, range) => buffered.start(range) <= middle && middle <= buffered.end(range);
    return !Array.from(buffered, holds).includes(true);
  }

  function wanted() {
    const now = Math.min(last, Math.floor(video.currentTime / piece_seconds));
    const coming = Array.from({ length: Math.min(AHEAD, last - now + 1) }, (_, n) => now + n);
    return coming.find((number) => !sent.has(number) && lacks(number));
  }

  async function append(number) {
    const response = await fetch(address(number), { signal }).catch(() => {
      throw new Error(NO_ANSWER);
    });
    if (!response.ok) throw new Error((await response.json()).error);
    const bytes = await response.arrayBuffer();
    buffer.timestampOffset = number * piece_seconds;
    buffer.appendBuffer(bytes);
    await new Promise((done) => buffer.addEventListener("updateend", done, { once: true }));
    sent.add(number);
  }

  async function fill() {
    if (busy) return;
    busy = true;
    try {
      for (let number; (number = wanted()) !== undefined; ) await append(number);
      if (media.readyState === "open" && !lacks(last)) media.endOfStream();
      busy = false;
    } catch (error) {
      if (!signal.aborted) fail(error);
    }
  }

  const opened = () => {
    URL.revokeObjectURL(video.src);
    media.duration = duration;
    buffer = media.addSourceBuffer(piece_type);
    busy = false;
    fill();
  };
  const sought = () => {
    sent.clear();
    fill();
  };
  media.addEventListener("sourceopen", opened, { once: true, signal });
  video.addEventListener("timeupdate", fill, { signal });
  video.addEventListener("seeking", sought, { signal });
  video.disableRemotePlayback = true;
  video.src = URL.createObjectURL(media);
}
