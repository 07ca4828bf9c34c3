// The map: a dot for each photo, pictures where there is room, and a lasso.

import { el, fill, iconButton } from "./dom.js";

const PICTURE_PX = 44;
const MARGIN_PX = 44;
const MAX_ZOOM = 200;
const colourOf = (cluster) => `oklch(0.68 0.15 ${(cluster * 137.5 + 260) % 360})`;

export default function (root, send) {
  const canvas = el("canvas", { role: "img", "aria-label": "A map of the photos" });
  const pen = canvas.getContext("2d");
  const images = new Map();
  let data, lasso, caught, dragged, requested;
  let camera = { zoom: 1, x: 0, y: 0 };
  let moving = false;

  /** A point's place on the canvas. */
  function projection() {
    const [width, height] = [canvas.clientWidth, canvas.clientHeight];
    const along = (size, shift) => (value) =>
      size / 2 + shift + (value / data.steps - 0.5) * (size - 2 * MARGIN_PX) * camera.zoom;
    const [x, y] = [along(width, camera.x), along(height, camera.y)];
    return (i) => [x(data.xs[i]), y(data.ys[i])];
  }

  function imageOf(id) {
    if (!images.has(id))
      images.set(id, el("img", { onload: redraw, src: `/photos/${id}/thumbnail` }));
    return images.get(id);
  }

  function draw() {
    requested = false;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight];
    [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    pen.scale(devicePixelRatio, devicePixelRatio);
    const place = projection();
    const radius = Math.min(4, Math.max(1, (110 * camera.zoom) / Math.sqrt(data.ids.length)));
    const pictured = [];
    const cells = new Set();
    const reach = PICTURE_PX * 1.25;
    data.ids.forEach((id, i) => {
      const [x, y] = place(i);
      if (x < 0 || y < 0 || x > width || y > height) return;
      if (data.clusters[i] !== data.clusters[i - 1] || !cells.size) {
        pen.fillStyle = colourOf(data.clusters[i]);
      }
      pen.globalAlpha = caught && !caught.has(id) ? 0.2 : 0.9;
      if (radius < 2) pen.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
      else (pen.beginPath(), pen.arc(x, y, radius, 0, 7), pen.fill());
      const cell = Math.floor((2 * x) / reach) * 1000 + Math.floor((2 * y) / reach);
      if (cells.has(cell)) return;
      cells.add(cell);
      const near = (other) => Math.abs(other.x - x) < reach && Math.abs(other.y - y) < reach;
      if (!pictured.some(near)) pictured.push({ id, x, y, cluster: data.clusters[i] });
    });
    pictured.forEach(drawPicture);
    pen.globalAlpha = 1;
    if (lasso) {
      pen.strokeStyle = getComputedStyle(root).getPropertyValue("--st-primary-color");
      pen.lineWidth = 2;
      pen.setLineDash([6, 4]);
      pen.stroke(lasso);
    }
  }

  function drawPicture({ id, x, y, cluster }) {
    const image = imageOf(id);
    const side = Math.min(image.naturalWidth, image.naturalHeight);
    if (!side) return;
    const box = [x - PICTURE_PX / 2, y - PICTURE_PX / 2, PICTURE_PX, PICTURE_PX];
    pen.save();
    pen.globalAlpha = caught && !caught.has(id) ? 0.25 : 1;
    pen.beginPath();
    pen.roundRect(...box, 8);
    [pen.strokeStyle, pen.lineWidth] = [colourOf(cluster), 4];
    pen.stroke();
    pen.clip();
    const corner = [(image.naturalWidth - side) / 2, (image.naturalHeight - side) / 2];
    pen.drawImage(image, ...corner, side, side, ...box);
    pen.restore();
  }

  function redraw() {
    if (data && !requested) requestAnimationFrame(draw);
    requested = Boolean(data);
  }

  function choose(test) {
    const place = projection();
    const ids = data.ids.filter((_, i) => test(i, place(i)));
    caught = ids.length ? new Set(ids) : null;
    send({ ids });
    redraw();
  }

  /** Zooms about a point given from the middle of the canvas. */
  function zoom(factor, x = 0, y = 0) {
    const wanted = Math.min(MAX_ZOOM, Math.max(1, camera.zoom * factor));
    const by = wanted / camera.zoom;
    const shifted = { x: x + (camera.x - x) * by, y: y + (camera.y - y) * by };
    camera = { zoom: wanted, ...(wanted === 1 ? { x: 0, y: 0 } : shifted) };
    redraw();
  }

  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    const [x, y] = [
      event.offsetX - canvas.clientWidth / 2,
      event.offsetY - canvas.clientHeight / 2,
    ];
    zoom(Math.exp(-event.deltaY / 400), x, y);
  });
  canvas.addEventListener("pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    dragged = [event.offsetX, event.offsetY];
    lasso = moving || event.shiftKey ? null : new Path2D(`M${dragged}`);
  });
  canvas.addEventListener("pointermove", ({ offsetX: x, offsetY: y }) => {
    if (!dragged) return;
    if (lasso) lasso.lineTo(x, y);
    else camera = { ...camera, x: camera.x + x - dragged[0], y: camera.y + y - dragged[1] };
    dragged = [x, y];
    redraw();
  });
  canvas.addEventListener("pointerup", () => {
    pen.resetTransform();
    if (lasso) choose((_, [x, y]) => pen.isPointInPath(lasso, x, y));
    lasso = dragged = null;
    redraw();
  });

  const hand = iconButton("Move the map", "pan_tool", () => {
    hand.ariaPressed = moving = !moving;
    canvas.style.cursor = moving ? "grab" : "";
  });
  const zoomIn = iconButton("Zoom in", "add", () => zoom(1.6));
  const zoomOut = iconButton("Zoom out", "remove", () => zoom(1 / 1.6));
  const legend = el("div.legend");
  fill(root, canvas, el("div.tools", {}, zoomIn, zoomOut, hand), legend);
  const resizing = new ResizeObserver(redraw);
  resizing.observe(canvas);

  return {
    update(fresh) {
      if (fresh.map !== data?.map) [caught, camera] = [null, { zoom: 1, x: 0, y: 0 }];
      data = fresh;
      const entry = (name, cluster) => {
        const onclick = () => choose((i) => data.clusters[i] === cluster);
        return el("button", { onclick, style: `--colour: ${colourOf(cluster)}` }, name);
      };
      fill(legend, data.names.map(entry));
      redraw();
    },
    close: () => resizing.disconnect(),
  };
}
