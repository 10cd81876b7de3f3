// Names come from clients and surveys. They reach the page only as text nodes, never as markup.

const REFRESH_MS = 1000;
const STALE_SECONDS = 60;
const MAX_ROWS = 100;
/** With more devices or places than this on a floor, their names would hide the map. */
const MAX_NAMES = 25;
const MAP = { width: 440, height: 340, margin: 28 };

const byId = (id) => document.getElementById(id);
const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function fill(node, attributes, children) {
  Object.entries(attributes).forEach(([name, value]) => node.setAttribute(name, value));
  children.forEach((child) => node.append(child));
  return node;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children.flat());
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children.flat());

async function get(path) {
  // A relative address would inherit any password in the page's own, which fetch refuses.
  const address = new URL(path, location.origin + location.pathname);
  const response = await fetch(address, { signal: AbortSignal.timeout(10_000) });
  if (!response.ok) throw new Error(`status ${response.status}`);
  return response.json();
}

/** Such as "library, floor 2, archive". A bare number would not say what it numbers. */
function describe({ building, floor, place }) {
  const titled = (title, name) => (name && /^-?[\d.]+$/.test(name) ? `${title} ${name}` : name);
  return [titled("building", building), titled("floor", floor), place].filter(Boolean).join(", ");
}

/** Fits a floor's points into the map, with north up. */
function projection(points) {
  const bounds = (axis) => [Math.min, Math.max].map((pick) => points.reduce((end, point) => pick(end, point[axis]), points[0][axis]));
  const [[west, east], [south, north]] = [bounds(1), bounds(2)];
  const room = (pixels, metres) => (pixels - 2 * MAP.margin) / Math.max(metres, 5);
  const scale = Math.min(room(MAP.width, east - west), room(MAP.height, north - south));
  const height = (north - south) * scale + 2 * MAP.margin;
  const at = ([, x, y]) => [MAP.width / 2 + (x - (west + east) / 2) * scale, MAP.margin + (north - y) * scale];
  return { scale, height, at };
}

function scaleBar({ scale, height }) {
  const most = MAP.width / 5 / scale;
  const metres = [5, 2, 1].map((digit) => digit * 10 ** Math.floor(Math.log10(most))).find((length) => length <= most);
  return [
    svg("path", { class: "scale", d: `M1 ${height - 7}v4h${metres * scale}v-4` }),
    svg("text", { class: "scale", x: metres * scale + 6, y: height - 2 }, `${metres} m`),
  ];
}

function deviceMark(device, { scale, at }, isNamed) {
  const [x, y] = at(device.map);
  const isOnTheRight = x > 0.75 * MAP.width;
  const name = { class: "name", x: x + (isOnTheRight ? -8 : 8), y: y + 4, "text-anchor": isOnTheRight ? "end" : "start" };
  return svg(
    "g",
    { class: device.age > STALE_SECONDS ? "device stale" : "device" },
    svg("title", {}, device.device),
    device.radius === null ? [] : svg("circle", { class: "radius", cx: x, cy: y, r: device.radius * scale }),
    svg("circle", { class: "dot", cx: x, cy: y, r: 5 }),
    isNamed ? svg("text", name, device.device) : [],
  );
}

function faultMark(fault, { at }) {
  const [x, y] = at(fault.map);
  return svg("path", { class: "fault", d: `M${x - 5} ${y - 5}l10 10m0 -10l-10 10` }, svg("title", {}, `${fault.access_point}: ${fault.condition}`));
}

