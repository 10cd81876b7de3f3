// The floor and the spot that the surveyor is at.

import { field } from "./dom.js";
import { levelKey, spotKey } from "./floors.js";
import { changed, state } from "./state.js";

/** With fewer scans than this, a point is thinly surveyed. */
export const ENOUGH_SCANS = 5;

/** Every floor that has scans or a plan, and the one that is chosen. */
export function levels() {
  const all = [...(state.survey?.points.map((point) => point.at) ?? []), ...(state.site?.plans ?? [])];
  const named = [...all, ...(state.level ? [state.level] : [])].map(({ building, floor }) => ({ building, floor }));
  const distinct = [...new Map(named.map((level) => [levelKey(level), level])).values()];
  return distinct.length > 0 ? distinct : [{ building: null, floor: null }];
}

export const level = () => state.level ?? levels()[0];

export function pointsOnLevel() {
  const key = levelKey(level());
  return state.survey?.points.filter((point) => levelKey(point.at) === key) ?? [];
}

/** The chosen spot's scans, if it has any. */
export function chosenPoint() {
  const key = state.chosen && spotKey(state.chosen);
  return key ? state.survey?.points.find((point) => spotKey(point.at) === key) : undefined;
}

/** @param {Spot | null} spot @param {Level} [on] */
export function choose(spot, on = spot ?? level()) {
  Object.assign(state, { chosen: spot, level: { building: on.building, floor: on.floor }, isMoving: false });
  if (spot && chosenPoint()) field("room").value = spot.place ?? "";
  changed("choice");
}
