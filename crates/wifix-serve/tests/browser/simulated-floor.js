// A simulated floor of 18 by 12 metres, with six rooms and eight access points.

export const [WIDTH, DEPTH] = [18, 12];
const ROOMS = ["kitchen", "hall", "study", "bedroom", "bath", "lounge"];
const ACCESS_POINTS = [1, 1, 9, 2, 17, 1, 1, 11, 8, 10, 17, 11, 4, 5, 14, 7];

const cell = ([x, y]) => [Math.floor(x / 6), Math.floor(y / 6)];
export const roomAt = (spot) => ROOMS[cell(spot)[0] + 3 * cell(spot)[1]];
export const bssid = (number) => `02:00:00:00:01:0${number}`;

let seed = 1;
export function random() {
  seed = (seed * 48_271) % 2_147_483_647;
  return seed / 2_147_483_647;
}

/** Log-distance path loss, with 5 dB for each wall and some noise. */
export function readingsAt(spot) {
  const reading = (_, number) => {
    const source = ACCESS_POINTS.slice(2 * number, 2 * number + 2);
    const walls = cell(spot).reduce((sum, own, axis) => sum + Math.abs(own - cell(source)[axis]), 0);
    const metres = Math.hypot(spot[0] - source[0], spot[1] - source[1], 1);
    return [bssid(number), Math.round(-35 - 25 * Math.log10(metres) - 5 * walls + 6 * (random() - random()))];
  };
  return Object.fromEntries(Array.from({ length: ACCESS_POINTS.length / 2 }, reading));
}

/** A survey on a grid, as JSON Lines. */
export function survey(labelsAt) {
  const spots = Array.from({ length: 24 * 5 }, (_, scan) => [
    1.5 + 3 * (scan % 6),
    1.5 + 3 * (Math.floor(scan / 6) % 4),
  ]);
  return spots.map((spot) => `${JSON.stringify({ readings: readingsAt(spot), ...labelsAt(spot) })}\n`).join("");
}

export const PLAN = `<svg xmlns="http://www.w3.org/2000/svg" width="900" height="600" viewBox="0 0 18 12">
<path d="M0 0h18v12H0zM6 0v12M12 0v12M0 6h18" fill="#fbf8f1" stroke="#555" stroke-width="0.15"/></svg>`;
