// The list of devices, and finding one.

import { get } from "./api.js";
import { attempt, byId, field, html, setText, showRows } from "./dom.js";
import { followLink } from "./live-floor.js";
import { changed, devicesByName, onChange, remember, state } from "./state.js";
import { ago, percent, whereabouts } from "./text.js";

const wanted = () => field("search").value.trim().toLowerCase();

onChange(["devices", "choice"], () => {
  if (state.view !== "watch") return;
  const part = wanted();
  const found = devicesByName().filter((device) =>
    `${device.device}\n${whereabouts(device)}`.toLowerCase().includes(part),
  );
  byId("no-devices").hidden = found.length > 0;
  setText(byId("no-devices"), part ? "No device matches." : "None yet. Scans that name a device appear here.");
  showRows("devices", found, {
    key: (device) => device.device,
    link: (device) => html("a", { href: followLink(device.device), draggable: "false" }),
    cells: (device) => [
      ["text", device.device],
      [device.state === "located" ? "text" : "text note", whereabouts(device)],
      ["figure", device.confidence === null ? "" : percent(device.confidence)],
      ["figure", state.isLive ? ago(device.seenAt) : ""],
    ],
  });
});

field("search").oninput = attempt(async () => {
  changed("choice");
  if (!state.hasMoreDevices || !wanted()) return;
  /** @type {DeviceList} */
  const { devices } = await get(`v1/devices?search=${encodeURIComponent(wanted())}`);
  devices.forEach(remember);
});
