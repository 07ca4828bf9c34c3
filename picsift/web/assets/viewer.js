// One photo, large, with what is known of it.

import { address, bar, button, el, fill, icon, iconButton, request, tellFrame } from "./dom.js";
import { go, showUntilBack, values } from "./address.js";
import { faceLinks } from "./faces.js";
import { albumLinks, markButtons } from "./marks.js";
import { hint, partsOver } from "./parts.js";
import { copyable, wordsOver } from "./picture_text.js";
import { isVideo, length, playIn, still } from "./player.js";
import { Slideshow } from "./slideshow.js";
import { stackStrip } from "./stacks.js";

const SWIPE_PX = 60;
const REFINING = ["right", "wrong", "more", "less"];
// Holding an arrow key down must not have the server decode every photo that flies by.
const LINGER_MS = 120;

export class Viewer {
  #source; // the grid: { tiles, actions, more(), focus(at), replace(at, tile) }
  #at = 0;
  #tile; // the one at #at, or another of its stack
  #timer;
  #playing = new AbortController();
  #picture = el("div.picture");
  #facts = el("div.facts");
  #stack = el("div.stack", { role: "group", "aria-label": "Stack" });
  #slideshow = new Slideshow(() => this.#step(1));
  #previous = iconButton("Previous", "chevron_left", () => this.#step(-1), ".previous");
  #next = iconButton("Next", "chevron_right", () => this.#step(1), ".next");
  #close = iconButton("Close", "close", () => this.element.close(), ".close");
  element = el(
    "dialog.viewer",
    { "aria-label": "Photo" },
    el(
      "div.stage",
      {},
      [this.#picture, this.#close, this.#previous, this.#next],
      [this.#slideshow.button, this.#stack],
    ),
    this.#facts,
  );

  constructor() {
    this.#previous.dataset.repeats = this.#next.dataset.repeats = "";
    this.element.addEventListener("keydown", (event) => {
      const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (by && event.target.localName !== "video") this.#step(by); // there the keys wind
    });
    this.element.addEventListener("close", () => {
      clearTimeout(this.#timer);
      this.#playing.abort();
      this.#slideshow.stop();
      this.#source.focus(this.#at);
    });
    let start;
    this.#picture.addEventListener("touchstart", ({ touches, target }) => {
      const winding = target.localName === "video" && target.controls;
      const choosing = target.closest(".ps-choosing");
      start = touches.length === 1 && !winding && !choosing ? touches[0].clientX : NaN;
    });
    this.#picture.addEventListener("touchend", ({ changedTouches }) => {
      const moved = changedTouches[0].clientX - start;
      if (Math.abs(moved) > SWIPE_PX) this.#step(-Math.sign(moved));
    });
  }

  open(source, at) {
    this.#source = source;
    this.#show(at);
    showUntilBack(this.element);
  }

  #step(by) {
    const isThere = Boolean(this.#source.tiles[this.#at + by]);
    if (isThere) this.#show(this.#at + by);
    return isThere;
  }

  #showStack(at, shown) {
    const hadFocus = this.#stack.contains(document.activeElement);
    const replace = (tile) => {
      this.#source.replace(at, tile);
      if (at === this.#at) this.#showStack(at, this.#tile);
    };
    const show = (photo) => this.#show(at, photo);
    fill(this.#stack, stackStrip(this.#source.tiles[at], shown, { show, replace }));
    const current = this.#stack.querySelector('[aria-current="true"]');
    current?.scrollIntoView({ block: "nearest", inline: "center" });
    if (hadFocus) (current ?? this.#close).focus();
  }

  async #show(at, tile = this.#source.tiles[at]) {
    const { tiles } = this.#source;
    [this.#at, this.#tile] = [at, tile];
    const isCurrent = () => this.#tile === tile;
    this.#showStack(at, tile);
    this.#slideshow.restart();
    if (at > tiles.length - 10) this.#source.more();
    this.#previous.ariaDisabled = at === 0;
    this.#next.ariaDisabled = at === tiles.length - 1;

    const image = el("img", { src: still(tile), alt: tile.name, draggable: false });
    // A small photo is enlarged a little, but not into a blur.
    image.style.maxWidth = `${Math.max(tile.width * 2.5, 320)}px`;
    const parts = !isVideo(tile) && partsOver(tile, (crop) => this.#act(tile, "part", { crop }));
    if (parts) parts.style.maxWidth = image.style.maxWidth;
    fill(this.#picture, image, parts);
    clearTimeout(this.#timer);
    this.#playing.abort();
    this.#playing = new AbortController();
    this.#timer = setTimeout(() => {
      playIn(this.#picture, tile, this.#playing.signal);
      if (isVideo(tile)) return;
      const onload = () => {
        image.src = address(tile, "large");
        const next = isCurrent() && tiles[at + 1];
        if (next && !isVideo(next)) el("img", { src: address(next, "large") });
      };
      el("img", { onload, src: address(tile, "large") });
    }, LINGER_MS);

    const facts = await this.#factsOf(tile);
    if (!isCurrent()) return;
    if (this.#facts.contains(document.activeElement)) this.#close.focus();
    if (parts && facts.text?.some(({ stretches }) => stretches.length > 1)) {
      const words = wordsOver(tile, facts.text);
      words.style.maxWidth = image.style.maxWidth;
      parts.before(words);
    }
    this.#showFacts(tile, facts);
  }

  #showFacts(tile, facts) {
    const redraw = async () => {
      const fresh = await this.#factsOf(tile);
      if (this.#tile !== tile) return;
      const focused = document.activeElement.dataset.action;
      this.#showFacts(tile, fresh);
      this.#facts.querySelector(`[data-action="${focused}"]`)?.focus();
    };
    const failed = facts instanceof Error && el("p", {}, facts.message);
    const marks = markButtons(tile.id, facts, this.#source.actions, redraw);
    fill(this.#facts, el("h2", {}, tile.name), marks, failed || this.#describe(tile, facts));
  }

  #factsOf(tile) {
    const sought = new URLSearchParams({ q: values("q").at(-1) ?? "" });
    return request(`/photos/${tile.id}?${sought}`).catch((error) => error);
  }

  #act(tile, kind, more) {
    this.element.close();
    tellFrame({ kind, ids: [tile.id], ...more });
  }

  #askForPart() {
    const parts = this.#picture.querySelector(".ps-parts:not(.ps-choosing)");
    parts?.classList.add("ps-choosing");
    parts?.after(hint());
  }

  #describe(tile, facts) {
    const act = (kind) => () => this.#act(tile, kind);
    const byPart = button("Search by a part", "crop_free", () => this.#askForPart());
    const refining = this.#source.actions.filter(({ kind }) => REFINING.includes(kind));
    const download = el(
      "a.button",
      { href: address(tile, "original"), download: "" },
      icon("download"),
      "Download",
    );
    const row = (name, iconName, ...values) =>
      el(
        "div.fact",
        { role: "group", "aria-label": name },
        icon(iconName),
        el("div", {}, ...values),
      );
    const written = [...new Set([facts.title, facts.description])].filter(Boolean);
    const source = facts.dated_by && aside(`From ${facts.dated_by}`);
    const day = [facts.taken_at?.slice(0, 10)];
    const onclick = () => (this.element.close(), go("search", { since: day, until: day }));
    const rest = el("p", {}, el("button.link", { onclick }, "The rest of this day"));
    const position = facts.lat !== null && aside(place(facts.lat, facts.lon));
    const keywords = facts.keywords.map((word) => el("span.pill", {}, word));
    const pills = facts.labels.map((label) => el("span.pill", {}, label));
    return [
      el(
        "div.buttons",
        {},
        button("Find similar", "image_search", act("similar"), ".primary"),
        !facts.missing && !isVideo(tile) && byPart,
        !facts.missing && download,
        refining.map((each) => button(each.label, each.icon, act(each.kind))),
      ),
      facts.missing && row("Missing", "error", "The file is missing. Is its disk connected?"),
      facts.faces.length && row("People", "group", faceLinks(facts.faces, this.element)),
      written.length && row("Description", "notes", written.map((text) => el("p", {}, text))),
      facts.text.length && row("Text", "text_fields", copyable(facts.text)),
      facts.taken_at && row("Taken", "calendar_today", when(facts.taken_at), source, rest),
      (facts.place || position) && row("Place", "location_on", facts.place, position),
      facts.albums.length && row("Albums", "photo_album", albumLinks(facts.albums, this.element)),
      facts.rating > 0 && row("Rating", "star", `${facts.rating} of 5`),
      keywords.length && row("Keywords", "tag", keywords),
      isVideo(tile) && row("Length", "movie", length(tile)),
      row("Size", "image", `${facts.width} × ${facts.height} · ${fileSize(facts.size)}`),
      row(
        "Path",
        "folder",
        facts.paths.map((path) => el("p", {}, path)),
      ),
      Object.keys(facts.columns).length &&
        row(
          "Table",
          "table",
          Object.entries(facts.columns).map(([name, value]) =>
            el("p.cell", {}, el("span", {}, name), " ", value),
          ),
        ),
      pills.length && row("Labels", "sell", pills),
      tile.bars?.length && row("Probabilities", "bar_chart", tile.bars.map(bar)),
    ];
  }
}

// The camera's clock has no time zone, so it is shown as it is. Midnight is a day alone.
const when = (local) =>
  new Date(`${local}Z`).toLocaleString([], {
    dateStyle: "long",
    timeStyle: local.endsWith("T00:00:00") ? undefined : "short",
    timeZone: "UTC",
  });

function fileSize(bytes) {
  if (bytes >= 1e9) return `${(bytes / 1e9).toFixed(1)} GB`;
  return bytes >= 1e6 ? `${(bytes / 1e6).toFixed(1)} MB` : `${Math.round(bytes / 1e3)} kB`;
}

const aside = (text) => el("p", {}, el("small", {}, text));
const degrees = (value, sides) => `${Math.abs(value).toFixed(4)}° ${sides[Number(value < 0)]}`;
const place = (lat, lon) => `${degrees(lat, "NS")}, ${degrees(lon, "EW")}`;
