import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test, type TestContext } from "node:test";

import { type Launch, type Rpc, Sandbox, toolCaller } from "./harness/index.ts";

const GOAL = "Build the walrus importer, and never touch the vendor folder";
const NOISE = "printf 'filler%s ' $(seq 300)";
const LAST = "and now for something that is long enough to be all that the compaction keeps of this session";
/** With Pi's default, every session here is too short for it. */
const SHORT = { compaction: { keepRecentTokens: 20_000 } };
const REPLACING = { goosedump: { replacePiCompaction: true } };

/** A Pi that has had three turns. */
async function worked(t: TestContext, settings: object = {}, launch: Launch = {}): Promise<[Sandbox, Rpc]> {
  const box = await Sandbox.open(t);
  box.configurePi(settings);
  const pi = await box.rpc(launch);
  await pi.ask(box.model.script(GOAL, { bash: NOISE }, { text: "Started" }));
  await pi.ask("second");
  await pi.ask(box.model.script(LAST, { text: "Noted" }));
  return [box, pi];
}

/** Sends one more prompt. The model must get our summary; this gives what follows it. */
async function keptAfterOurs(box: Sandbox, pi: Rpc): Promise<string[]> {
  await pi.ask("next");
  const [summary = "", ...kept] = box.model.context();
  assert.ok(summary.includes((await pi.compactions()).at(-1)?.summary), summary);
  assert.match(summary, /never touch the vendor folder/);
  assert.doesNotMatch(summary, /filler150/);
  assert.equal(box.model.summaries, 0);
  assert.equal(kept.pop(), "next");
  return kept;
}

async function assertPisRan(pi: Rpc): Promise<void> {
  const compactions = await pi.compactions();
  assert.equal(compactions.length, 1);
  assert.match(compactions[0]?.summary, /^A summary\./);
}

test("/goose-compact cuts where Pi would, asks no model, and cites entries that goose_get reads", async (t) => {
  const [box, pi] = await worked(t);
  assert.equal(await pi.command("/goose-compact"), "Compacted");
  assert.match(await pi.command("/goose-compact"), /^Nothing to compact/);
  assert.deepEqual(await keptAfterOurs(box, pi), [LAST, "Noted"]);

  const line = box.model.context()[0]?.split("\n").find((it) => it.includes("vendor folder"));
  const ids = line?.match(/\b[0-9a-f]{8}\b/g);
  assert.ok((await toolCaller(box, pi)("goose_get", { ids })).includes(GOAL), line);
  await pi.quit();
});

test("keep:N keeps the last turns as they are", async (t) => {
  const [box, pi] = await worked(t);
  await t.test("a mistake, or nothing earlier, compacts nothing", async () => {
    for (const line of ["keep:", "keep:-1", "keep:1.5", "focus on tests"]) assert.match(await pi.command(`/goose-compact ${line}`), /takes only keep:N/);
    for (const keep of [3, 999]) assert.match(await pi.command(`/goose-compact keep:${keep}`), /cancelled: keep:N covers the whole/);
    assert.deepEqual(await pi.compactions(), []);
  });
  await t.test("two turns", async () => {
    await pi.command("/goose-compact keep:2");
    assert.deepEqual(await keptAfterOurs(box, pi), ["second", "Reply to second", LAST, "Noted"]);
  });
  await t.test("a turn that is already dropped does not come back", async () => {
    assert.match(await pi.command("/goose-compact keep:3"), /cancelled/);
  });
  await t.test("none, and the goal outlasts a second compaction", async () => {
    assert.equal(await pi.command("/goose-compact keep:0"), "Compacted");
    const entry = (await pi.compactions())[1];
    assert.equal(entry?.firstKeptEntryId, entry?.id);
    assert.deepEqual(await keptAfterOurs(box, pi), []);
  });
  await pi.quit();
});

