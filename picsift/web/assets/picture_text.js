// The text that was read in a picture. Every second of a line's `stretches` was searched for.

import { button, el } from "./dom.js";

const SVG = "http://www.w3.org/2000/svg";
const MARGIN = 0.15; // of a line's height
const RIGHT_TO_LEFT = /[\u0590-\u08ff]/;

const widthOf = (() => {
  const pen = document.createElement("canvas").getContext("2d");
  return (stretches) => pen.measureText(stretches.join("")).width;
})();

/** A sheet to lay over an image that is fitted to the same room. */
export function wordsOver({ width, height }, lines) {
  const sheet = document.createElementNS(SVG, "svg");
  sheet.setAttribute("viewBox", `0 0 ${width} ${height}`);
  sheet.classList.add("ps-words-found");
  sheet.ariaHidden = true;
  for (const { stretches, box } of lines) {
    const [left, top, right, bottom] = box.map((edge, at) => edge * (at % 2 ? height : width));
    // Only a line's box is known. A word's share of it is about its share in any typeface.
    const across = right - left > bottom - top && !RIGHT_TO_LEFT.test(stretches.join(""));
    const x = (at) => left + ((right - left) * widthOf(stretches.slice(0, at))) / widthOf(stretches);
    const margin = MARGIN * Math.min(right - left, bottom - top);
    for (let at = 1; at < stretches.length; at += 2) {
      const [start, end] = across ? [x(at), x(at + 1)] : [left, right];
      const mark = sheet.appendChild(document.createElementNS(SVG, "rect"));
      mark.setAttribute("x", start - margin);
      mark.setAttribute("y", top);
      mark.setAttribute("width", end - start + 2 * margin);
      mark.setAttribute("height", bottom - top);
      mark.setAttribute("rx", margin);
    }
  }
  return sheet;
}

export function copyable(lines) {
  const line = ({ stretches }) =>
    el("div", { dir: "auto" }, stretches.map((text, at) => (at % 2 ? el("mark", {}, text) : text)));
  const text = el("div.picture-text", { tabindex: 0, translate: "no" }, lines.map(line));
  const said = el("small", { role: "status" });
  async function copy() {
    try {
      await navigator.clipboard.writeText(lines.map((each) => each.stretches.join("")).join("\n"));
      said.textContent = "Copied.";
    } catch {
      // A page that another computer opens over plain HTTP has no `clipboard`.
      getSelection().selectAllChildren(text);
      said.textContent = document.execCommand("copy") ? "Copied." : "Selected, for you to copy.";
    }
  }
  requestAnimationFrame(() => {
    const first = text.querySelector("mark");
    if (first) text.scrollTop = first.offsetTop - text.clientHeight / 2;
  });
  return [text, el("div.copying", {}, button("Copy text", "content_copy", copy), said)];
}
