// Names on a map, placed so that none prints over another.

import { svg } from "./dom.js";

const MAX_LETTERS = 18;
const MAX_LABELS = 80;
const LINE = 15;
const GAP = 8;

const ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));
ruler.font = "600 11px system-ui, sans-serif";

/** Both ends are kept, since names often differ only in their last letters. @param {string} name */
function shortened(name) {
  const letters = [...name];
  return letters.length > MAX_LETTERS
    ? [...letters.slice(0, MAX_LETTERS - 7), "…", ...letters.slice(-6)].join("")
    : name;
}

/**
 * Each name goes beside its spot, or is left out if there is no room. Earlier ones choose first.
 * @param {{ width: number, height: number }} map
 * @param {{ name: string, kind: string, pixel: Pair }[]} labels
 */
export function placeLabels(map, labels) {
  /** @type {{ left: number, top: number, width: number }[]} */
  const taken = [];
  return labels.slice(0, MAX_LABELS).flatMap(({ name, kind, pixel: [x, y] }) => {
    const text = shortened(name);
    const { width } = ruler.measureText(text);
    const sides = [
      { left: x + GAP, top: y - LINE / 2, width },
      { left: x - GAP - width, top: y - LINE / 2, width },
      { left: x - width / 2, top: y - GAP - LINE, width },
      { left: x - width / 2, top: y + GAP, width },
    ];
    const box = (kind === "place" ? sides.slice(2) : sides).find(({ left, top }) => {
      const isInside = left >= 0 && left + width <= map.width && top >= 0 && top + LINE <= map.height - LINE;
      const hits = (/** @type {typeof taken[0]} */ other) =>
        Math.abs(other.top - top) < LINE && other.left < left + width + 4 && left < other.left + other.width + 4;
      return isInside && !taken.some(hits);
    });
    if (!box) return [];
    taken.push(box);
    return [svg("text", { class: kind, x: box.left, y: box.top + LINE - 4 }, text)];
  });
}
