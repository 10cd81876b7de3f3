// What the survey covers, how well it is learnt, and where to go next.

import { choose, ENOUGH_SCANS, pointsOnLevel } from "./choice.js";
import { byId, fill, html, setText, showRows, showTiles } from "./dom.js";
import { levelKey, positionOf, spotKey } from "./floors.js";
import { onChange, state } from "./state.js";
import { describeExactly, metres, percent, plural } from "./text.js";

/** Further points are reached on the map. */
const MAX_ROWS = 300;
const MAX_THIN_POINTS = 5;

/** @param {{ at: Spot }} point */
function chooser({ at }) {
  const onclick = () => {
    choose(at);
    byId("survey").scrollIntoView();
  };
  return Object.assign(html("button", { class: "link", type: "button" }), { onclick });
}

/** @param {Survey} survey */
function learning({ points, problem, training, measuring, accuracy }) {
  const unplaced = points.filter((point) => !positionOf(point.at)).length;
  if (unplaced > 0 && points.some((point) => !point.at.place)) {
    return "Learning has stopped, as some points have only a room and others only a position. Put every room on the plan, or name every point.";
  }
  if (problem) return `Learning failed: ${problem}`;
  if (points.length < 2) return "Survey two places or more to get a model.";
  if (training) return "Learning the latest scans…";
  if (measuring) return "The model is up to date. Measuring it…";
  if (unplaced > 0 && unplaced < points.length) {
    return `Fixes name only rooms until every room is on the plan, with ${plural(unplaced, "room")} to go.`;
  }
  return accuracy ? "The model is up to date." : "The model is up to date. There are too few scans to measure it.";
}

/** Each figure that applies, as its name and its value. @param {Figures} figures */
function figures({ mean_error, floor_hit_rate, place_hit_rate }) {
  return [
    mean_error === null ? [] : [["mean error", metres(mean_error)]],
    place_hit_rate === null ? [] : [["room right", percent(place_hit_rate)]],
    floor_hit_rate === null ? [] : [["floor right", percent(floor_hit_rate)]],
  ].flat();
}

/** @param {Survey} survey */
function showNext({ accuracy, points }) {
  // Rooms of one point each are measured as rooms, without their positions.
  const pointOf = (/** @type {Spot} */ at) =>
    positionOf(at)
      ? at
      : (points.find((point) => point.at.place === at.place && levelKey(point.at) === levelKey(at))?.at ?? at);
  const weak = (accuracy?.next ?? []).map((spot) => ({
    at: pointOf(spot.at),
    why: figures(spot)[0]?.join(" ") ?? "no fix",
  }));
  const thin = points.filter((point) => point.scans < ENOUGH_SCANS).slice(0, MAX_THIN_POINTS);
  const next = [...thin.map(({ at, scans }) => ({ at, why: `only ${plural(scans, "scan")}` })), ...weak];
  byId("next-section").hidden = next.length === 0;
  showRows("next", next, {
    key: ({ at }) => spotKey(at),
    link: chooser,
    cells: ({ at, why }) => [
      ["text", describeExactly(at)],
      ["figure", why],
    ],
  });
}

onChange(["survey", "choice"], () => {
  const { survey } = state;
  if (!survey || state.view !== "survey") return;
  const caveat = "Expect worse on another day or with another phone.";
  setText(fill(byId("learning"), { class: survey.problem ? "problem" : "" }), learning(survey));
  showTiles("accuracy", survey.accuracy ? figures(survey.accuracy) : []);
  setText(byId("method"), survey.accuracy ? `Measured by ${survey.accuracy.method}. ${caveat}` : "");
  showNext(survey);
  setText(byId("covered"), `Covered: ${plural(survey.scans, "scan")} at ${plural(survey.points.length, "point")}`);
  showRows("points", pointsOnLevel().slice(-MAX_ROWS).reverse(), {
    key: ({ at }) => spotKey(at),
    link: chooser,
    cells: ({ at, scans }) => [
      ["text", describeExactly({ ...at, floor: null, building: null })],
      ["figure", `${scans}`],
    ],
  });
});
