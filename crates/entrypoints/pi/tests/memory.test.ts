import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";

import { type Rpc, Sandbox, toolCaller } from "./harness/index.ts";

const RULE = "Always use pnpm instead of npm in this project.";
const LAST = "and now for something that is long enough to be all that the compaction keeps of this session";

function hashIn(result: string): string {
  return /\[([0-9a-f]{8,})\]/.exec(result)?.[1] ?? assert.fail(result);
}

const WAYS: Record<string, (box: Sandbox, pi: Rpc) => Promise<unknown>> = {
  "Pi's compaction": (_, pi) => pi.send({ type: "compact" }),
  "/goose-compact": (_, pi) => pi.command("/goose-compact"),
  goose_compact: (box, pi) => toolCaller(box, pi)("goose_compact", { keep: 1 }),
};
for (const [way, compact] of Object.entries(WAYS)) {
  test(`what is learned after ${way} is recalled in the next session, with its source`, async (t) => {
    const box = await Sandbox.open(t);
    const pi = await box.rpc();
    const call = toolCaller(box, pi);
    await pi.ask(box.model.script(RULE, { text: "Fine" }));
    assert.match(await call("goose_recall", { query: "pnpm" }), /Nothing is remembered/);
    await pi.ask(LAST);
    await compact(box, pi);
    await pi.send({ type: "new_session" });

    const result = await call("goose_recall", { query: "pnpm", type: "preference" });
    assert.ok(result.includes(RULE), result);
    const [, session, id] = /session (pi:[\w-]+), entry (\w+)/.exec(result) ?? [];
    assert.ok((await call("goose_get", { session, ids: [id] })).includes(RULE));
    assert.deepEqual(pi.notices().filter(({ level }) => level !== "info"), []);
    await pi.quit();
  });
}

test("print mode learns before it ends, and its commands answer", async (t) => {
  const box = await Sandbox.open(t);
  await box.print([RULE, LAST, "/goose-compact"]);
  const [memory] = await box.archive.json("memory", "recall", "pnpm");
  assert.equal(memory.text, RULE);
  const { status, stdout } = await box.print([`/goose-forget ${memory.hash}`, "/goose-memory-status"]);
  assert.match(`${status} ${stdout}`, /^0 Forgot 1 memory[^]*^Forgotten +1\nLearned +1 of 1 session\nHealth +good/m);
  assert.match((await box.print(["/goose-forget"])).stderr, /say what to forget/);
});

test("a failure to learn is a warning, and the summary stays", async (t) => {
  const box = await Sandbox.open(t);
  const pi = await box.rpc();
  await pi.ask(RULE);
  await pi.ask(LAST);
  box.write(join(box.agent, "session-hoarder/memory"), "a file where a folder belongs");
  await pi.command("/goose-compact");
  assert.equal((await pi.notice(/no memories were learned/)).level, "warning");
  await pi.ask("next");
  assert.ok(box.model.context()[0]?.includes((await pi.compactions())[0]?.summary));
  await pi.quit();
});

test("a project that has opted out learns nothing, and is not warned of that", async (t) => {
  const box = await Sandbox.open(t);
  box.write(join(box.project, ".pi/session-hoarder.json"), { enabled: false });
  const pi = await box.rpc();
  await pi.ask(RULE);
  await pi.ask(LAST);
  await pi.send({ type: "compact" });
  assert.match(await pi.command("/goose-memory-status"), /^Memories +0$/m);
  await pi.quit();
  assert.deepEqual(pi.notices().filter(({ level }) => level !== "info"), []);
});

test("notes are stored, found by project and type, and forgotten", async (t) => {
  const box = await Sandbox.open(t);
  const pi = await box.rpc();
  const call = toolCaller(box, pi);
  const recall = (query: string, more: object = {}): Promise<string> => call("goose_recall", { query, ...more });
  assert.match(await pi.command("/goose-forget"), /^Nothing is remembered/);
  const hash = hashIn(await call("goose_remember", { text: "The walrus service listens on port 7431" }));
  await call("goose_remember", { text: "We chose SQLite for the heron cache", type: "decision" });

  await t.test("by type and by project", async () => {
    assert.equal(hashIn(await recall("walrus port")), hash);
    assert.doesNotMatch(await recall("walrus port", { type: "decision" }), /7431/);
    const elsewhere = await box.rpc({ cwd: box.folder("gadget") });
    assert.doesNotMatch(await toolCaller(box, elsewhere)("goose_recall", { query: "walrus" }), /7431/);
    assert.match(await toolCaller(box, elsewhere)("goose_recall", { query: "walrus", allProjects: true }), /7431/);
    await elsewhere.quit();
    assert.match(await call("goose_memory_status", {}), /^Memories: 2 \(1 decision, 1 fact\)/);
  });
  await t.test("the tool forgets only what it names", async () => {
    for (const given of [{}, { hash, session: "any" }]) assert.match(await call("goose_forget", given), /either a hash or a session/);
    assert.match(await call("goose_forget", { hash }), /^Forgot 1 memory/);
    assert.doesNotMatch(await recall("walrus"), /7431/);
  });
  await t.test("the command lets the user pick and confirm", async () => {
    assert.equal(await pi.command("/goose-forget", /decision: We chose SQLite/, false), "");
    assert.match(await recall("heron"), /SQLite/);
    assert.match(await pi.command("/goose-forget", /decision: We chose SQLite/, true), /^Forgot 1 memory/);
    assert.doesNotMatch(await recall("heron"), /SQLite/);
  });
  await t.test("a session's memories stay gone after the next compaction", async () => {
    const compact = async (): Promise<void> => {
      await pi.ask(LAST);
      await pi.command("/goose-compact");
    };
    await pi.ask(box.model.script(RULE, { text: "Fine" }));
    await compact();
    assert.match(await recall("pnpm"), /instead of npm/);
    const { sessionId } = await pi.send({ type: "get_state" });
    assert.match(await call("goose_forget", { session: sessionId }), /^Forgot .* from that session/);
    await compact();
    assert.doesNotMatch(await recall("pnpm"), /instead of npm/);
  });
  await pi.quit();
});
