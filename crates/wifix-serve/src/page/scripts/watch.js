// The Watch view's floors, or its rooms if the survey has no coordinates.

import { byId, fill, html, setText, sync } from "./dom.js";
import { canonical, levelKey } from "./floors.js";
import { followLink, LiveFloor } from "./live-floor.js";
import { devicesByName, onChange, state } from "./state.js";
import { ago, describe, percent, whereabouts } from "./text.js";

/** By the card that shows each. @type {WeakMap<Element, LiveFloor>} */
const floors = new WeakMap();

/** @param {Site} site */
function showMaps(site) {
  sync(byId("floors"), [...site.levels.entries()], {
    key: ([, level]) => levelKey(level),
    make([, level]) {
      const floor = new LiveFloor(level);
      floors.set(floor.card, floor);
      return floor.card;
    },
    update: (card, [number]) => floors.get(card)?.showSite(site, number),
  });
}

/** While a device is followed, only its floor is shown. @param {Site} site @param {Device} [followed] */
function showMarks(site, followed) {
  const own = followed?.state === "located" ? site.levels.map(levelKey).indexOf(levelKey(followed)) : -1;
  for (const [number, card] of [...byId("floors").children].entries()) {
    if (!card.toggleAttribute("hidden", own >= 0 && number !== own)) floors.get(card)?.drawMarks();
  }
}

/** @param {Site} site */
function showRooms(site) {
  const keyOf = (/** @type {Level & { place: string | null }} */ at) => `${levelKey(at)} ${canonical(at.place)}`;
  const devices = devicesByName().map((device) => ({ name: device.device, room: keyOf(device) }));
  const rooms = site.places.map(({ name, map }) => ({ ...site.levels[map[0]], place: name }));
  sync(byId("floors"), rooms, {
    key: keyOf,
    make: () => html("section", { class: "card" }, html("h2"), html("ul")),
    update(card, room) {
      const key = keyOf(room);
      setText(card.children[0], describe(room));
      sync(
        card.children[1],
        devices.filter((device) => device.room === key),
        {
          key: ({ name }) => name,
          make: ({ name }) => html("li", {}, html("a", { href: followLink(name) }, name)),
        },
      );
    },
  });
}

/** @param {Device} [device] */
function showFollowed(device) {
  const sure = device?.confidence == null ? "" : `, ${percent(device.confidence)} sure`;
  const news = device ? `${whereabouts(device)}${sure}, seen ${ago(device.seenAt)}` : "no scan lately";
  byId("following").hidden = state.followed === null;
  setText(byId("following-text"), `${state.followed}: ${news}.`);
}

onChange(["site"], () => {
  if (!state.site) return;
  const { coordinates, model } = state.site;
  byId("no-model").hidden = model > 0;
  byId("legend").hidden = !coordinates;
  fill(byId("floors"), { class: coordinates ? "" : "rooms" });
  if (coordinates) showMaps(state.site);
});

onChange(["site", "devices", "health", "choice"], () => {
  if (!state.site || state.view !== "watch") return;
  const followed = state.devices.get(state.followed ?? "");
  showFollowed(followed);
  if (state.site.coordinates) showMarks(state.site, followed);
  else showRooms(state.site);
});
