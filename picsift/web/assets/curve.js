// The loss while a model trains.

import { el, fill } from "./dom.js";

export default function (root) {
  const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  const line = svg.appendChild(document.createElementNS(svg.namespaceURI, "polyline"));
  svg.setAttribute("viewBox", "0 0 100 100");
  svg.setAttribute("preserveAspectRatio", "none");
  svg.ariaHidden = true;
  const caption = el("p");
  fill(root, svg, caption);
  return {
    update({ losses }) {
      const values = losses.map(([, loss]) => loss);
      const [low, high] = [Math.min(...values), Math.max(...values)];
      const point = (loss, at) =>
        `${(100 * at) / (values.length - 1 || 1)},${(100 * (high - loss)) / (high - low || 1)}`;
      line.setAttribute("points", values.map(point).join(" "));
      caption.textContent = losses.length
        ? `Loss ${values.at(-1).toFixed(3)} at step ${losses.at(-1)[0]}, from ${values[0].toFixed(3)}. Lower is better.`
        : "The loss curve appears here once the photos have been read.";
    },
  };
}
