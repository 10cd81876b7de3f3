// Adding a floor's plan, and setting its scale.

import { request } from "./api.js";
import { level, pointsOnLevel } from "./choice.js";
import { attempt, byId, field, setText, svg } from "./dom.js";
import { planOf, positionOf } from "./floors.js";
import { dots, FloorMap } from "./map.js";
import { onChange, state } from "./state.js";

/** The image that is being added. Its map's units are its pixels, from the bottom left. */
let draft = /** @type {{ file: File, address: string, width: number, height: number } | null} */ (null);
/** The two ends of a known length. @type {Pair[]} */
let ends = [];

const map = new FloorMap(drawMarks);
const keptPlan = () => planOf(state.site?.plans.filter((plan) => plan.kept) ?? [], level());
const surveyed = () =>
  pointsOnLevel()
    .map(({ at }) => positionOf(at))
    .filter((position) => position !== null);

/** The edges as they are typed, if they are four numbers. */
function edges() {
  const numbers = field("plan-edges")
    .value.trim()
    .split(/\s*[,;\s]\s*/)
    .map(Number);
  return numbers.length === 4 && numbers.every(Number.isFinite) ? numbers : null;
}

/** The floor's surveyed points are drawn too, so that the plan can be lined up with them. */
function drawMarks() {
  const [given, { width = 0, height = 0 }] = [edges(), draft ?? {}];
  const [left, bottom, right, top] = given ?? [];
  /** @type {(position: Pair) => Pair} */
  const onImage = ([x, y]) =>
    map.pixelOf([(width * (x - left)) / (right - left), (height * (y - bottom)) / (top - bottom)]);
  const pixels = ends.map(map.pixelOf);
  map.marks.replaceChildren(
    dots("covered", given && left !== right && top !== bottom ? surveyed().map(onImage) : []),
    svg("polyline", { class: "chosen", points: pixels.join(" ") }),
    ...pixels.map(([cx, cy]) => svg("circle", { class: "chosen", cx, cy, r: 6 })),
  );
}

function applyScale() {
  const [[from, to], metres] = [ends, field("plan-metres").valueAsNumber];
  const scale = to ? metres / Math.hypot(to[0] - from[0], to[1] - from[1]) : Number.NaN;
  if (draft && Number.isFinite(scale)) {
    const size = [draft.width, draft.height].map((pixels) => Number((pixels * scale).toFixed(3)));
    field("plan-edges").value = [0, 0, ...size].join(", ");
  }
  drawMarks();
}

function discard() {
  if (draft) URL.revokeObjectURL(draft.address);
  [draft, ends, byId("plan-form").hidden] = [null, [], true];
}

/** @param {string} method @param {Level} level @param {Record<string, number>} [place] @param {File} [file] */
function send(method, { floor, building }, place, file) {
  const given = Object.entries({ ...place, floor, building }).filter(([, value]) => value !== null);
  return request(
    method,
    `v1/survey/plan?${new URLSearchParams(given.map(([name, value]) => [name, `${value}`]))}`,
    file,
  );
}

field("plan-file").onchange = attempt(async () => {
  discard();
  const [file] = field("plan-file").files ?? [];
  if (!file) return;
  const image = Object.assign(new Image(), { src: URL.createObjectURL(file) });
  await image.decode().catch(() => Promise.reject(new Error("That is not a PNG, JPEG, WebP or SVG image.")));
  draft = { file, address: image.src, width: image.naturalWidth || 300, height: image.naturalHeight || 150 };
  const caution = " The floor's surveyed points keep their coordinates, so check that they fall in the right places.";
  setText(byId("plan-hint"), `Tap both ends of a wall whose length you know.${surveyed().length ? caution : ""}`);
  field("plan-edges").value = keptPlan()?.edges.join(", ") ?? "";
  byId("plan-form").hidden = false;
  map.show({ image: { address: draft.address, edges: [0, 0, draft.width, draft.height] }, positions: [] });
});

byId("plan-map").append(map.element);
map.canvas.onclick = (event) => {
  ends = [...(ends.length === 1 ? ends : []), map.positionAt(map.pixelUnder(event))];
  applyScale();
};
field("plan-metres").oninput = applyScale;
field("plan-edges").oninput = drawMarks;

byId("plan-form").onsubmit = attempt(async () => {
  const given = edges();
  if (!given || !draft) throw new Error("Mark a length, or give four numbers such as 0, 0, 12, 8.");
  const [left, bottom, right, top] = given;
  await send("PUT", level(), { left, bottom, right, top }, draft.file);
  discard();
  field("plan-file").value = "";
  byId("plan").removeAttribute("open");
  byId("survey").scrollIntoView();
});

byId("plan-remove").onclick = attempt(() => send("DELETE", keptPlan() ?? level()));

onChange(["site", "survey", "choice"], () => {
  byId("plan-remove").hidden = !keptPlan();
});
