// What the page knows, and telling the views when it changes.

/** Changes within this time are drawn together. */
const DRAW_DELAY_MS = 120;
const MAX_DEVICES = 2000;

export const state = {
  site: /** @type {Site | null} */ (null),
  health: /** @type {Health | null} */ (null),
  survey: /** @type {Survey | null} */ (null),
  /** By name, with the latest last. */
  devices: /** @type {Map<string, Device>} */ (new Map()),
  /** The service has more devices than these. */
  hasMoreDevices: false,
  isLive: false,
  view: "watch",
  followed: /** @type {string | null} */ (null),
  /** The floor that is being surveyed, and the spot on it that was tapped or picked. */
  level: /** @type {Level | null} */ (null),
  chosen: /** @type {Spot | null} */ (null),
  /** The next tap moves the chosen point. */
  isMoving: false,
};

/** @typedef {"site" | "health" | "survey" | "devices" | "choice"} Topic */

/** @type {{ topics: Topic[], draw: () => void }[]} */
const views = [];
/** @type {Set<Topic>} */
const pending = new Set();

/** @param {Topic[]} topics @param {() => void} draw */
export function onChange(topics, draw) {
  views.push({ topics, draw });
}

/** @param {Topic} topic */
export function changed(topic) {
  if (pending.size === 0) setTimeout(draw, DRAW_DELAY_MS);
  pending.add(topic);
  if (topic === "choice") draw();
}

function draw() {
  const due = views.filter((view) => view.topics.some((topic) => pending.has(topic)));
  pending.clear();
  for (const view of due) view.draw();
}

/** @param {Device} device */
export function remember(device) {
  state.devices.delete(device.device);
  if (device.state !== "forgotten") {
    state.devices.set(device.device, { ...device, seenAt: Date.now() - 1000 * device.age });
  }
  for (const name of state.devices.keys()) {
    if (state.devices.size <= MAX_DEVICES) break;
    state.hasMoreDevices = true;
    if (name !== state.followed) state.devices.delete(name);
  }
  changed("devices");
}

const byName = new Intl.Collator("en", { numeric: true }).compare;

export const devicesByName = () => [...state.devices.values()].sort((a, b) => byName(a.device, b.device));