test("a session that is too short for Pi is compacted after the next reply", async (t) => {
  const [box, pi] = await worked(t, SHORT);
  assert.match(await pi.command("/goose-compact"), /^Nothing to compact/);
  assert.match(await pi.command("/goose-compact keep:1"), /after the next reply/);
  await pi.ask("fourth");
  assert.deepEqual(await keptAfterOurs(box, pi), [LAST, "Noted", "fourth", "Reply to fourth"]);
  assert.equal((await pi.compactions()).length, 1);
  await pi.quit();
});

test("goose_compact lets the agent finish, also in a short session", async (t) => {
  const [box, pi] = await worked(t, SHORT);
  const call = toolCaller(box, pi);
  await call("goose_compact", { keep: 9 });
  await pi.notice(/nothing was compacted/);

  await pi.ask(box.model.script("tidy", { tool: "goose_compact", with: { keep: 1 } }, { bash: "echo later" }, { text: "Finished" }));
  assert.ok(box.model.context().includes(GOAL));
  const kept = await keptAfterOurs(box, pi);
  assert.deepEqual([kept[0], kept.at(-2), kept.at(-1)], ["tidy", "later\n", "Finished"]);
  assert.equal((await pi.compactions()).length, 1);
  await pi.quit();
});

test("a request during a run waits for its end, and is dropped if the user stops the run", async (t) => {
  const [box, pi] = await worked(t);
  const gate = join(box.home, "gate");
  const asking = pi.ask(box.model.script("wait", { bash: `until [ -e ${gate} ]; do sleep 0.05; done` }, { text: "Waited" }));
  await pi.wait("the command", () => pi.events.some(({ args }) => args?.command?.includes(gate)));
  assert.match(await pi.command("/goose-compact keep:1"), /when the agent has finished/);
  box.write(gate, "");
  await asking;
  assert.equal((await keptAfterOurs(box, pi)).at(-1), "Waited");

  await pi.send({ type: "prompt", message: box.model.script("stop me", { tool: "goose_compact", with: { keep: 1 } }, "hang") });
  await pi.wait("the tool's result", () => box.model.received("tool").includes("will be compacted"));
  await pi.send({ type: "abort" });
  await pi.ask("again");
  assert.equal((await pi.compactions()).length, 1);
  await pi.quit();
});

for (const [whose, settings] of [["Pi's by default", {}], ["ours with replacePiCompaction", REPLACING]] as const) {
  const check = async (box: Sandbox, pi: Rpc, reason: string): Promise<void> => {
    assert.deepEqual(pi.events.filter(({ type }) => type === "compaction_end").map((it) => it.reason), [reason]);
    if (settings === REPLACING) await keptAfterOurs(box, pi);
    else await assertPisRan(pi);
    assert.deepEqual([pi.notices(), pi.countdown()], [[], settings === REPLACING ? "● GD: --" : undefined]);
    await pi.quit();
  };
  test(`/compact is ${whose}`, async (t) => {
    const [box, pi] = await worked(t, settings);
    await pi.send({ type: "compact" });
    await check(box, pi, "manual");
  });
  test(`compaction at the threshold is ${whose}`, async (t) => {
    const [box, pi] = await worked(t, settings);
    await pi.ask(box.model.script(`${LAST}, again`, { text: "Nearly full", promptTokens: 195_000 }));
    await check(box, pi, "threshold");
  });
  test(`compaction after an overflow is ${whose}, and the turn is tried again`, async (t) => {
    const [box, pi] = await worked(t, settings);
    await pi.ask(box.model.script("too much", "overflow", { text: "It fits now" }));
    assert.equal((await pi.send({ type: "get_last_assistant_text" })).text, "It fits now");
    assert.deepEqual(box.model.context().slice(1), [LAST, "Noted", "too much"]);
    await check(box, pi, "overflow");
  });
}

