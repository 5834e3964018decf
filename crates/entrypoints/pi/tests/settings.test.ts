import assert from "node:assert/strict";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { Sandbox } from "./harness/index.ts";

test("invalid settings stop archiving with one message, until they are corrected", async (t) => {
  const box = await Sandbox.open(t);
  box.configure({ debounceMs: "soon" });
  const pi = await box.rpc();
  await pi.ask("hello");
  await pi.footer("!hoard");
  assert.deepEqual(pi.notices().map(({ level }) => level), ["error"]);
  await pi.notice(/session-hoarder\.json: "debounceMs" must be a whole number/);
  assert.deepEqual(await box.archive.ids(), []);

  box.configure({});
  await box.archive.catchesUpWith(await pi.file());
  await pi.footer("◇hoard");
});

test("settings that are not JSON leave Pi working, and a command tries them again", async (t) => {
  const box = await Sandbox.open(t);
  box.write(box.configure({}), "{ oops");
  const { status, stdout, stderr } = await box.print(["hello"]);
  assert.deepEqual([status, stdout], [0, "Reply to hello\n"]);
  assert.match(stderr, /^hoarder: .*session-hoarder\.json: it is not valid JSON.*\n$/);

  const pi = await box.rpc();
  await pi.footer("!hoard");
  box.configure({});
  await pi.ask("hello");
  await pi.command("/hoarder sync");
  assert.ok(await box.archive.holds(await pi.file()));
  await pi.footer("◇hoard");
});

test("the master switch turns everything off without a message", async (t) => {
  const box = await Sandbox.open(t);
  box.configure({ enabled: false });
  box.oldSession("old");
  const pi = await box.rpc();
  await pi.ask("hello");
  await pi.footer("○hoard off");
  await pi.quit();
  assert.deepEqual(pi.notices(), []);
  assert.ok(!existsSync(join(box.agent, "session-hoarder")));
});

test("a project that opts out is archived neither live nor by a sweep", async (t) => {
  const box = await Sandbox.open(t);
  box.write(join(box.project, ".pi/session-hoarder.json"), { enabled: false });
  box.oldSession("old");
  const pi = await box.rpc();
  await pi.ask("hello");
  await pi.footer("○hoard off");
  assert.match(await pi.command("/hoarder sync"), /^This session is not archived: .*widget/);
  await pi.quit();
  assert.deepEqual(await box.archive.ids(), []);
});

test("an untrusted project is archived and gets no catalog, but can opt out", async (t) => {
  const box = await Sandbox.open(t);
  await box.git("init");
  box.write(join(box.project, ".pi/settings.json"), {});
  box.write(join(box.project, ".pi/session-hoarder.json"), { gitCatalogEnabled: true });
  box.write(join(box.agent, "trust.json"), { [box.project]: false });
  const pi = await box.rpc();
  await pi.ask("hello");
  await box.archive.catchesUpWith(await pi.file());
  assert.match(await pi.command("/hoarder git enable"), /does not trust this project/);
  box.write(join(box.project, ".pi/session-hoarder.json"), { enabled: false });
  await pi.ask("private");
  await pi.footer("○hoard off");
  await pi.quit();
  assert.ok(!existsSync(join(box.project, ".pi/session-hoarder")));
});

test("the last error is still told after a restart, once it is resolved", async (t) => {
  const box = await Sandbox.open(t);
  const obstacle = box.write(join(box.agent, "session-hoarder/objects"), "a file where a folder belongs");
  const pi = await box.rpc();
  await pi.ask("hello");
  await pi.footer("!hoard");
  assert.match(await pi.command("/hoarder status"), /^Failing +since .*objects/m);
  await pi.quit();

  rmSync(obstacle);
  const { stdout } = await box.print(["/hoarder sync", "/hoarder status"], { args: ["--continue"] });
  assert.match(stdout, /^Hoarder +up to date$/m);
  assert.match(stdout, /^Last error .*since resolved: .*objects/m);
});

test("a tool that Hoarder replaces is named once, with the way to remove it", async (t) => {
  const box = await Sandbox.open(t);
  const old = box.write(join(box.agent, "extensions/pi-archive.ts"), "export default () => {};");
  const pi = await box.rpc();
  const { text } = await pi.notice(/still installed/);
  assert.equal(text, `hoarder: pi-archive is still installed and should be removed: delete ${old}`);
  await pi.quit();

  const next = await box.rpc();
  await next.ask("hello");
  await box.archive.catchesUpWith(await next.file());
  await next.quit();
  assert.deepEqual(next.notices(), []);
});

test("a replaced tool keeps its commands for as long as it is installed", async (t) => {
  const box = await Sandbox.open(t);
  const theirs = { "pi-archive": ["archive"], "pi-session-search": ["search"], "pi-goosedump": ["goose-search", "goose-sessions"] };
  for (const [tool, names] of Object.entries(theirs)) {
    const source = `export default (pi) => ${JSON.stringify(names)}.forEach((name) => pi.registerCommand(name, { description: "theirs", handler() {} }));`;
    box.write(join(box.agent, `extensions/${tool}.ts`), source);
  }
  const pi = await box.rpc();
  const { commands }: { commands: { name: string; description: string }[] } = await pi.send({ type: "get_commands" });
  const searches = commands.filter(({ name }) => /^(archive|search|goose)/.test(name)).map(({ name, description }) => `${name} ${description}`);
  assert.deepEqual(searches.toSorted(), Object.values(theirs).flat().map((name) => `${name} theirs`).toSorted());
  await pi.quit();
});

test("the footer and the status name a damaged session, and the command that mends it", async (t) => {
  const box = await Sandbox.open(t);
  const file = box.oldSession("older");
  await box.hoarder(["import"]);
  const kept = readFileSync(file, "utf8");
  rmSync(file);
  rmSync(join(box.agent, "session-hoarder/objects"), { recursive: true });
  const pi = await box.rpc();
  await pi.footer("!hoard older damaged: /hoarder verify --repair");
  assert.match(await pi.command("/hoarder status"), /^Damaged +session older: object \w+ is missing\nTo repair +Run `\/hoarder verify --repair`/m);

  box.write(file, kept);
  assert.match(await pi.command("/hoarder verify --repair"), /Everything is intact/);
  await pi.footer("◇hoard");
  await pi.quit();
});
