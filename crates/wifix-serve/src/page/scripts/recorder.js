// Recording a device's scans where it stands.

import { request } from "./api.js";
import { choose, level } from "./choice.js";
import { refresh } from "./connection.js";
import { attempt, byId, field, fill, setText, showOptions } from "./dom.js";
import { canonical, coordinates, positionOf } from "./floors.js";
import { changed, devicesByName, onChange, state } from "./state.js";
import { ago, describeExactly, plural } from "./text.js";

const REMEMBERED = "wifix device";

const device = () => field("device").value;
const path = () => `v1/survey/recordings/${encodeURIComponent(device())}`;

/** @param {Recording} recording */
function progress({ at, state: stage, recorded, wanted, repeats, problem }) {
  const counted = `${recorded} of ${plural(wanted, "scan")} at ${describeExactly(at)}`;
  const skipped = repeats ? ` ${plural(repeats, "cached repeat")} not counted.` : "";
  const last = state.devices.get(device());
  if (stage === "done") return `Done: ${counted}.${skipped} Go on to the next spot.`;
  if (stage === "stopped") return `Stopped at ${counted}.`;
  if (stage === "expired") return `Stopped at ${counted}, as no fresh scan came for three minutes.${skipped}`;
  if (problem) return `${counted}. The last was not recorded: ${problem}`;
  return `Recording: ${counted}. Stay there.${skipped}${last ? ` Last scan ${ago(last.seenAt)}.` : ""}`;
}

function showDevices() {
  const [before, names] = [device(), devicesByName().map((it) => it.device)];
  // A chosen device that falls silent stays chosen, so that another is not recorded by mistake.
  const kept = before || (localStorage.getItem(REMEMBERED) ?? "");
  const listed = before && !names.includes(before) ? [before, ...names] : names;
  showOptions("device", [["", names.length ? "Choose…" : "None yet"], ...listed.map((name) => [name])]);
  if (!before) field("device").value = listed.includes(kept) ? kept : names.length === 1 ? names[0] : "";
  byId("no-scanner").hidden = names.length > 0;
}

onChange(["devices", "survey", "choice"], () => {
  if (state.view !== "survey") return;
  showDevices();
  const recording = state.survey?.recordings.find((it) => canonical(it.device) === canonical(device()));
  byId("recording").hidden = !recording;
  byId("stop").hidden = recording?.state !== "recording";
  byId("record").hidden = recording?.state === "recording";
  if (!recording) return;
  fill(byId("progress"), { max: recording.wanted, value: recording.recorded });
  setText(fill(byId("recording-text"), { class: recording.problem ? "problem" : "" }), progress(recording));
});

onChange(["survey"], () => {
  showOptions("rooms", state.survey?.points.flatMap(({ at }) => (at.place ? [[at.place]] : [])) ?? []);
});

/** The spot to record at. The service would refuse the wrong kind only when a scan came. */
function spot() {
  const at = { ...(state.chosen ?? coordinates(null, false)), ...level(), place: field("room").value.trim() || null };
  const points = state.survey?.points ?? [];
  const isOfRooms = points.some((point) => !positionOf(point.at));
  if (!positionOf(at) && points.length > 0 && !isOfRooms) throw new Error("Tap where the device stands.");
  if (!at.place && (isOfRooms || !positionOf(at))) throw new Error("Name the room.");
  return at;
}

byId("recorder").onsubmit = attempt(async () => {
  if (!device()) throw new Error("Choose a device that is posting scans.");
  const at = spot();
  await request("PUT", path(), { at, scans: field("wanted").valueAsNumber });
  choose(at);
  await refresh.survey();
});

byId("stop").onclick = attempt(() => request("DELETE", path()));

field("device").onchange = () => {
  localStorage.setItem(REMEMBERED, device());
  changed("choice");
};

const isGuarded = !["localhost", "127.0.0.1", "[::1]"].includes(location.hostname);
setText(byId("find3-address"), `${isGuarded ? location.origin : `http://THIS-COMPUTER:${location.port}`}/find3/TOKEN`);
