import assert from "node:assert/strict";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { Bucket, history, said, Sandbox, toolCaller, until, WITH_MINIO } from "./harness/index.ts";

/** Writes a session of Claude Code into its folder `home`. */
function claude(box: Sandbox, id: string, text: string, cwd: string, home = join(box.home, ".claude")): string {
  const message = { role: "user", content: text };
  const line = { parentUuid: null, cwd, sessionId: id, type: "user", message, uuid: "u1", timestamp: "2026-03-05T10:00:00.000Z" };
  return box.write(join(home, "projects", cwd.replace(/[^a-z\d]/gi, "-"), `${id}.jsonl`), `${JSON.stringify(line)}\n`);
}

test("the sweep collects an enabled source, and the tools reach it", async (t) => {
  const box = await Sandbox.open(t);
  const home = box.folder("elsewhere");
  claude(box, "c1", "Design the walrus schema", box.project, home);
  box.configure({ sources: ["pi", "claude"] });
  const pi = await box.rpc({ env: { CLAUDE_CONFIG_DIR: home } });
  const call = toolCaller(box, pi);

  await until(
    () => "the swept session",
    async () => /session claude:c1/.test(await call("search_archive", { query: "schema AND Design" })),
  );
  for (const given of [{ provider: "claude", session: "c1" }, { provider: "claude", session: "claude:c1" }, { session: "claude:c1" }]) {
    assert.match(await call("goose_get", { ids: ["u1"], ...given }), /Design the walrus schema/);
  }
  assert.match(await call("goose_search", { query: "walrus", provider: "claude" }), /needs a session id/);
  assert.match(await call("goose_search", { query: "walrus", provider: "codex", session: "c1" }), /no archived session/);
});

test("Pi's wizard asks about another agent's sessions, and a command allows or denies them later", WITH_MINIO, async (t) => {
  const box = await Sandbox.open(t);
  const bucket = await Bucket.open(box);
  box.configure(bucket.settings());
  claude(box, "c1", "Design the walrus schema", box.project);
  await box.archive.json("import");
  const pi = await box.rpc();
  await pi.ask("hello");
  // The bucket is then in use, so the wizard does not ask about encryption.
  await pi.command("/hoarder sync");

  assert.match(await pi.command("/hoarder storage s3", /^Keep them local/, /^Test/), /Claude Code stay local; `\/hoarder storage allow claude`/);
  assert.match(await pi.command("/hoarder status"), /1 session \(.*\) of Claude Code stays local; `\/hoarder storage allow claude`/);
  assert.deepEqual(await bucket.keys(/claude/), []);
  assert.match(await pi.command("/hoarder storage allow"), /pi, claude, codex/);
  assert.match(await pi.command("/hoarder storage allow Nobody"), /Nobody/);

  assert.match(await pi.command("/hoarder storage allow claude"), /Claude Code may be uploaded/);
  await until("the upload", async () => (await bucket.keys(/claude/)).length > 0);
  await pi.command("/hoarder storage deny pi");
  await pi.ask("more");
  assert.match(await pi.command("/hoarder sync"), /of Pi stays local/);
});

test("with Pi switched off as a source, its live session is not archived", async (t) => {
  const box = await Sandbox.open(t);
  box.configure({ sources: [] });
  const pi = await box.rpc();
  assert.match(await toolCaller(box, pi)("goose_search", { query: "go" }), /not archived/);
});

test("the picker shows the source, and gives the command for another agent's session", async (t) => {
  const box = await Sandbox.open(t);
  box.configure({ sources: "auto" });
  history(box, "own", [said("user", "A walrus among many other words")]);
  const file = claude(box, "c1", "Walrus walrus", box.folder("it's $mine"));
  await box.archive.json("import");
  rmSync(file);
  const pi = await box.tui();
  await pi.shows(/hoard$/m);

  await pi.submit("/search walrus");
  await pi.shows(/→ Walrus walrus +claude · it's \$mine[^]*pi · widget[^]*enter continue/);
  await pi.press("Enter");
  await pi.shows(/Show the command that resumes it in claude/);
  await pi.press("Down", "Enter");
  const { 1: folder } = await pi.shows(/cd (.*) && claude --resume c1/);
  assert.equal(folder, String.raw`'${box.home}/it'\''s $mine'`);
  assert.ok(existsSync(file));
});

test("the picker continues another agent's session in a new one of Pi's", async (t) => {
  const box = await Sandbox.open(t);
  claude(box, "c1", "Design the walrus schema", box.project);
  await box.archive.json("import");
  const pi = await box.tui();
  await pi.shows(/hoard$/m);
  await pi.submit("/search walrus");
  await pi.shows(/→ Design the walrus schema/);
  await pi.press("Enter");
  await pi.answer(/Continue it in Pi/);
  await pi.shows(/Session: claude:c1[^]*Say what to do next/);
  assert.equal(box.model.requests.length, 0);

  await pi.submit(box.model.script("carry on"));
  await pi.shows(/Reply to carry on/);
  assert.match(JSON.stringify(box.model.requests.at(-1)), /Handoff by Session Hoarder.*Design the walrus schema.*goose_get/);
});