test("where Pi's cut drops the very prompt that overflowed, our summary has it", async (t) => {
  const [box, pi] = await worked(t, REPLACING);
  await pi.ask(box.model.script(`Rename the heron module, ${LAST}`, "overflow"));
  const [summary = "", ...kept] = box.model.context();
  assert.match(summary, /<summary>[^]*Rename the heron module/);
  assert.deepEqual([kept, box.model.summaries], [[], 0]);
  await pi.quit();
});

test("custom instructions always go to Pi's model, whose summary ours carries forward", async (t) => {
  const [box, pi] = await worked(t, REPLACING);
  box.model.toolless.push({ text: "A summary. The ibis owns the schema." });
  await pi.send({ type: "compact", customInstructions: "Focus on birds" });
  await assertPisRan(pi);
  assert.match(box.model.received("user"), /Focus on birds/);
  await pi.ask(`${LAST}, again`);
  assert.match((await pi.send({ type: "compact" })).summary, /ibis owns the schema/);
  await pi.quit();
});

test("if ours fails, that is reported and Pi's runs", async (t) => {
  const ways: Record<string, [settings: object, start: (box: Sandbox, pi: Rpc) => Promise<unknown>]> = {
    "/goose-compact": [{}, (_, pi) => pi.command("/goose-compact")],
    "keep:N": [{}, (_, pi) => pi.command("/goose-compact keep:1")],
    "/compact": [REPLACING, (_, pi) => pi.send({ type: "compact" })],
    goose_compact: [REPLACING, (box, pi) => toolCaller(box, pi)("goose_compact", {})],
    "the schedule": [{ goosedump: { turnsBeforeCompact: 4 } }, (_, pi) => pi.ask(LAST)],
  };
  for (const [way, [settings, start]] of Object.entries(ways)) {
    await t.test(way, async (inner) => {
      const [box, pi] = await worked(inner, settings);
      // From here on, what would be dropped is not archived.
      box.write(join(box.project, ".pi/session-hoarder.json"), { enabled: false });
      await start(box, pi);
      assert.deepEqual(pi.notices().filter(({ text }) => text.includes("own compaction is used")).map(({ level }) => level), ["error"]);
      await assertPisRan(pi);
      await pi.ask("next");
      assert.match(box.model.context()[0] ?? "", /A summary\./);
      await pi.quit();
    });
  }
});

test("a session that is not saved is left to Pi", async (t) => {
  const [box, pi] = await worked(t, {}, { args: ["--no-session"] });
  assert.match(await pi.command("/goose-compact"), /own compaction is used: this session is not saved.*\nCompacted$/);
  assert.equal(box.model.summaries, 1);
  await pi.quit();
});

test("print mode compacts by the command and by the tool, and still prints the reply", async (t) => {
  const box = await Sandbox.open(t);
  const tidy = box.model.script("tidy", { tool: "goose_compact", with: { keep: 1 } }, { text: "Finished" });
  const ended = await box.print([GOAL, LAST, "/goose-compact keep:1", tidy]);
  assert.deepEqual(ended, { status: 0, stdout: "Compacted\nFinished\n", stderr: "" });
  const [file = ""] = box.sessionFiles();
  assert.equal(readFileSync(file, "utf8").match(/"type":"compaction"/g)?.length, 2);
  assert.ok(await box.archive.holds(file));
  assert.equal(box.model.summaries, 0);
});

test("while pi-goosedump is installed, its names, its schedule and Pi's compaction are left to it", async (t) => {
  const box = await Sandbox.open(t);
  box.write(join(box.agent, "extensions/pi-goosedump.ts"), "export default () => {};");
  box.configurePi({ goosedump: { turnsBeforeCompact: 1, replacePiCompaction: true } });
  const pi = await box.rpc();
  await pi.ask(GOAL);
  await pi.ask(LAST);
  assert.doesNotMatch(JSON.stringify([box.model.requests.at(-1), await pi.send({ type: "get_commands" })]), /goose[_-](compact|settings|forget|memory)/);
  await pi.send({ type: "compact" });
  await assertPisRan(pi);
  assert.equal(pi.countdown(), undefined);
  await pi.quit();
});
