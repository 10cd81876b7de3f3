// Correcting the survey.

import { request } from "./api.js";
import { choose, chosenPoint } from "./choice.js";
import { refresh } from "./connection.js";
import { attempt, byId, field, setText } from "./dom.js";
import { positionOf, spotKey } from "./floors.js";
import { changed, onChange, state } from "./state.js";
import { describeExactly, plural } from "./text.js";

/** @param {object} body */
export async function edit(body) {
  await request("POST", "v1/survey/edits", body);
  await refresh.survey();
}

const chosenScans = () => ({ at: state.chosen, exact: true });

/** @param {Spot} to */
export async function moveChosen(to) {
  const place = state.chosen?.place ?? null;
  await edit({ action: "move", scans: chosenScans(), to });
  choose({ ...to, place });
}

onChange(["survey", "choice"], () => {
  const [point, last] = [chosenPoint(), state.survey?.last_edit];
  byId("last-edit").hidden = !last;
  setText(byId("last-edit-text"), `Last edit: ${last}.`);
  // An edit would not reach the scans that are still to come.
  const isHere = (/** @type {Recording} */ it) =>
    it.state === "recording" && point && spotKey(it.at) === spotKey(point.at);
  byId("point").hidden = !point || Boolean(state.survey?.recordings.some(isHere));
  if (!point) return;
  setText(byId("point-name"), `${plural(point.scans, "scan")} at ${describeExactly(point.at)}`);
  setText(byId("rename"), point.at.place ? "Rename room" : "Name it");
  setText(byId("move"), state.isMoving ? "Cancel move" : positionOf(point.at) ? "Move" : "Put on the plan");
});

byId("rename").onclick = attempt(async () => {
  if (!state.chosen) return;
  const { building, floor, place } = state.chosen;
  const to = prompt(place ? `New name for every point of ${place}` : "Name of this point's room", place ?? "")?.trim();
  if (!to) return;
  const renamed = { ...state.chosen, place: to };
  await edit({ action: "rename", scans: place ? { at: { building, floor, place } } : chosenScans(), to });
  choose(renamed);
});

byId("move").onclick = attempt(() => {
  if (byId("survey-map").hidden) throw new Error("Add a floor plan first.");
  state.isMoving = !state.isMoving;
  changed("choice");
});

byId("remove").onclick = attempt(() => edit({ action: "remove", scans: chosenScans() }));
byId("remove-last").onclick = attempt(() => edit({ action: "remove", scans: { ...chosenScans(), last: 1 } }));
byId("undo").onclick = attempt(() => request("POST", "v1/survey/undo"));

byId("replace").onsubmit = attempt(async () => {
  const [old, fresh] = [field("old-access-point"), field("new-access-point")];
  await edit({ action: "replace", old: old.value, new: fresh.value });
  [old.value, fresh.value] = ["", ""];
  byId("last-edit").scrollIntoView({ block: "center" });
});
