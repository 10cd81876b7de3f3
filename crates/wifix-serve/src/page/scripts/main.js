// Starts the page, and switches between its views.

import "./coverage.js";
import "./device-list.js";
import "./health.js";
import "./plan-form.js";
import "./recorder.js";
import "./survey.js";
import "./watch.js";
import { get } from "./api.js";
import { start } from "./connection.js";
import { byId, fill, setText } from "./dom.js";
import { changed, onChange, remember, state } from "./state.js";
import { plural } from "./text.js";

/** The address says which view is shown and whom it follows, so it can be bookmarked. */
function showView() {
  const { site } = state;
  if (!site) return;
  if (!location.hash) history.replaceState(null, "", site.model ? "#watch" : "#survey");
  const asked = new URLSearchParams(location.hash.slice(1));
  state.view = site.learns && asked.has("survey") ? "survey" : "watch";
  state.followed = asked.get("device");
  for (const view of ["watch", "survey"]) {
    byId(view).hidden = view !== state.view;
    fill(byId(`to-${view}`), { "aria-current": view === state.view ? "page" : "false" });
  }
  byId("tabs").hidden = !site.learns;
  setText(byId("title"), site.title);
  changed("choice");
  if (state.followed) follow(state.followed);
}

/** The service knows the device's own spelling, and devices that the page does not. @param {string} name */
async function follow(name) {
  const device = await get(`v1/devices/${encodeURIComponent(name)}`).catch(() => null);
  if (!device || state.followed !== name) return;
  state.followed = device.device;
  remember(device);
}

onChange(["site"], showView);
onChange(["devices"], () => {
  const count = `${state.hasMoreDevices ? "the latest " : ""}${plural(state.devices.size, "device")}`;
  setText(byId("status"), state.isLive ? `Live: ${count}` : "Not live");
});
addEventListener("hashchange", () => {
  showView();
  scrollTo(0, 0);
});
// Ages go on while nothing arrives.
setInterval(() => state.isLive && changed("devices"), 1000);
start();
