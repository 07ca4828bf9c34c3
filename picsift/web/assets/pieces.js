// Feeds a <video> with pieces that the server converts, from wherever it is playing.

import { NO_ANSWER, persistently } from "./dom.js";

const AHEAD = 10; // pieces

/**
 * `address(n)` is that of piece n. It goes on until `signal`. It gives any trouble to `fail`, keeps
 * trying, and calls `recover` once a piece has come after all.
 */
export function feed(video, playback, { address, signal, fail, recover }) {
  const { duration, piece_type, piece_seconds } = playback;
  const Source = window.MediaSource ?? window.ManagedMediaSource; // iPhones have only the second
  if (!Source?.isTypeSupported(piece_type)) {
    return fail(new Error("This browser cannot play this video. Download it to watch it."));
  }
  const media = new Source();
  const last = Math.max(0, Math.ceil(duration / piece_seconds - 0.01) - 1);
  const sent = new Set(); // since the last seek, as the browser drops pieces that are far away
  let buffer;
  let busy = true;
  let fetching; // the latest request: the piece's number, and a way to abort it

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

  async function download(number, signal) {
    const response = await fetch(address(number), { signal }).catch(() => {
      throw new Error(NO_ANSWER);
    });
    if (!response.ok) throw new Error((await response.json()).error);
    return response.arrayBuffer();
  }

  async function append(number) {
    const unwanted = new AbortController();
    fetching = { number, unwanted };
    const bytes = await download(number, AbortSignal.any([signal, unwanted.signal])).catch((error) => {
      if (!unwanted.signal.aborted) throw error;
    });
    if (!bytes) return;
    buffer.timestampOffset = number * piece_seconds;
    buffer.appendBuffer(bytes);
    await new Promise((done) => buffer.addEventListener("updateend", done, { once: true }));
    sent.add(number);
  }

  async function fill() {
    if (busy) return;
    busy = true;
    let troubled = false;
    async function appendWanted() {
      for (let number; (number = wanted()) !== undefined; troubled = false) {
        await append(number);
        if (troubled) recover();
      }
      if (troubled) recover(); // the user has moved to a part that is there
      if (media.readyState === "open" && !lacks(last)) media.endOfStream();
    }
    const failed = (error) => ((troubled = true), fail(error));
    await persistently(appendWanted, { wanted: () => !signal.aborted && !video.error, failed });
    busy = false;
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
    if (fetching && fetching.number !== wanted()) fetching.unwanted.abort();
    fill();
  };
  media.addEventListener("sourceopen", opened, { once: true, signal });
  video.addEventListener("timeupdate", fill, { signal });
  video.addEventListener("seeking", sought, { signal });
  video.disableRemotePlayback = true;
  video.src = URL.createObjectURL(media);
}
