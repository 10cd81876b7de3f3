// The Survey view's floor and map.

import { choose, ENOUGH_SCANS, level, levels, pointsOnLevel } from "./choice.js";
import { attempt, byId, field, fill, setText, showOptions, svg } from "./dom.js";
import { edit, moveChosen } from "./edits.js";
import { coordinates, levelKey, planImage, positionOf } from "./floors.js";
import { placeLabels } from "./labels.js";
import { dots, FloorMap, near } from "./map.js";
import { onChange, state } from "./state.js";
import { describe } from "./text.js";

const ANOTHER = "another";
/** A tap this many pixels from a surveyed point picks it. */
const REACH = 12;

const map = new FloorMap(drawMarks);
const isInDegrees = () => state.survey?.points.some((point) => point.at.lat !== null) ?? false;

function placed() {
  return pointsOnLevel().flatMap((point) => {
    const position = positionOf(point.at);
    return position ? [{ ...point, position }] : [];
  });
}

/** @param {Spot | null} spot @param {string} kind @param {number} r */
function ring(spot, kind, r) {
  const position = spot && levelKey(spot) === levelKey(level()) && positionOf(spot);
  if (!position) return [];
  const [cx, cy] = map.pixelOf(position);
  return [svg("circle", { class: kind, cx, cy, r })];
}

function drawMarks() {
  const points = placed().map((point) => ({ ...point, pixel: map.pixelOf(point.position) }));
  const pixels = (/** @type {boolean} */ hasEnough) =>
    points.filter((point) => point.scans >= ENOUGH_SCANS === hasEnough).map((point) => point.pixel);
  const rooms = new Map(points.toReversed().flatMap(({ at, pixel }) => (at.place ? [[at.place, pixel]] : [])));
  map.marks.replaceChildren(
    dots("covered", pixels(true)),
    dots("thin", pixels(false)),
    ...(state.survey?.accuracy?.next ?? []).flatMap((spot) => ring(spot.at, "weak", 14)),
    ...ring(state.chosen, "chosen", 9),
    ...placeLabels(
      map,
      [...rooms].map(([name, pixel]) => ({ name, kind: "place", pixel })),
    ),
  );
}

/** @param {boolean} hasMap */
function hint(hasMap) {
  if (state.isMoving) return "Tap where those scans were really taken.";
  if (!hasMap) return "Name the room that the device is in, and record. To survey by taps, add a floor plan.";
  return `Tap where the device stands, and record. A yellow point has under ${ENOUGH_SCANS} scans, and a dashed ring is a weak spot.`;
}

onChange(["site", "survey", "choice"], () => {
  if (!state.site || state.view !== "survey") return;
  const name = (/** @type {Level} */ level) =>
    describe(level) || (levels().length > 1 ? "unnamed floor" : "whole site");
  const options = levels().map((level) => [levelKey(level), name(level)]);
  showOptions("level", [
    ...options.sort((a, b) => a[1].localeCompare(b[1], "en", { numeric: true })),
    [ANOTHER, "Another floor…"],
  ]);
  if (byId("new-level").hidden) field("level").value = levelKey(level());

  const [image, positions] = [planImage(state.site, level()), placed().map((point) => point.position)];
  byId("survey-map").hidden = !image && positions.length === 0;
  setText(byId("hint"), hint(!byId("survey-map").hidden));
  map.show({ image, positions, isInDegrees: isInDegrees() });
});

byId("survey-map").append(map.element);
fill(map.canvas, { "aria-label": "Map of the floor that is being surveyed" });

map.canvas.onclick = (event) => {
  const pixel = map.pixelUnder(event);
  const spot = { ...level(), ...coordinates(map.positionAt(pixel), isInDegrees()), place: null };
  const [nearest] = near(placed(), (point) => map.pixelOf(point.position), pixel, REACH);
  if (state.isMoving) attempt(() => moveChosen(spot))(event);
  else choose(nearest?.item.at ?? spot);
};

field("level").onchange = () => {
  const picked = levels().find((level) => levelKey(level) === field("level").value);
  byId("new-level").hidden = Boolean(picked);
  // Once there are two floors, fixes need a name for the first too.
  const hasUnnamed = state.survey?.points.some((point) => point.at.floor === null) ?? false;
  byId("first-floor-label").hidden = !hasUnnamed;
  field("first-floor").value = "";
  if (!picked) return;
  // A point may be moved to another floor.
  const { chosen, isMoving } = state;
  choose(null, picked);
  if (isMoving) Object.assign(state, { chosen, isMoving });
};

byId("new-level").onsubmit = attempt(async () => {
  const [floor, building, first] = ["new-floor", "new-building", "first-floor"].map(
    (id) => field(id).value.trim() || null,
  );
  if (first) await edit({ action: "move", scans: { no_floor: true }, to: { floor: first } });
  byId("new-level").hidden = true;
  choose(null, { floor, building });
});
