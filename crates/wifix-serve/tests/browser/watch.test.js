// Watching many devices, signing in, and losing the service.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { boxes, DESKTOP, open, picture, Service, sees } from "./harness.js";
import { bssid, DEPTH, PLAN, random, readingsAt, roomAt, survey, WIDTH } from "./simulated-floor.js";

const MARKUP = "<img src=x onerror=alert(1)>";
const mapped = (floor) => (spot) => ({ x: spot[0], y: spot[1], place: roomAt(spot), floor });
const anywhere = () => readingsAt([random() * WIDTH, random() * DEPTH]);

function train(service, model, labelsAt) {
  writeFileSync(join(service.folder, "survey.jsonl"), survey(labelsAt));
  service.run(`train survey.jsonl -o ${model}`);
}

async function watch(context, labelsAt) {
  const [service, page] = [new Service(context), await open(context, "Chromium", DESKTOP)];
  train(service, "site.model", labelsAt);
  await service.start("serve site.model");
  await page.goto(`http://${service.host}/`);
  await sees(page, "#status", /Live/);
  return { service, page };
}

test("one device among 200 is found, named and followed", async (context) => {
  const { service, page } = await watch(context, mapped("1"));
  const crowd = (count) =>
    Array.from({ length: count }, (_, number) => ({
      device: `a phone with a very long name ${number}`,
      readings: anywhere(),
    }));
  await service.ask("/v1/locate", crowd(24));
  await sees(page, "#status", /24 devices/);
  const labels = await boxes(page, "svg .name, svg .place");
  const overlap = (a, b) =>
    a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom - 1 && b.top < a.bottom - 1;
  assert.ok(labels.length > 12 && !labels.some((a) => labels.some((b) => overlap(a, b))));
  await picture(page, "names");

  await service.ask("/v1/locate", crowd(200));
  await sees(page, "#status", /200 devices/);
  assert.equal((await page.$$("#devices tbody tr")).length, 200);
  for (const { x, y, width, name } of await boxes(page, ".dot")) {
    await page.mouse.move(x + width / 2, y + width / 2);
    await sees(page, ".tip", RegExp(`${name}(\n|$)|and \\d+ more`));
  }

  await page.$eval("#devices tbody tr:nth-child(3) a", (name) => getSelection().selectAllChildren(name));
  await service.ask("/v1/locate", [...crowd(200), { device: "a first", readings: anywhere() }]);
  await sees(page, "#status", /201 devices/);
  assert.equal(await page.evaluate(() => getSelection().toString()), "a phone with a very long name 2");

  await page.type("#search", "NAME 187");
  await page.waitForFunction(() => document.querySelectorAll("#devices tbody tr").length === 1);
  await page.click("#devices a");
  await sees(page, "#following", /name 187: floor 1, \w+ ±.*% sure/);
  await picture(page, "crowd");
  const elsewhere = { device: "a phone with a very long name 187", readings: { street: -60 } };
  await service.ask("/v1/locate", [elsewhere, elsewhere]);
  await sees(page, "#following", /187: away/);
  assert.equal(await page.$(".followed"), null);
});

test("the latest failure of an access point is at the top, with its time", async (context) => {
  const { service, page } = await watch(context, mapped("1"));
  const without = (...numbers) =>
    Array.from({ length: 200 }, (_, scan) => ({
      device: `phone ${scan % 5}`,
      readings: { ...anywhere(), ...Object.fromEntries(numbers.map((number) => [bssid(number), null])) },
    }));
  await service.ask("/v1/locate", without(1));
  await sees(page, "#findings tbody tr:first-child", RegExp(`${bssid(1)}silent`));
  // Times are in whole seconds.
  await new Promise((done) => setTimeout(done, 1100));
  await service.ask("/v1/locate", without(1, 5));
  await sees(page, "#findings tbody tr:first-child", RegExp(`${bssid(5)}silent.*\\d:\\d\\d`));
  assert.equal((await page.$$(".fault")).length, 2);
});

test("names stay text, on maps and in lists of rooms", async (context) => {
  const named = (spot) => ({ place: `${MARKUP} ${roomAt(spot)}` });
  for (const labelsAt of [named, (spot) => ({ ...mapped(MARKUP)(spot), ...named(spot) })]) {
    const { service, page } = await watch(context, labelsAt);
    await service.ask(
      "/v1/locate",
      Array(10).fill({ device: MARKUP, readings: { ...readingsAt([3, 3]), [MARKUP]: -60 } }),
    );
    for (const selector of ["#devices", "#floors", "#findings"]) await sees(page, selector, /<img src=x/);
    assert.equal(await page.$("img"), null);
  }
});

test("the demo shows its walkers on every floor", async (context) => {
  const [service, page] = [new Service(context), await open(context, "Chromium", DESKTOP)];
  await service.start("demo --serve");
  await page.goto(`http://${service.host}/`);
  await sees(page, "#status", /12 devices/);
  await sees(page, "#floors h2", /library, floor 2/);
  assert.equal((await page.$$("#floors svg")).length, 6);
  assert.ok((await page.$$(".radius")).length >= 10 && !(await page.content()).includes("NaN"));
  await picture(page, "demo");
});

for (const browser of ["Chromium", "Firefox"]) {
  test(`${browser} signs in, and recovers from an outage, another model and another token`, async (context) => {
    const [service, page] = [new Service(context), await open(context, browser, DESKTOP)];
    train(service, "first.model", mapped("1"));
    train(service, "second.model", (spot) => mapped(spot[0] < 6 ? "7" : "8")(spot));
    writeFileSync(join(service.folder, "plan.svg"), PLAN);
    const phone = { device: "phone", readings: readingsAt([15, 9]) };
    await service.start("serve first.model --plan plan.svg@0,0,18,12", "first-token-of-enough-letters");
    await page.authenticate({ username: "anyone", password: service.token });
    await page.goto(`http://${service.host}/`);
    await service.ask("/v1/locate", phone);
    await sees(page, "#devices", /phonefloor 1, lounge/);
    await picture(page, `${browser}-live`);

    await service.stop();
    await sees(page, "#outage", /No answer from the service. This is how things stood at/);
    await sees(page, ".offline #status", /Not live/);
    await picture(page, `${browser}-down`);

    await service.start("serve second.model", service.token);
    await service.ask("/v1/locate", phone);
    await sees(page, "#floors section:has(.dot) h2", /floor 8/);
    await sees(page, "#status", /Live: 1 device/);
    assert.deepEqual(await page.$$eval("#floors h2", (all) => all.map((it) => it.textContent)), ["floor 7", "floor 8"]);

    await service.stop();
    await service.start("serve second.model", "second-token-of-enough-letters");
    await sees(page, "#outage", /refused the token/);
    await picture(page, `${browser}-refused`);
    await page.authenticate({ username: "anyone", password: service.token });
    await page.click("#sign-in");
    await sees(page, "#status", /Live: 0 devices/);
  });
}
