// The live map of one floor: its devices and its failed access points.

import { fill, html, svg } from "./dom.js";
import { levelKey, planImage, positionOf } from "./floors.js";
import { placeLabels } from "./labels.js";
import { dots, FloorMap, near } from "./map.js";
import { state } from "./state.js";
import { describe } from "./text.js";

const STALE_MS = 60_000;
/** With more devices on a floor, their circles would hide the map. */
const MAX_CIRCLES = 25;
const REACH = 14;
const MAX_NAMES_IN_TIP = 8;

/** @param {string} name */
export const followLink = (name) => `#device=${encodeURIComponent(name)}`;

export class LiveFloor {
  #map = new FloorMap(() => this.#drawAll());
  #tip = html("p", { class: "tip", hidden: "" });
  #level;
  /** @type {Pair[]} */
  #points = [];
  /** @type {Site["places"]} */
  #places = [];
  /** @type {{ device: Device, pixel: Pair }[]} */
  #shown = [];
  /** @type {string | undefined} */
  #centredOn;

  /** @param {Level} level */
  constructor(level) {
    this.#level = level;
    const [title, { canvas, element }] = [describe(level) || "Site", this.#map];
    fill(canvas, { "aria-label": `Map of ${title}` });
    element.append(this.#tip);
    this.card = html("section", { class: "card" }, html("h2", {}, title), element);
    canvas.onpointermove = (event) => this.#showTip(event);
    canvas.onpointerleave = () => fill(this.#tip, { hidden: "" });
    canvas.onclick = (event) => {
      const [nearest] = this.#under(event);
      if (nearest) location.hash = followLink(nearest);
    };
  }

  /** @param {Site} site @param {number} number The level's own, in that site. */
  showSite(site, number) {
    const image = planImage(site, this.#level);
    this.#points = site.positions.filter((_, point) => site.points[point][0] === number);
    this.#places = site.places.filter((place) => place.map[0] === number);
    this.#map.show({ image, positions: this.#points, isInDegrees: site.degrees });
  }

  #drawAll() {
    this.#map.background.replaceChildren(dots("points", this.#points.map(this.#map.pixelOf)));
    this.#centredOn = undefined;
    this.drawMarks();
  }

  drawMarks() {
    const [map, key] = [this.#map, levelKey(this.#level)];
    const isFollowed = (/** @type {Device} */ device) => device.device === state.followed;
    this.#shown = [...state.devices.values()].flatMap((device) => {
      const position = positionOf(device);
      return position && levelKey(device) === key ? [{ device, pixel: map.pixelOf(position) }] : [];
    });
    // The followed device is named first and drawn last. The order of the others holds still.
    this.#shown.sort(
      ({ device: a }, { device: b }) => +isFollowed(b) - +isFollowed(a) || (a.device < b.device ? -1 : 1),
    );
    const hasCircle = (/** @type {Device} */ device) =>
      state.followed ? isFollowed(device) : this.#shown.length <= MAX_CIRCLES;
    const circles = this.#shown.flatMap(({ device, pixel: [cx, cy] }) =>
      device.radius !== null && hasCircle(device)
        ? [svg("circle", { class: "radius", cx, cy, r: device.radius * map.pixelsAMetre })]
        : [],
    );
    const devices = this.#shown.toReversed().map(({ device, pixel: [cx, cy] }) => {
      const kind = `dot${isFollowed(device) ? " followed" : ""}${Date.now() - device.seenAt > STALE_MS ? " stale" : ""}`;
      return svg("circle", { class: kind, cx, cy, r: isFollowed(device) ? 7 : 5, "data-device": device.device });
    });
    const named = this.#shown.filter(({ device }) => this.#shown.length <= MAX_CIRCLES || isFollowed(device));
    const labels = placeLabels(map, [
      ...named.map(({ device, pixel }) => ({ name: device.device, kind: "name", pixel })),
      ...this.#places.map(({ name, position }) => ({ name, kind: "place", pixel: map.pixelOf(position) })),
    ]);
    map.marks.replaceChildren(...circles, ...this.#faults(), ...devices, ...labels);
    this.#keepInView(this.#shown.find(({ device }) => isFollowed(device))?.device);
  }

  /** @param {Device} [device] */
  #keepInView(device) {
    const position = device && positionOf(device);
    if (position && `${position}` !== this.#centredOn) this.#map.centreOn(position);
    this.#centredOn = `${position}`;
  }

  #faults() {
    return (state.health?.findings ?? []).flatMap((finding) => {
      const position = finding.point !== null && state.site?.positions[finding.point];
      if (!position || levelKey(finding) !== levelKey(this.#level)) return [];
      const [x, y] = this.#map.pixelOf(position);
      const title = svg("title", {}, `${finding.access_point}: ${finding.condition}`);
      return [svg("path", { class: "fault", d: `M${x - 5} ${y - 5}l10 10m0 -10l-10 10` }, title)];
    });
  }

  /** The nearest device's name, and those of any that share its dot. @param {MouseEvent} event */
  #under(event) {
    const found = near(this.#shown, ({ pixel }) => pixel, this.#map.pixelUnder(event), REACH);
    return found.filter(({ gap }) => gap < found[0].gap + 2).map(({ item }) => item.device.device);
  }

  /** @param {MouseEvent} event */
  #showTip(event) {
    const [names, box, tip] = [this.#under(event), this.#map.element.getBoundingClientRect(), this.#tip];
    const more = names.splice(MAX_NAMES_IN_TIP).length;
    tip.hidden = names.length === 0;
    tip.textContent = [...names, ...(more ? [`and ${more} more`] : [])].join("\n");
    tip.style.left = "0";
    tip.style.top = `${event.clientY - box.top + 14}px`;
    tip.style.left = `${Math.max(0, Math.min(event.clientX - box.left, box.width - tip.offsetWidth - 1))}px`;
  }
}
