import assert from "node:assert/strict";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";

import { PROBE, ROOT, Sandbox, until } from "./harness/index.ts";

const text = (file: string): string => (existsSync(file) ? readFileSync(file, "utf8") : "");
const seq = (length: number): string => Array.from({ length }, (_, index) => `${index + 1}\n`).join("");
const withProbe = { extensions: [ROOT, PROBE] };

test("with no settings a print run is archived, and its output is only Pi's own", async (t) => {
  const box = await Sandbox.open(t);
  rmSync(join(box.agent, "session-hoarder.json"));
  assert.deepEqual(await box.print(["hello"]), { status: 0, stdout: "Reply to hello\n", stderr: "" });
  const [file = ""] = box.sessionFiles();
  assert.ok(await box.archive.holds(file));
  await box.archive.assertSound();
});

test("Pi's events cause a checkpoint without waiting for the debounce", async (t) => {
  const box = await Sandbox.open(t);
  const pi = await box.rpc(withProbe);
  const file = await pi.file();

  await t.test("when the agent settles", async () => {
    for (const prompt of ["one", "two", "three ".repeat(40)]) await pi.ask(prompt);
    await box.archive.catchesUpWith(file);
  });
  await t.test("after compaction", async () => {
    await pi.send({ type: "compact" });
    assert.match(text(file), /"type":"compaction"/);
    await box.archive.catchesUpWith(file);
  });
  await t.test("after a move in the tree", async () => {
    await pi.command("/probe-branch");
    assert.match(text(file), /"type":"branch_summary"/);
    await box.archive.catchesUpWith(file);
  });
  await t.test("at shutdown, even by SIGTERM", async () => {
    await pi.command("/hoarder sync");
    await pi.send({ type: "bash", command: "echo last" });
    await pi.footer("↑1 hoard");
    assert.ok(!(await box.archive.holds(file)));
    await pi.quit("SIGTERM");
    assert.ok(await box.archive.holds(file));
  });
  assert.deepEqual(pi.notices().filter(({ level }) => level !== "info"), []);
});

test("writes that have no event are archived after the debounce", async (t) => {
  const box = await Sandbox.open(t);
  box.configure({ debounceMs: 50 });
  const pi = await box.rpc(withProbe);
  const file = await pi.file();
  await pi.ask("hello");
  await box.archive.catchesUpWith(file);

  await t.test("a ! command", async () => {
    await pi.send({ type: "bash", command: "echo by-hand" });
    assert.match(text(file), /by-hand/);
    await box.archive.catchesUpWith(file);
  });
  await t.test("a label", async () => {
    await pi.command("/probe-label milestone");
    assert.match(text(file), /milestone/);
    await box.archive.catchesUpWith(file);
  });
  await t.test("a run that never settles", async () => {
    await pi.send({ type: "prompt", message: box.model.script("work", { bash: "echo $((6 * 7))nd" }, "hang") });
    await until("the tool's result in the archive", async () => (await box.archive.cat(file)).includes("42nd"));
  });
});

for (const place of ["the usual temp folder", "another TMPDIR"]) {
  test(`long Bash output in ${place} outlives its temp file`, async (t) => {
    const box = await Sandbox.open(t);
    const temp = place === "another TMPDIR" ? box.folder("other temp") : undefined;
    const pi = await box.rpc({ env: { TMPDIR: temp } });
    const file = await pi.file();
    await pi.ask(box.model.script("count", { bash: "seq 30000" }));
    await pi.send({ type: "bash", command: "seq 40000" });
    await pi.command("/hoarder sync");
    assert.match(await pi.command("/hoarder status"), /^Artifacts +2 sidecars$/m);
    await pi.quit();

    const spills = new Set(Array.from(text(file).matchAll(/"fullOutputPath":"([^"]+)"/g), (match) => match[1] ?? ""));
    for (const spill of spills) {
      assert.equal(dirname(spill), temp ?? "/tmp");
      rmSync(spill);
    }
    const { sidecars } = await box.archive.json<{ sidecars: string[] }>("restore", file, "--to", box.folder("out"));
    assert.ok(sidecars.map(text).toSorted().join("|") === `${seq(30_000)}|${seq(40_000)}`);
  });
}

test("what a killed Pi missed is archived by the next one", async (t) => {
  const box = await Sandbox.open(t);
  const crash = async (args: string[]): Promise<string> => {
    const pi = await box.rpc({ args });
    const file = await pi.file();
    await pi.ask("hello");
    await pi.command("/hoarder sync");
    await pi.send({ type: "bash", command: "echo unsaved" });
    await pi.kill();
    assert.ok(!(await box.archive.holds(file)));
    return file;
  };

  const file = await crash([]);
  await t.test("when it resumes that session", async () => {
    const pi = await box.rpc({ args: ["--continue"] });
    assert.equal(await pi.file(), file);
    await box.archive.catchesUpWith(file);
    await pi.quit();
  });
  await t.test("when it starts another, even if the first was outside Pi's folders", async () => {
    const stray = await crash(["--session-dir", box.folder("elsewhere")]);
    await box.rpc();
    await box.archive.catchesUpWith(stray);
  });
  await box.archive.assertSound();
});

test("older sessions are swept up in the background, with two Pis open too", async (t) => {
  const box = await Sandbox.open(t);
  const ids = Array.from({ length: 30 }, (_, index) => `old-${index + 10}`);
  for (const id of ids) box.oldSession(id);
  const both = await Promise.all([box.rpc(), box.rpc()]);
  await until("the sweep", async () => (await box.archive.ids()).length === ids.length);
  for (const pi of both) {
    await pi.footer("◇hoard");
    await pi.quit();
    assert.deepEqual(pi.notices(), []);
  }
  assert.deepEqual(await box.archive.ids(), ids);
  assert.equal((await box.archive.json("status")).revisions, ids.length);
});
