// The health of the access points.

import { showOptions, showRows, showTiles } from "./dom.js";
import { onChange, state } from "./state.js";
import { describe, moment } from "./text.js";

onChange(["health"], () => {
  if (!state.health) return;
  const { healthy, unobserved, findings, unconfirmed } = state.health;
  const count = (/** @type {string} */ condition) =>
    findings.filter((finding) => finding.condition === condition).length;
  const counts = { healthy, silent: count("silent"), moved: count("moved"), new: count("new"), unobserved };
  showTiles(
    "counts",
    Object.entries(counts).map(([name, number]) => [name, `${number}`, number ? name : ""]),
  );

  // Failures come first, with the latest at the top.
  const isNew = (/** @type {Finding} */ finding) => finding.condition === "new";
  const all = [
    ...findings.toSorted((a, b) => +isNew(a) - +isNew(b) || (b.since ?? 0) - (a.since ?? 0)),
    ...unconfirmed,
  ];
  showRows("findings", all, {
    key: (finding) => `${finding.access_point} ${finding.condition}`,
    cells: (finding) => [
      ["text", finding.access_point],
      finding.since ? [finding.condition, finding.condition] : ["note", `${finding.condition}? (one device)`],
      ["text", describe(finding)],
      ["figure", finding.since ? moment(finding.since) : ""],
    ],
  });
  const option = (/** @type {Finding} */ finding) => [
    finding.access_point,
    `${finding.condition} ${describe(finding)}`,
  ];
  showOptions("gone", all.filter((finding) => !isNew(finding)).map(option));
  showOptions("come", all.filter(isNew).map(option));
});
