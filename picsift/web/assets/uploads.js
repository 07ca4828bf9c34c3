// Send dropped files a few at a time. The browser streams each from disk, and so does the server.

import { counted, el, NO_ANSWER } from "./dom.js";

const AT_ONCE = 3;
const MANY_BYTES = 10e6;
const isHidden = (name) => name.split("/").some((part) => /^(\.|@eaDir$|__MACOSX$)/.test(part));

/** Every file of a drop as { file, name }, those inside its folders too. */
export async function filesIn(transfer) {
  // A drop's items can only be read before the first `await`.
  const items = [...transfer.items].filter((item) => item.kind === "file");
  const dropped = items.map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
  const found = [];
  async function walk(entry) {
    const name = entry.fullPath.slice(1);
    const read = (method, owner) => new Promise((ok, fail) => owner[method](ok, fail));
    try {
      if (entry.isFile) return found.push({ file: await read("file", entry), name });
      const reader = entry.createReader();
      for (let some; (some = await read("readEntries", reader)).length;) {
        for (const each of some) if (!isHidden(each.name)) await walk(each);
      }
    } catch {
      found.push({ name });
    }
  }
  for (const [entry, file] of dropped) {
    if (entry?.isDirectory) await walk(entry);
    else found.push({ file, name: file.name });
  }
  return found;
}

/** A hidden input for the system's file chooser. `take` gets what was chosen, as `filesIn` has it. */
export function chooser(options, take) {
  const input = Object.assign(el("input"), { type: "file", hidden: true, ...options });
  input.onchange = () => {
    take([...input.files].map((file) => ({ file, name: file.webkitRelativePath || file.name })));
    input.value = "";
  };
  return input;
}

/** `fetch` cannot tell how much it has sent, and one film takes minutes. */
function send(file, name, signal, onsent) {
  const sending = new XMLHttpRequest();
  const stop = () => sending.abort();
  sending.open("POST", `/api/upload?name=${encodeURIComponent(name.toWellFormed())}`);
  sending.responseType = "json";
  sending.upload.onprogress = ({ loaded }) => onsent(loaded);
  signal.addEventListener("abort", stop);
  return new Promise((done, fail) => {
    sending.onloadend = () => {
      signal.removeEventListener("abort", stop);
      if (sending.status === 200) done();
      else fail(new Error(sending.response?.error ?? NO_ANSWER));
    };
    sending.send(file.slice());
  });
}

/** "1.2 of 20.0 GB" */
function amount(sent, bytes) {
  const [unit, name, digits] = bytes >= 1e9 ? [1e9, "GB", 1] : [1e6, "MB", 0];
  return `${(sent / unit).toFixed(digits)} of ${(bytes / unit).toFixed(digits)} ${name}`;
}

export class Uploads {
  suffixes = [];
  tables = [];
  #activity;
  #run = null;

  constructor(activity) {
    this.#activity = activity;
    addEventListener("beforeunload", (event) => this.#run && event.preventDefault());
  }

  async add(files) {
    const wanted = files.filter(({ name }) => !isHidden(name));
    const joining = this.#run;
    const counts = { next: 0, done: 0, bytes: 0, sent: 0 };
    const run = (this.#run ??= { files: [], ...counts, problems: [], began: Date.now() });
    for (const { file } of wanted) run.bytes += file?.size ?? 0;
    // A table goes last, so that the photos which it names are there.
    const isTable = ({ name }) => this.tables.some((suffix) => name.toLowerCase().endsWith(suffix));
    run.files = run.files.concat(wanted.filter((each) => !isTable(each)));
    run.tables = (run.tables ?? []).concat(wanted.filter(isTable));
    if (joining) return;
    run.stopping = new AbortController();
    this.#report(run);
    do {
      await Promise.all(Array.from({ length: AT_ONCE }, () => this.#work(run)));
      run.files = run.files.concat(run.tables.splice(0));
    } while (run.next < run.files.length && !run.stopping.signal.aborted);
    this.#run = null;

    let message = wanted.length ? "" : "There were no photos in that.";
    if (run.problems.length) message = `${counted(run.problems.length, "file")} not copied.`;
    if (run.stopping.signal.aborted) message = "Stopped. What was copied is kept.";
    const outcome = { state: "stopped", message, details: run.problems.slice(0, 200) };
    this.#activity.own("upload", message ? outcome : null);
  }

  async #work(run) {
    const { signal } = run.stopping;
    while (run.next < run.files.length && !signal.aborted) {
      const { file, name } = run.files[run.next++];
      let before = 0;
      const onsent = (bytes) => {
        run.sent += bytes - before;
        before = bytes;
        this.#report(run);
      };
      try {
        if (!file) throw new Error("The browser could not read it.");
        // Known here, so that a large file is not sent only to be refused.
        const isPhoto = [...this.suffixes, ...this.tables].some((suffix) => name.toLowerCase().endsWith(suffix));
        if (!isPhoto) throw new Error("It is not a photo or a video.");
        await send(file, name, signal, onsent);
      } catch (error) {
        const named = error.message.includes(name) ? error.message : `${name}: ${error.message}`;
        if (!signal.aborted) run.problems.push(named);
      }
      run.done += 1;
      onsent(file?.size ?? 0);
    }
  }

  #report({ files, done, bytes, sent, began, stopping }) {
    const seconds = Math.ceil((((Date.now() - began) / 1000) * (bytes - sent)) / sent);
    const left = seconds >= 90 ? `${Math.round(seconds / 60)} min` : `${seconds} s`;
    const count = `${done.toLocaleString("en")} of ${counted(files.length, "file")}`;
    const parts = [count, bytes >= MANY_BYTES && amount(sent, bytes), sent && seconds && `${left} left`];
    this.#activity.own("upload", {
      title: "Copying photos",
      state: "running",
      count: parts.filter(Boolean).join(", "),
      fraction: sent / (bytes || 1),
      stop: () => stopping.abort(),
    });
  }
}
