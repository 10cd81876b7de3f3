// The real service in an empty folder, and a real browser.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import puppeteer from "puppeteer-core";

const WIFIX = process.env.WIFIX_COMMAND ?? join(import.meta.dirname, "../../../../target/release/wifix");
export const PHONE = { width: 390, height: 844, deviceScaleFactor: 2, isMobile: true, hasTouch: true };
export const DESKTOP = { width: 1400, height: 900 };

export class Service {
  folder = mkdtempSync(join(tmpdir(), "wifix-"));
  host = "127.0.0.1:0";

  constructor(test) {
    test.after(() => this.stop().then(() => rmSync(this.folder, { recursive: true })));
  }

  run(command) {
    return execFileSync(WIFIX, command.split(" "), { cwd: this.folder, stdio: "pipe" });
  }

  /** A later start takes the same port. */
  async start(command, token) {
    const env = { ...process.env, WIFIX_TOKEN: token };
    const stdio = ["ignore", "ignore", "pipe"];
    this.child = spawn(WIFIX, [...command.split(" "), "--listen", this.host], { cwd: this.folder, env, stdio });
    this.token = token;
    this.host = await new Promise((found, fail) => {
      const log = createInterface(this.child.stderr);
      log.on("line", (line) => line.includes('"listening"') && found(new URL(JSON.parse(line).url).host));
      log.on("close", () => fail(new Error(`wifix ${command} did not start`)));
    });
  }

  async stop() {
    if (this.child?.kill("SIGKILL")) await once(this.child, "exit");
  }

  async ask(path, body) {
    const headers = { Authorization: `Bearer ${this.token}` };
    const response = await fetch(`http://${this.host}${path}`, {
      method: body ? "POST" : "GET",
      headers,
      body: JSON.stringify(body),
    });
    if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
    return response.json();
  }
}

function onPath(...names) {
  const paths = process.env.PATH.split(delimiter).flatMap((folder) => names.map((name) => join(folder, name)));
  return paths.find(existsSync) ?? names[0];
}

/** A page whose script errors fail the test. CHROMIUM and FIREFOX name browsers that are not on the path. */
export async function open(test, name, viewport) {
  const isRoot = process.getuid?.() === 0;
  const chromium = {
    executablePath: process.env.CHROMIUM ?? onPath("chromium"),
    // Chromium's sandbox does not work for root.
    args: ["--disable-gpu", "--disable-quic", "--disable-component-update", ...(isRoot ? ["--no-sandbox"] : [])],
  };
  const firefox = { browser: "firefox", executablePath: process.env.FIREFOX ?? onPath("firefox", "firefox-esr") };
  const browser = await puppeteer.launch(name === "Firefox" ? firefox : chromium);
  const [page, errors] = [await browser.newPage(), []];
  page.on("pageerror", (error) => errors.push(error));
  test.after(async () => {
    await browser.close();
    if (errors.length > 0) throw errors[0];
  });
  await page.setViewport(viewport);
  return page;
}

/** Waits until an element is visible and its text matches. */
export async function sees(page, selector, pattern) {
  const isShown = (selector, source) =>
    [...document.querySelectorAll(selector)].some((it) => it.checkVisibility() && RegExp(source).test(it.textContent));
  await page.waitForFunction(isShown, { polling: 50 }, selector, pattern.source).catch(async () => {
    await picture(page, "failure");
    throw new Error(`no ${selector} matches ${pattern}: ${await page.evaluate(() => document.body.textContent)}`);
  });
}

/** Where marks are on the screen. They are found and measured in one step, since each redraw replaces them. */
export const boxes = (page, selector) =>
  page.evaluate((selector) => {
    const box = (mark) => ({ ...mark.getBoundingClientRect().toJSON(), name: mark.dataset.device });
    return [...document.querySelectorAll(selector)].map(box);
  }, selector);

/** Saves a screenshot, if WIFIX_PICTURES names a folder. */
export async function picture(page, name) {
  const folder = process.env.WIFIX_PICTURES;
  if (folder) await page.screenshot({ path: join(folder, `${name}.png`), captureBeyondViewport: false });
}
