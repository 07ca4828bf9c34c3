// Parts of a picture: the one that a search found, and one that is dragged out to search by.

import { el, iconButton } from "./dom.js";

const SMALLEST_PX = 12;
const SVG = "http://www.w3.org/2000/svg";
const within = (value) => Math.min(1, Math.max(0, value));

/** A sheet to lay over an image that is fitted to the same room. `onpart` gets "L,T,R,B". */
export function partsOver({ width, height, box }, onpart) {
  const sheet = document.createElementNS(SVG, "svg");
  const frame = sheet.appendChild(document.createElementNS(SVG, "rect"));
  sheet.setAttribute("viewBox", `0 0 ${width} ${height}`);
  sheet.classList.add("ps-parts");
  sheet.ariaHidden = true;

  function draw(edges, look) {
    frame.setAttribute("class", edges ? look : "");
    const [left, top, right, bottom] = edges ?? [0, 0, 0, 0];
    frame.setAttribute("x", left * width);
    frame.setAttribute("y", top * height);
    frame.setAttribute("width", (right - left) * width);
    frame.setAttribute("height", (bottom - top) * height);
    frame.setAttribute("rx", Math.min(width, height) / 80);
  }

  function at({ clientX, clientY }) {
    const point = new DOMPoint(clientX, clientY).matrixTransform(sheet.getScreenCTM().inverse());
    return [within(point.x / width), within(point.y / height)];
  }

  let start;
  function edgesTo(event) {
    const [[x0, y0], [x1, y1]] = [start, at(event)];
    return [Math.min(x0, x1), Math.min(y0, y1), Math.max(x0, x1), Math.max(y0, y1)];
  }
  function stop() {
    start = null;
    draw(box, "ps-found");
  }

  sheet.addEventListener("pointerdown", (event) => {
    // A finger swipes between photos, until it is asked to choose a part.
    if (event.button || (event.pointerType === "touch" && !sheet.matches(".ps-choosing"))) return;
    start = at(event);
    sheet.setPointerCapture(event.pointerId);
  });
  sheet.addEventListener("pointermove", (event) => start && draw(edgesTo(event), "ps-dragged"));
  sheet.addEventListener("pointercancel", stop);
  sheet.addEventListener("pointerup", (event) => {
    if (!start) return;
    const edges = edgesTo(event);
    const size = Math.min((edges[2] - edges[0]) * width, (edges[3] - edges[1]) * height);
    stop();
    if (size * sheet.getScreenCTM().a >= SMALLEST_PX) onpart(edges.map((e) => e.toFixed(4)).join());
  });
  stop();
  return sheet;
}

export const hint = () => el("p.part-hint", { role: "status" }, "Drag a box around what to find");

/** Shows the picture at `src` until a part of it is chosen. `box` is the part chosen before. */
export function choosePart(src, box, onpart) {
  const image = el("img", { src, alt: "The picture to search by", draggable: false });
  const close = iconButton("Close", "close", () => dialog.close(), ".close");
  const stage = el("div.stage", {}, el("div.picture", {}, image), hint(), close);
  const onclose = () => dialog.remove();
  const dialog = el("dialog.view.viewer.bare", { "aria-label": "Choose a part", onclose }, stage);
  image.onload = () => {
    const picture = { width: image.naturalWidth, height: image.naturalHeight, box };
    const sheet = partsOver(picture, (crop) => {
      dialog.close();
      onpart(crop);
    });
    sheet.classList.add("ps-choosing");
    image.after(sheet);
  };
  return dialog;
}
