import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";

import { backdate, Claude, contents, filesIn, machine, makeOld, turns } from "./harness/agents/index.ts";

/** The word is too far in for the transcript's preview, and the command does not spell it. */
const LONG_OUTPUT = { bash: "seq 15000; echo walrus | tr w h; seq 15000" };
const WORD = "halrus";

test("a restored session outlives the clean-up of Claude Code, which deletes an old file beside it", Claude.needed, async (t) => {
  const claude = await machine(t, Claude);
  const session = await claude.start("apple", LONG_OUTPUT);
  const files = filesIn(claude.listed);
  assert.equal(files.length, 2);
  makeOld(session.path);
  files.forEach(backdate);
  await claude.box.archive.json("import");
  const text = readFileSync(session.path, "utf8");
  claude.wipe();

  await claude.box.archive.json("restore", session.id);
  const other = crypto.randomUUID();
  const control = claude.box.write(join(claude.listed, `${other}.jsonl`), text.replaceAll(session.id, other));
  backdate(control);
  // Claude Code writes this file when its clean-up is done.
  const done = join(claude.state, ".last-cleanup");
  await claude.start("unrelated", { bash: `while [ -d ~ ] && [ ! -e '${done}' ]; do sleep 0.1; done` });

  assert.ok(!existsSync(control), "the clean-up left an old file");
  assert.deepEqual(files.filter(existsSync), files);
  assert.deepEqual((await claude.resume(session, "pear")).earlier, turns("apple"));
});

test("long output that only tool-results/ has is found, printed and put back", Claude.needed, async (t) => {
  const claude = await machine(t, Claude);
  const { archive } = claude.box;
  const session = await claude.start("apple", LONG_OUTPUT);
  const before = contents(filesIn(claude.listed));
  const [result = ""] = filesIn(join(claude.listed, session.id, "tool-results"));
  assert.deepEqual(Object.keys(before).filter((file) => before[file]?.includes(WORD)), [result]);
  await archive.json("import");
  claude.wipe();

  const hits = await archive.json("search", WORD);
  assert.deepEqual(hits.map((hit: any) => [hit.sessionId, hit.in]), [[session.id, "sidecar"]]);
  const { stdout } = await claude.box.hoarder(["get", session.id, hits[0].entryId]);
  assert.ok(stdout.includes(before[result]?.trimEnd() ?? WORD), `get printed only ${stdout.length} characters`);

  assert.deepEqual((await archive.json("restore", session.id)).sidecars, [result]);
  assert.deepEqual(contents(filesIn(claude.listed)), before);
  assert.deepEqual((await claude.resume(session, "pear")).earlier, turns("apple"));
});

test("a subagent is restored with its .meta.json, but is not resumed", Claude.needed, async (t) => {
  const claude = await machine(t, Claude);
  const task = { description: "Count", prompt: "count the pears", subagent_type: "general-purpose", run_in_background: false };
  const parent = await claude.start("apple", { tool: "Agent", with: task });
  const before = contents(filesIn(claude.listed));
  const [subagent = "", meta = ""] = filesIn(join(claude.listed, parent.id, "subagents"));
  assert.match(meta, /\.meta\.json$/);
  await claude.box.archive.json("import");
  claude.wipe();

  const { status, stderr } = await claude.box.hoarder(["resume", basename(subagent, ".jsonl")]);
  assert.equal(status, 2, stderr);
  assert.match(stderr, /subagent/);
  assert.deepEqual(filesIn(claude.listed), []);

  await claude.box.archive.json("restore", "--all");
  assert.deepEqual(contents(filesIn(claude.listed)), before);
});

test("a fork and a subagent know their parent, and each token counts once", Claude.needed, async (t) => {
  const claude = await machine(t, Claude);
  const { archive } = claude.box;
  const task = { description: "Count the pears", prompt: "count every pear", subagent_type: "general-purpose", run_in_background: false };
  const parent = await claude.start("apple", { tool: "Agent", with: task });
  await archive.json("import");
  const before = await archive.json("stats");
  const fork = await claude.fork(parent, "plum");
  await archive.json("import");

  const sessions = await archive.json("sessions");
  const subagent = sessions.find((session: any) => session.subagent);
  assert.deepEqual([subagent.parentId, subagent.title], [parent.id, task.description]);
  const parents = [parent, fork].map(({ id }) => sessions.find((session: any) => session.id === id).parentId);
  assert.deepEqual(parents, [null, parent.id]);
  // The scripted model reports the same usage for every reply: three before the fork, and one in it.
  assert.equal((await archive.json("stats")).totalTokens, (before.totalTokens / 3) * 4);
});
