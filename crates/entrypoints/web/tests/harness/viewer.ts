import assert from "node:assert/strict";
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import type { TestContext } from "node:test";

import { type Browser, type BrowserContextOptions, chromium, type Page } from "playwright-core";

import { CLI, output, PATIENCE_MS, type Place, Sandbox } from "../../../pi/tests/harness/index.ts";
import { sessionText, type Entry } from "./sessions.ts";

const CHROMIUM = (process.env.PATH ?? "")
  .split(delimiter)
  .flatMap((folder) => ["chromium", "chromium-browser"].map((name) => join(folder, name)))
  .find(existsSync);
assert.ok(CHROMIUM || process.env.CI !== "true", "CI needs chromium on PATH");

/** The options of a test that needs a browser. */
export const IN_BROWSER = { skip: !CHROMIUM && "there is no chromium on PATH" };

export function launch(): Promise<Browser> {
  return chromium.launch({ executablePath: CHROMIUM, args: ["--disable-background-networking", "--disable-quic"] });
}

/** Starts `hoarder serve`, and gives the first line that it prints. */
export async function serve(place: Place, args = ["--no-open"], program = CLI): Promise<{ server: ChildProcess; address: string }> {
  const server = spawn(program, ["serve", ...args], { ...place, stdio: ["ignore", "pipe", "ignore"] });
  for await (const address of createInterface(server.stdout)) return { server, address };
  throw new Error("hoarder serve printed no address");
}

/** The real viewer on a scratch archive. A test fails if a page throws, breaks its policy or leaves the viewer. */
export class Viewer {
  readonly box: Sandbox;
  server: ChildProcess;
  address: string;
  readonly #test: TestContext;
  /** Where it was before each restart, which a page that is still open goes on asking. */
  readonly #earlier: string[] = [];

  private constructor(test: TestContext, box: Sandbox, started: { server: ChildProcess; address: string }) {
    this.#test = test;
    this.box = box;
    this.server = started.server;
    this.address = started.address;
  }

  /** With these Pi sessions, by their ids, already imported. */
  static async of(test: TestContext, sessions: Record<string, readonly Entry[]> = {}): Promise<Viewer> {
    const box = await Sandbox.open();
    const viewer = new Viewer(test, box, await serve(box.place()));
    test.after(async () => {
      await viewer.stop();
      await box.close();
    });
    for (const [id, entries] of Object.entries(sessions)) viewer.write(id, entries);
    if (Object.keys(sessions).length > 0) await viewer.hoarder("import");
    return viewer;
  }

  /** Writes a Pi session, and gives its file. */
  write(id: string, entries: readonly Entry[], cwd = this.box.project): string {
    const file = this.#file(id);
    this.box.write(file, sessionText(id, cwd, entries));
    return file;
  }

  /** Appends those of the entries that a Pi session does not have yet, and imports it. */
  async grow(id: string, entries: readonly Entry[]): Promise<void> {
    const known = readFileSync(this.#file(id), "utf8").split("\n").length - 1;
    appendFileSync(this.#file(id), sessionText(id, "", entries).split("\n").slice(known).join("\n"));
    await this.hoarder("import");
  }

  #file(id: string): string {
    return join(this.box.agent, "sessions/--made-up--", `${encodeURIComponent(id).slice(0, 100)}.jsonl`);
  }

  /** The output of a command that must succeed. */
  hoarder(...args: string[]): Promise<string> {
    return output(CLI, args, this.box.place());
  }

  /** An address in the viewer, with the token. */
  url(path: string): string {
    const url = new URL(path, this.address);
    url.searchParams.set("token", new URL(this.address).searchParams.get("token") ?? "");
    return url.href;
  }

  async open(path = "/", options: BrowserContextOptions = {}): Promise<Page> {
    const browser = await launch();
    const page = await browser.newPage(options);
    page.setDefaultTimeout(PATIENCE_MS);
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(`error: ${error.message}`));
    page.on("dialog", (dialog) => faults.push(`dialog: ${dialog.message()}`));
    // Chromium shows an image on a page of its own making, which has inline styles.
    page.on("console", (message) => message.text().includes("Content Security Policy") && !message.location().url.includes("/session/image?") && faults.push(message.text()));
    page.on("request", (request) => [this.address, ...this.#earlier].some((it) => request.url().startsWith(new URL("/", it).href)) || faults.push(`request: ${request.url()}`));
    this.#test.after(async () => {
      await browser.close();
      assert.deepEqual(faults, []);
    });
    await page.goto(this.url(path));
    return page;
  }

  /** Starts the server anew, at another address, with the settings as they now are and nothing in memory. */
  async restart(): Promise<void> {
    await this.stop();
    this.#earlier.push(this.address);
    ({ server: this.server, address: this.address } = await serve(this.box.place()));
  }

  /** Ends the server, and gives its exit status. */
  async stop(): Promise<number | null> {
    if (this.server.exitCode === null && this.server.kill()) await once(this.server, "exit");
    return this.server.exitCode;
  }
}

/** Fails if any of the hostile text became markup, or if the page is wider than its window. */
export async function assertInert(page: Page): Promise<void> {
  assert.equal(await page.locator("[data-evil], main script, main style, iframe, a[href^='javascript:' i]").count(), 0);
  assert.equal(await page.evaluate("document.documentElement.scrollWidth <= innerWidth"), true, "the page scrolls sideways");
}
