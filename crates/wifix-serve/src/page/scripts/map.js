// A floor drawn to scale, over its plan, which can be zoomed and tapped.

import { fill, html, svg } from "./dom.js";

const MARGIN = 20;
const METRES_A_DEGREE = 111_195;
const LEAST_METRES = 5;
const MOST_ZOOM = 16;
/** The share of the window's height that a map takes before it is zoomed. */
const HEIGHT_SHARE = 0.55;

/** @typedef {{ image?: { address: string, edges: number[] }, positions: Pair[], isInDegrees?: boolean }} Content */

/** One path of round dots, which is far lighter than a circle for each. @param {string} kind @param {Pair[]} spots */
export const dots = (kind, spots) =>
  svg("path", { class: kind, d: spots.map(([x, y]) => `M${x.toFixed(1)} ${y.toFixed(1)}h0`).join("") });

/**
 * The items within `reach` pixels of a spot, nearest first.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => Pair} pixelOf
 * @param {Pair} spot
 * @param {number} reach
 */
export function near(items, pixelOf, [x, y], reach) {
  const measured = items.map((item) => ({ item, gap: Math.hypot(pixelOf(item)[0] - x, pixelOf(item)[1] - y) }));
  return measured.filter(({ gap }) => gap <= reach).sort((a, b) => a.gap - b.gap);
}

export class FloorMap {
  /** What stays until the map is laid out again. */
  background = svg("g");
  /** What changes often. */
  marks = svg("g");
  #image = svg("image", { width: 1, height: 1, preserveAspectRatio: "none" });
  #scaleBar = svg("g");
  canvas = svg("svg", { role: "img" }, this.#image, this.background, this.#scaleBar, this.marks);
  #viewport = html("div", { class: "viewport" }, this.canvas);
  element = html("div", { class: "map" }, this.#viewport);
  width = 0;
  height = 0;
  pixelsAMetre = 1;
  #zoom = 1;
  /** @type {Content} */
  #content = { positions: [] };
  /** The position at the middle of the map, and the pixels for each of its units. */
  #centre = [0, 0];
  #gain = [1, -1];
  #onLayout;

  /** @param {() => void} onLayout Draws the map's marks anew. */
  constructor(onLayout) {
    this.#onLayout = onLayout;
    const button = (/** @type {string} */ sign, /** @type {string} */ label, /** @type {number} */ factor) =>
      Object.assign(html("button", { type: "button", "aria-label": label }, sign), {
        onclick: () => this.#zoomBy(factor),
      });
    this.element.append(html("div", { class: "zoom" }, button("+", "Zoom in", 2), button("−", "Zoom out", 0.5)));
    let lastWidth = 0;
    new ResizeObserver(([{ contentRect }]) => {
      if (contentRect.width !== lastWidth) requestAnimationFrame(() => this.#layOut());
      lastWidth = contentRect.width;
    }).observe(this.element);
  }

  /** @param {Content} content */
  show(content) {
    this.#content = content;
    this.#layOut();
  }

  /** @param {Pair} position @returns {Pair} */
  pixelOf = ([east, north]) => [
    this.width / 2 + (east - this.#centre[0]) * this.#gain[0],
    this.height / 2 + (north - this.#centre[1]) * this.#gain[1],
  ];

  /** @param {Pair} pixel @returns {Pair} */
  positionAt([x, y]) {
    return [
      this.#centre[0] + (x - this.width / 2) / this.#gain[0],
      this.#centre[1] + (y - this.height / 2) / this.#gain[1],
    ];
  }

  /** @param {MouseEvent} event @returns {Pair} */
  pixelUnder({ clientX, clientY }) {
    const { left, top } = this.canvas.getBoundingClientRect();
    return [clientX - left, clientY - top];
  }

  /** Scrolls a zoomed map so that this is in its middle. @param {Pair} position */
  centreOn(position) {
    const [[x, y], view] = [this.pixelOf(position), this.#viewport];
    view.scrollTo(x - view.clientWidth / 2, y - view.clientHeight / 2);
  }

  /** @param {number} factor */
  #zoomBy(factor) {
    const view = this.#viewport;
    const middle = this.positionAt([view.scrollLeft + view.clientWidth / 2, view.scrollTop + view.clientHeight / 2]);
    this.#zoom = Math.min(MOST_ZOOM, Math.max(1, this.#zoom * factor));
    this.#layOut();
    this.centreOn(middle);
  }

  #layOut() {
    const { image, positions, isInDegrees } = this.#content;
    const [left, bottom, right, top] = image?.edges ?? [0, 0, 1, 1];
    const all = image ? [...positions, [left, bottom], [right, top]] : positions;
    const available = this.element.clientWidth;
    if (all.length === 0 || available === 0) return;

    const [low, high] = [Math.min, Math.max].map((pick) =>
      [0, 1].map((axis) => all.reduce((end, position) => pick(end, position[axis]), all[0][axis])),
    );
    this.#centre = [0, 1].map((axis) => (low[axis] + high[axis]) / 2);
    const shrink = Math.cos((this.#centre[1] * Math.PI) / 180);
    const unit = isInDegrees ? [METRES_A_DEGREE * shrink, METRES_A_DEGREE] : [1, 1];
    const [across, down] = [0, 1].map((axis) =>
      Math.max((high[axis] - low[axis]) * unit[axis], image ? 0 : LEAST_METRES),
    );
    const tallest = Math.max(240, HEIGHT_SHARE * window.innerHeight);
    this.pixelsAMetre = this.#zoom * Math.min((available - 2 * MARGIN) / across, (tallest - 2 * MARGIN) / down);
    this.width = Math.floor(Math.max(available, across * this.pixelsAMetre + 2 * MARGIN));
    this.height = Math.floor(down * this.pixelsAMetre + 2 * MARGIN);
    // The map is drawn the way up that its plan is.
    const directions = [Math.sign(right - left), Math.sign(bottom - top)];
    this.#gain = [0, 1].map((axis) => directions[axis] * unit[axis] * this.pixelsAMetre);

    const [[x, y], [farX, farY]] = [this.pixelOf([left, top]), this.pixelOf([right, bottom])];
    fill(this.canvas, { width: this.width, height: this.height });
    fill(this.#image, { display: image ? "inline" : "none" });
    if (image) fill(this.#image, { href: image.address, x, y, width: farX - x, height: farY - y });
    this.#drawScaleBar(available / 5 / this.pixelsAMetre);
    this.#onLayout();
  }

  /** @param {number} most Its greatest length in metres. */
  #drawScaleBar(most) {
    const lengths = [5, 2, 1].map((digit) => digit * 10 ** Math.floor(Math.log10(most)));
    const length = lengths.find((metres) => metres <= most) ?? most;
    const pixels = length * this.pixelsAMetre;
    fill(this.#scaleBar, { class: "scale-bar" }).replaceChildren(
      svg("path", { class: "scale", d: `M1 ${this.height - 7}v4h${pixels}v-4` }),
      svg("text", { class: "scale", x: pixels + 6, y: this.height - 2 }, `${Number(length.toPrecision(1))} m`),
    );
  }
}