/** A floor's card, and the function that draws on it whatever changes. */
function floorMap(site, level) {
  const onFloor = (items) => items.filter((item) => item.map[0] === level);
  const points = site.points.filter((point) => point[0] === level);
  const view = projection(points);
  const places = onFloor(site.places);
  const placeName = ({ name, map }) => svg("text", { class: "place", x: view.at(map)[0], y: view.at(map)[1] - 8 }, name);
  const title = describe(site.levels[level]) || "Site";
  const marks = svg("g", {});
  const map = svg(
    "svg",
    { viewBox: `0 0 ${MAP.width} ${view.height}`, role: "img", "aria-label": `Map of ${title}` },
    svg("path", { class: "points", d: points.map((point) => `M${view.at(point)}h0`).join("") }),
    places.length <= MAX_NAMES ? places.map(placeName) : [],
    scaleBar(view),
    marks,
  );
  const show = (devices, faults) => {
    const here = onFloor(devices);
    marks.replaceChildren(
      ...onFloor(faults).map((fault) => faultMark(fault, view)),
      ...here.map((device) => deviceMark(device, view, here.length <= MAX_NAMES)),
    );
  };
  return { card: html("section", { class: "card" }, html("h2", {}, title), map), show };
}

/** A survey without coordinates has no map, so each place lists who is in it. */
function placeList(site, { name, map: [level] }) {
  const list = html("ul", {});
  const show = (devices) => {
    const here = devices.filter((device) => device.map[0] === level && device.place === name);
    list.replaceChildren(...here.map((device) => html("li", { class: "device" }, device.device)));
  };
  const title = describe({ ...site.levels[level], place: name });
  return { card: html("section", { class: "card" }, html("h2", {}, title), list), show };
}

function showTable(id, items, cells) {
  const rows = items.slice(0, MAX_ROWS).map((item) => html("tr", {}, cells(item).map(([kind, text]) => html("td", { class: kind }, text))));
  if (items.length > MAX_ROWS) rows.push(html("tr", {}, html("td", { class: "note", colspan: 3 }, "and more")));
  byId(id).hidden = items.length === 0;
  byId(id).tBodies[0].replaceChildren(...rows);
}

function showHealth({ healthy, unobserved, findings, unconfirmed }) {
  const count = (condition) => findings.filter((finding) => finding.condition === condition).length;
  const counts = { healthy, silent: count("silent"), moved: count("moved"), new: count("new"), unobserved };
  const tile = ([name, number]) => html("div", {}, html("dt", {}, name), html("dd", { class: number ? name : "" }, `${number}`));
  byId("counts").replaceChildren(...Object.entries(counts).map(tile));
  const doubtful = unconfirmed.map((finding) => ({ ...finding, condition: `${finding.condition}? (one device)` }));
  showTable("findings", [...findings, ...doubtful], (finding) => [
    ["text", finding.access_point],
    [findings.includes(finding) ? finding.condition : "note", finding.condition],
    ["text", describe(finding)],
  ]);
}

function showDevices(devices) {
  byId("no-devices").hidden = devices.length > 0;
  showTable("devices", devices, (device) => [
    ["text", device.device],
    ["text", describe(device)],
    ["figure", device.radius === null ? "" : `${device.radius.toFixed(1)} m`],
    ["figure", `${device.age} s ago`],
  ]);
}

let site = null;
let panels = [];

async function loadSite() {
  site = await get("v1/site");
  panels = site.coordinates ? site.levels.map((_, level) => floorMap(site, level)) : site.places.map((place) => placeList(site, place));
  byId("floors").replaceChildren(...panels.map((panel) => panel.card));
  byId("title").textContent = site.title;
  byId("legend").hidden = !site.coordinates;
}

async function refresh() {
  const [{ model, count, devices }, health] = await Promise.all([get("v1/devices"), get("v1/health")]);
  if (site?.model !== model) await loadSite();
  const faults = health.findings.map((finding) => ({ ...finding, map: site.points[finding.point] })).filter((fault) => fault.map);
  panels.forEach((panel) => panel.show(devices, faults));
  showHealth(health);
  showDevices(devices);
  const shown = count > devices.length ? ` (the latest ${devices.length} are shown)` : "";
  return `${plural(count, "device")}${shown}, ${plural(health.scans, "scan")}`;
}

async function keepRefreshing() {
  const status = byId("status");
  try {
    status.textContent = await refresh();
    status.className = "";
  } catch (error) {
    // The service may come back with another model.
    site = null;
    status.textContent = `No answer from the service (${error.message}). Trying again.`;
    status.className = "lost";
  }
  setTimeout(keepRefreshing, REFRESH_MS);
}

keepRefreshing();
