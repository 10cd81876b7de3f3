// The floor and the spot that the surveyor is at.

import { field } from "./dom.js";
import { levelKey, spotKey } from "./floors.js";
import { changed, state } from "./state.js";

/** With fewer scans than this, a point is thinly surveyed. */
export const ENOUGH_SCANS = 5;

let pickedName = "";

/** Every floor that has scans or a plan, and the one that is chosen. */
export function levels() {
  const plans = state.site?.plans.filter((plan) => plan.floor !== null || plan.building !== null) ?? [];
  const all = [...(state.survey?.points.map((point) => point.at) ?? []), ...plans];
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
  // A name that was typed goes on to the next tap. One that came with a picked point does not.
  const [room, picked] = [field("room"), chosenPoint()?.at];
  if (picked && room.value !== (picked.place ?? "")) room.value = pickedName = picked.place ?? "";
  else if (!picked && !spot?.place && room.value === pickedName) room.value = pickedName = "";
  changed("choice");
}
