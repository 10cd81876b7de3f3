// Following the service's events, and saying so when that fails.

import { address, get, Refusal } from "./api.js";
import { byId, setText } from "./dom.js";
import { changed, remember, state } from "./state.js";

const RETRY_MS = 1500;
/** The service sends something every three seconds. */
const SILENCE_MS = 8000;
/** A stream of changes to one thing fetches it no more often than this. */
const REFETCH_MS = 300;

/** @type {EventSource | null} */
let stream = null;
let timer = 0;
/** @type {Date | null} */
let lastHeard = null;

/**
 * A function that fetches something anew. Calls during a fetch share the one that follows it.
 * @param {"site" | "health" | "survey"} name
 */
function refresher(name) {
  let [last, rest, isQueued] = [Promise.resolve(), Promise.resolve(), false];
  /** @type {() => Promise<void>} */
  const pause = () => new Promise((done) => setTimeout(done, REFETCH_MS));
  return () => {
    if (isQueued) return last;
    isQueued = true;
    last = rest.then(async () => {
      isQueued = false;
      state[name] = name === "survey" && !state.site?.learns ? null : await get(`v1/${name}`);
      changed(name);
    });
    rest = last.then(pause, pause);
    return last;
  };
}

export const refresh = { site: refresher("site"), health: refresher("health"), survey: refresher("survey") };

/** @param {unknown} [cause] Why the page is not live; nothing if it is. */
function showState(cause) {
  const isRefused = cause instanceof Refusal && cause.status === 401;
  const said = cause instanceof Refusal ? `The service says: ${cause.message}.` : "No answer from the service.";
  const since = lastHeard ? ` This is how things stood at ${lastHeard.toLocaleTimeString()}.` : "";
  state.isLive = !cause;
  document.body.classList.toggle("offline", !state.isLive);
  setText(byId("outage-text"), isRefused ? `The service refused the token.${since}` : `${said}${since} Trying again.`);
  byId("outage").hidden = state.isLive;
  byId("sign-in").hidden = !isRefused;
  changed("devices");
}

function close() {
  stream?.close();
  stream = null;
  clearTimeout(timer);
}

/** @param {unknown} [cause] */
function retry(cause) {
  close();
  if (cause) showState(cause);
  timer = setTimeout(connect, RETRY_MS);
}

/** @param {DeviceList} list */
async function startAfresh({ count, devices }) {
  state.devices.clear();
  state.hasMoreDevices = count > devices.length;
  devices.forEach(remember);
  // The service may have come back with another model.
  await refresh.site();
  await Promise.all([refresh.health(), refresh.survey()]);
  if (stream) showState();
}

function listen() {
  const source = new EventSource(address("v1/events"));
  const lose = (/** @type {unknown} */ cause) => source === stream && retry(cause);
  const expectMore = () => {
    clearTimeout(timer);
    timer = setTimeout(lose, SILENCE_MS, new Error("silence"));
  };
  const site = () => Promise.all([refresh.site(), refresh.health()]);
  const handlers = { ...refresh, site, devices: startAfresh, device: remember, ping() {} };
  for (const [name, handle] of Object.entries(handlers)) {
    source.addEventListener(name, (event) => {
      lastHeard = new Date();
      expectMore();
      Promise.resolve(handle(JSON.parse(event.data))).catch(lose);
    });
  }
  source.onerror = lose;
  stream = source;
  expectMore();
}

async function connect() {
  try {
    // A stream cannot tell why it failed, and a plain request can.
    await get("v1/health");
    close();
    if (!document.hidden) listen();
  } catch (cause) {
    retry(cause);
  }
}

export function start() {
  // A browser allows a site few connections, so a tab out of sight gives its own up.
  document.addEventListener("visibilitychange", () => {
    close();
    document.body.classList.add("offline");
    if (!document.hidden) connect();
  });
  byId("sign-in").onclick = () => location.reload();
  connect();
}
