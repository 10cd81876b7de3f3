// Surveying a simulated floor by taps, on a phone.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { boxes, open, PHONE, picture, Service, sees } from "./harness.js";
import { DEPTH, PLAN, readingsAt, roomAt, WIDTH } from "./simulated-floor.js";

/** The plan's box on the screen, once it is in view. */
const planBox = (page, map) =>
  page.$eval(`${map} image`, (image) => {
    image.scrollIntoView({ block: "center" });
    return image.getBoundingClientRect().toJSON();
  });

async function tap(page, map, [x, y]) {
  const { left, bottom, width, height } = await planBox(page, map);
  await page.touchscreen.tap(left + (width * x) / WIDTH, bottom - (height * y) / DEPTH);
}

/** The service on an empty folder, with its page open and a phone that posts scans as FIND3's app does. */
async function begin(context) {
  const [service, page] = [new Service(context), await open(context, "Chromium", PHONE)];
  await service.start("serve home.model --survey home.jsonl");
  await page.goto(`http://${service.host}/`);
  let time = Date.now();
  const post = (wifi) => {
    time += 3000;
    return service.ask("/find3/data", { f: "home", d: "phone", l: "", t: time, s: { wifi, bluetooth: {} } });
  };
  const lines = () => readFileSync(join(service.folder, "home.jsonl"), "utf8").split("\n").slice(0, -1).map(JSON.parse);
  return { service, page, post, lines };
}

async function addPlan(service, page) {
  writeFileSync(join(service.folder, "plan.svg"), PLAN);
  await page.tap("#plan summary");
  await (await page.$("#plan-file")).uploadFile(join(service.folder, "plan.svg"));
  await sees(page, "#plan-hint", /Tap both ends/);
  await tap(page, "#plan-map", [0, 6]);
  await tap(page, "#plan-map", [WIDTH, 6]);
  await page.type("#plan-metres", `${WIDTH}`);
  await picture(page, "phone-plan");
  await page.tap("#plan-save");
  await sees(page, "#hint", /Tap where the device stands/);
}

async function record(page, post, spot, scans) {
  await page.$eval("#room", (input, name) => Object.assign(input, { value: name }), roomAt(spot));
  await page.$eval("#wanted", (input, value) => Object.assign(input, { value }), scans);
  await page.tap("#record");
  await sees(page, "#recording-text", /Recording: 0 of/);
  for (let scan = 0; scan < scans; scan++) {
    const readings = readingsAt(spot);
    await post(readings);
    if (scan === 0) await post(readings);
  }
  await sees(page, "#recording-text", RegExp(`Done: ${scans} of .*1 cached repeat`));
}

test("a floor is surveyed by taps, corrected, and a walker is followed on its plan", async (context) => {
  const { service, page, post, lines } = await begin(context);
  await sees(page, "#no-scanner", /find3\/TOKEN/);
  await picture(page, "phone-empty");
  await addPlan(service, page);
  await post(readingsAt([1, 1]));
  await sees(page, "#status", /1 device/);

  const spots = [2, 4.5, 7.5, 10].flatMap((y) => [3, 9, 15].map((x) => [x, y]));
  for (const spot of spots) {
    await tap(page, "#survey-map", spot);
    await record(page, post, spot, 5);
  }
  assert.equal(lines().length, 5 * spots.length);
  for (const [scan, { x, y, place }] of lines().entries()) {
    const spot = spots[Math.floor(scan / 5)];
    assert.ok(Math.hypot(x - spot[0], y - spot[1]) < 0.2 && place === roomAt(spot), `${x} ${y} for ${spot}`);
  }
  await sees(page, "#learning", /up to date\.$/);
  await sees(page, "#accuracy", /mean error\d\.\d m/);
  await sees(page, "#next", /mean error/);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), PHONE.width);
  await picture(page, "phone-survey");
  await page.$eval("#learning", (it) => it.scrollIntoView());
  await picture(page, "phone-accuracy");

  const before = lines();
  await tap(page, "#survey-map", spots[0]);
  await page.tap("#move");
  await tap(page, "#survey-map", [1, 1]);
  await sees(page, "#point-name", /5 scans at kitchen \([01]/);
  page.once("dialog", (dialog) => dialog.accept("galley"));
  await page.tap("#rename");
  await sees(page, "#point-name", /5 scans at galley/);
  await page.tap("#remove");
  for (const edit of [/removed 5 scans/, /renamed 10 scans/, /moved 5 scans/]) {
    await sees(page, "#last-edit", edit);
    await page.tap("#undo");
  }
  await page.waitForSelector("#last-edit", { hidden: true });
  await sees(page, "#learning", /up to date\.$/);
  assert.deepEqual(lines(), before);

  await page.tap("#to-watch");
  await sees(page, "#devices a", /phone/);
  await page.tap("#devices a");
  const errors = [];
  for (const spot of [
    [3, 3],
    [9, 3],
    [15, 3],
    [15, 9],
    [9, 9],
  ]) {
    for (let scan = 0; scan < 4; scan++) await post(readingsAt(spot));
    await sees(page, "#following", RegExp(`phone: ${roomAt(spot)} ±.*% sure`));
    const { left, bottom, width, height } = await planBox(page, "#floors");
    const [dot] = await boxes(page, ".followed");
    const drawn = [
      ((dot.x + dot.width / 2 - left) * WIDTH) / width,
      ((bottom - dot.y - dot.height / 2) * DEPTH) / height,
    ];
    errors.push(Math.hypot(drawn[0] - spot[0], drawn[1] - spot[1]));
  }
  assert.ok(Math.max(...errors) < 3, `${errors}`);
  await picture(page, "phone-follow");
});

test("rooms are surveyed by name, and put on a plan later", async (context) => {
  const { service, page, post, lines } = await begin(context);
  const spots = [
    [3, 3],
    [15, 9],
  ];
  await post(readingsAt([1, 1]));
  await sees(page, "#status", /1 device/);
  for (const spot of spots) await record(page, post, spot, 3);
  await sees(page, "#accuracy", /room right100%/);
  await sees(page, "#next", /kitchenonly 3 scans/);

  await addPlan(service, page);
  for (const spot of spots) {
    await page.tap(`#points button::-p-text(${roomAt(spot)})`);
    await page.tap("#move");
    await tap(page, "#survey-map", spot);
    await sees(page, "#learning", spot === spots[0] ? /1 room to go/ : /up to date/);
  }
  assert.deepEqual(
    lines().map(({ x }) => Math.round(x)),
    [3, 3, 3, 15, 15, 15],
  );
  await sees(page, "#accuracy", /room right100%/);

  await page.select("#level", "another");
  await page.type("#new-floor", "upstairs");
  await page.type("#first-floor", "ground");
  await page.keyboard.press("Enter");
  await sees(page, "#level", /^groundupstairsAnother/);
  assert.ok(lines().every(({ floor }) => floor === "ground"));
});
