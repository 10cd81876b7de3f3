// Which floor something is on, and where on it.

import { address } from "./api.js";

/** Names are compared as the service does: "02" is "2", in any letter case. @param {string | null} name */
export function canonical(name) {
  const text = (name ?? "").trim().toLowerCase();
  return /^-?\d+(\.0*)?$/.test(text) ? `${Number(text)}` : text;
}

/** @param {Level} level */
export const levelKey = ({ building, floor }) => JSON.stringify([canonical(building), canonical(floor)]);

/** @param {Spot} spot */
export const spotKey = (spot) => JSON.stringify([levelKey(spot), canonical(spot.place), positionOf(spot)]);

/** @param {Spot} spot @returns {Pair | null} */
export function positionOf({ x, y, lat, lon }) {
  if (x !== null && y !== null) return [x, y];
  return lon !== null && lat !== null ? [lon, lat] : null;
}

/**
 * To about a centimetre.
 * @param {Pair | null} position
 * @param {boolean} isInDegrees
 */
export function coordinates(position, isInDegrees) {
  const [east, north] = position?.map((value) => Number(value.toFixed(isInDegrees ? 7 : 2))) ?? [null, null];
  return isInDegrees ? { x: null, y: null, lon: east, lat: north } : { x: east, y: north, lon: null, lat: null };
}

/** A plan that names no floor shows every floor, and a later plan wins. @param {Plan[]} plans @param {Level} level */
export function planOf(plans, level) {
  /** @type {(own: string | null, name: string | null) => boolean} */
  const admits = (own, name) => own === null || canonical(own) === canonical(name);
  return plans.findLast((plan) => admits(plan.floor, level.floor) && admits(plan.building, level.building));
}

/** The plan of a floor, as a map takes it. @param {Site} site @param {Level} level */
export function planImage(site, level) {
  const plan = planOf(site.plans, level);
  return plan && { address: address(`v1/plans/${plan.image}`), edges: plan.edges };
}
