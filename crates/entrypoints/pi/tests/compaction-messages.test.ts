/** In the terminal Pi has its own words for a compaction that fails, and ours must not be added to them. */

import assert from "node:assert/strict";
import { join } from "node:path";
import { test, type TestContext } from "node:test";

import { Sandbox, until } from "./harness/index.ts";
import type { Tui } from "./harness/tui.ts";

/** More than the 20 tokens that Pi keeps here. */
const LONG = "and now for something that is long enough to be all that the compaction keeps of this session";
const COMPACTED = /Compacted from/;
const MARK = "takes only keep:N";

/** Loaded beside Hoarder. It cancels every compaction. */
const VETO = 'export default (pi) => pi.on("session_before_compact", () => ({ cancel: true }));';

async function started(t: TestContext, prompts: readonly string[], prepare?: (box: Sandbox) => unknown): Promise<[Sandbox, Tui]> {
  const box = await Sandbox.open(t);
  prepare?.(box);
  const pi = await box.tui();
  await pi.shows(/hoard$/m);
  for (const [number, prompt] of prompts.entries()) {
    await pi.submit(box.model.script(prompt, { text: `Noted ${number}` }));
    await pi.shows(new RegExp(`Noted ${number}`));
    await pi.hides(/Working/);
  }
  return [box, pi];
}

/** Runs a command, waits for `last`, and gives all that the screen has gained. */
async function said(pi: Tui, command: string, last: RegExp): Promise<string> {
  await mark(pi);
  await pi.submit(command);
  await pi.shows(new RegExp(`${MARK}(?![^]*${MARK})[^]*${last.source}`));
  await mark(pi);
  const gained = (await pi.screen()).replaceAll(/\s+/g, " ").split(/Error: hoarder: \/goose-compact takes only.*?use \/compact/);
  return gained.at(-2)?.trim() ?? "";
}

/** Puts a line on the screen by a mistake, which adds nothing to the session. */
async function mark(pi: Tui): Promise<void> {
  await pi.submit("/goose-compact mark");
  await pi.shows(/use\s+\/compact\s+─+\s+─/);
}

/** From here on, Hoarder's own compaction fails. */
function optOut(box: Sandbox): void {
  box.write(join(box.project, ".pi/session-hoarder.json"), { enabled: false });
}

test("after a compaction, /goose-compact gives one true reason", async (t) => {
  const [, pi] = await started(t, ["first", "second", LONG]);
  await pi.submit("/goose-compact keep:2");
  await pi.shows(COMPACTED);
  assert.equal(await said(pi, "/goose-compact", /Nothing to/), "Nothing to compact: the session is already compacted");
  assert.equal(await said(pi, "/goose-compact keep:2", /cancelled/), "Compaction was cancelled: keep:N covers all that was said since the last summary");
  assert.equal(await said(pi, "/goose-compact keep:1", /next reply/), "Pi cannot compact this session now. It will be compacted after the next reply");
  await pi.quit();
});

test("an entry that is no message does not hide that nothing is left to compact", async (t) => {
  const [, pi] = await started(t, ["first", LONG]);
  await pi.submit("/goose-compact");
  await pi.shows(COMPACTED);
  await pi.submit("/name walrus");
  await pi.shows(/name set/);
  assert.match(await said(pi, "/goose-compact", /Nothing to/), /^Nothing to compact: Pi keeps all that was said since the last summary [^:]*keep:N$/);
  await pi.quit();
});

test("an empty session, and one that Pi would keep whole although it is long", async (t) => {
  const [box, pi] = await started(t, []);
  assert.equal(await said(pi, "/goose-compact", /Nothing to/), "Nothing to compact: the session is empty");
  await pi.submit(box.model.script(LONG, { text: "Noted" }));
  await pi.shows(/Noted/);
  await pi.hides(/Working/);
  assert.equal(await said(pi, "/goose-compact", /Nothing to/), "Nothing to compact: Pi keeps the whole session because it is so short. Try keep:N");

  optOut(box);
  const failure = await said(pi, "/goose-compact keep:0", /not compacted/);
  assert.match(failure, /^Error: hoarder: the session was not compacted: .* is not archived/);
  assert.doesNotMatch(failure, /own compaction|Nothing to/);
  await pi.quit();
});

test("a compaction that another extension cancels is reported once", async (t) => {
  const [, pi] = await started(t, ["first", LONG], (box) => box.write(join(box.agent, "extensions/veto.ts"), VETO));
  assert.equal(await said(pi, "/goose-compact", /cancelled/), "Error: Compaction cancelled");
  await pi.quit();
});

test("while Pi writes a summary nothing is promised, and a stop is reported once", async (t) => {
  const [box, pi] = await started(t, ["first", LONG]);
  optOut(box);
  box.model.toolless.push("hang");
  await pi.submit("/goose-compact");
  await until("the request for a summary", () => box.model.summaries > 0);
  await pi.submit("/goose-compact");
  await pi.shows(/Pi is already writing a summary/);
  await pi.press("Escape");
  await pi.shows(/Compaction cancelled/);
  await mark(pi);
  assert.doesNotMatch(await pi.screen(), /was cancelled|not compacted|will be compacted/);
  await pi.quit();
});

test("a failure of Pi's own compaction is reported once", async (t) => {
  const [box, pi] = await started(t, ["first", LONG]);
  optOut(box);
  box.model.toolless.push("overflow");
  const messages = await said(pi, "/goose-compact", /Compaction failed/);
  assert.match(messages, /own compaction is used.*Error: Compaction failed/);
  assert.doesNotMatch(messages, /not compacted/);
  await pi.quit();
});
