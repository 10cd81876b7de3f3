// Numbers and locations in words.

/** @param {number} count @param {string} noun */
export const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** @param {number} share */
export const percent = (share) => `${Math.round(100 * share)}%`;

/** @param {number} length */
export const metres = (length) => `${length.toFixed(1)} m`;

/** @param {number} time In milliseconds, by this browser's clock. */
export function ago(time) {
  const seconds = Math.max(0, Math.round((Date.now() - time) / 1000));
  return seconds < 120 ? `${seconds} s ago` : `${Math.round(seconds / 60)} min ago`;
}

/** The time of day, with the date unless it is today. @param {number} seconds Since 1970. */
export function moment(seconds) {
  const time = new Date(1000 * seconds);
  const isToday = time.toDateString() === new Date().toDateString();
  return time.toLocaleString([], isToday ? { timeStyle: "short" } : { dateStyle: "short", timeStyle: "short" });
}

/**
 * Such as "library, floor 2, archive". A bare number would not say what it numbers.
 * @param {Partial<Spot>} spot
 */
export function describe({ building, floor, place }) {
  /** @type {(title: string, name?: string | null) => string | null | undefined} */
  const titled = (title, name) => (name && /^-?[\d.]+$/.test(name) ? `${title} ${name}` : name);
  return [titled("building", building), titled("floor", floor), place].filter(Boolean).join(", ");
}

/** As `describe`, with the coordinates. @param {Partial<Spot>} spot */
export function describeExactly(spot) {
  const rounded = [spot.x, spot.y, spot.lat, spot.lon].map((value, index) => value?.toFixed(index < 2 ? 2 : 7));
  const pair = rounded.filter(Boolean).map(Number).join(", ");
  return [describe(spot), pair && `(${pair})`].filter(Boolean).join(" ");
}

/** @param {Device} device */
export function whereabouts(device) {
  if (device.state !== "located") return device.state === "away" ? "away" : "not located yet";
  const radius = device.radius === null ? "" : `±${metres(device.radius).replace(" ", "\u00a0")}`;
  return [describe(device), radius].filter(Boolean).join(" ") || "located";
}
