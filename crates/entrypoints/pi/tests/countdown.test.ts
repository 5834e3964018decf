import assert from "node:assert/strict";
import { chmodSync, existsSync, lstatSync, mkdirSync, readFileSync, rmdirSync, statSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { history, PROBE, ROOT, said, Sandbox } from "./harness/index.ts";

const LONG = "something that is long enough to be all that the compaction keeps of this session, or more";
const [GLOBAL_TURNS, PROJECT_TURNS] = [/^global +Turns/, /^project +Turns/];

function json(file: string): any {
  return JSON.parse(readFileSync(file, "utf8").trim());
}

test("the countdown outlasts a restart, compacts at its end and starts again", async (t) => {
  const box = await Sandbox.open(t);
  box.configurePi({ goosedump: { turnsBeforeCompact: 3 } });
  const first = await box.rpc();
  assert.equal(first.countdown(), "● GD: 03");
  await first.ask(box.model.script("Build the walrus importer", { bash: "true" }, { bash: "true" }));
  assert.equal(first.countdown(), "● GD: 02");
  await first.ask("second");
  await first.quit();

  const pi = await box.rpc({ args: ["--continue"] });
  assert.equal(pi.countdown(), "● GD: 01");
  await pi.ask(LONG);
  assert.ok(pi.events.some(({ statusText }) => statusText === "● GD: 00"));
  assert.equal(pi.countdown(), "● GD: 03");
  await pi.ask("next");
  const [summary, ...kept] = box.model.context();
  assert.match(summary ?? "", /walrus importer/);
  assert.ok(!kept.includes("second") && kept.includes(`Reply to ${LONG}`), kept.join("\n"));
  assert.deepEqual([(await pi.compactions()).length, box.model.summaries, pi.countdown()], [1, 0, "● GD: 02"]);

  await pi.ask(LONG);
  await pi.send({ type: "compact" });
  assert.equal(pi.countdown(), "● GD: 03");
  await pi.quit();
});

test("in a short session it waits quietly at 00, and it follows a move in the tree", async (t) => {
  const box = await Sandbox.open(t);
  box.configurePi({ goosedump: { turnsBeforeCompact: 2 }, compaction: {} });
  const pi = await box.rpc({ extensions: [ROOT, PROBE] });
  for (const prompt of ["one", "two", "three"]) await pi.ask(prompt);
  assert.deepEqual([pi.countdown(), pi.notices(), await pi.compactions()], ["● GD: 00", [], []]);
  await pi.command("/probe-branch");
  assert.equal(pi.countdown(), "● GD: 01");
  await pi.quit();
});

test("the dot turns yellow at a quarter and red at an eighth", async (t) => {
  const box = await Sandbox.open(t);
  box.configurePi({ goosedump: { turnsBeforeCompact: 16 }, compaction: {} });
  const file = history(box, "long", Array.from({ length: 11 }, () => [said("user", "Go"), said("assistant", "Gone")]).flat());
  const pi = await box.tui({ args: ["--session", file] });
  const colours: (string | undefined)[] = [];
  for (const left of [5, 4, 3, 2]) {
    await pi.shows(new RegExp(`● GD: 0${left}`));
    colours.push(/\[([\d;]+)m●/.exec(await pi.painted())?.[1]);
    await pi.submit(`turn ${left}`);
    await pi.shows(new RegExp(`Reply to turn ${left}`));
  }
  assert.deepEqual([new Set(colours).size, colours[1]], [3, colours[2]]);
  await pi.quit();
});

test("/goose-settings edits both scopes, and keeps the rest of each file", async (t) => {
  const box = await Sandbox.open(t);
  const [global, project] = [join(box.agent, "settings.json"), join(box.project, ".pi/settings.json")];
  const before = { ...json(global), stranger: { kept: [1] } };
  box.write(global, `\uFEFF${JSON.stringify(before, null, "\t")}`);
  chmodSync(global, 0o640);
  const pi = await box.rpc();

  await t.test("cancelling, or clearing what is not set, makes no file and no mark", async () => {
    await pi.command("/goose-settings", GLOBAL_TURNS, null, PROJECT_TURNS, "", null);
    assert.deepEqual([existsSync(project), pi.countdown()], [false, undefined]);
  });
  await t.test("a bad number is asked for again", async () => {
    await pi.command("/goose-settings", GLOBAL_TURNS, "256", "-1", "ten", "10", /Done/);
    assert.deepEqual(json(global), { ...before, goosedump: { turnsBeforeCompact: 10 } });
    assert.ok(readFileSync(global, "utf8").startsWith('\uFEFF{\n\t"'));
    assert.deepEqual([statSync(global).mode & 0o777, pi.countdown()], [0o640, "● GD: 0A"]);
  });
  await t.test("the project's value wins until it is cleared", async () => {
    assert.match(await pi.command("/goose-settings", PROJECT_TURNS, "255", null), /whether you trust this project/);
    assert.equal(pi.countdown(), "● GD: FF");
    await pi.command("/goose-settings", /^project +Turns.*: 255$/, "0", null);
    assert.equal(pi.countdown(), "● GD: --");
    await pi.command("/goose-settings", PROJECT_TURNS, "", null);
    assert.deepEqual([json(project), pi.countdown()], [{}, "● GD: 0A"]);
  });
  await t.test("replacing Pi's compaction counts at once, and outlasts Pi's own save", async () => {
    await pi.command("/goose-settings", /^global +Replace/, /^on/, null);
    await pi.send({ type: "set_auto_retry", enabled: true });
    await pi.wait("Pi to save", () => json(global).retry.enabled);
    assert.deepEqual(json(global).goosedump, { turnsBeforeCompact: 10, replacePiCompaction: true });
    await pi.ask("Build the walrus importer");
    await pi.ask(LONG);
    assert.match((await pi.send({ type: "compact" })).summary, /walrus importer/);
  });
  await t.test("Pi's lock is heeded, unless it is stale", async () => {
    mkdirSync(`${project}.lock`);
    const future = new Date(Date.now() + 3_600_000);
    utimesSync(`${project}.lock`, future, future);
    assert.match(await pi.command("/goose-settings", PROJECT_TURNS, "7"), /is locked by another Pi/);
    utimesSync(`${project}.lock`, 0, 0);
    await pi.command("/goose-settings", PROJECT_TURNS, "7", null);
    assert.throws(() => rmdirSync(`${project}.lock`), /ENOENT/);
    assert.equal(pi.countdown(), "● GD: 07");
  });
  await t.test("a broken file is left as it is", async () => {
    box.write(project, "{ broken");
    assert.match(await pi.command("/goose-settings", PROJECT_TURNS, "8"), /settings\.json is not a JSON object$/);
    assert.equal(readFileSync(project, "utf8"), "{ broken");
  });
  await pi.quit();
});

test("a linked settings file stays a link, and its unknown keys stay", async (t) => {
  const box = await Sandbox.open(t);
  const [real, link] = [box.write(join(box.home, "dotfiles/pi.json"), { goosedump: { later: 1 } }), join(box.folder("widget/.pi"), "settings.json")];
  symlinkSync(real, link);
  const pi = await box.rpc({ args: ["--approve"] });
  await pi.command("/goose-settings", PROJECT_TURNS, "5", null);
  assert.deepEqual([lstatSync(link).isSymbolicLink(), json(real)], [true, { goosedump: { later: 1, turnsBeforeCompact: 5 } }]);
  await pi.quit();
});

test("an untrusted project has no say, and a bad value is ignored with a warning", async (t) => {
  const box = await Sandbox.open(t);
  box.configurePi({ goosedump: { turnsBeforeCompact: 256, replacePiCompaction: "yes" } });
  box.write(join(box.project, ".pi/settings.json"), { goosedump: { turnsBeforeCompact: 1 } });
  const pi = await box.rpc();
  await pi.command("/goose-settings", ({ title, options }) => {
    assert.match(title, /does not trust this project/);
    assert.doesNotMatch(options?.join("\n") ?? "", /^project/m);
    return null;
  });
  assert.deepEqual([pi.countdown(), pi.notices().map(({ level }) => level)], ["● GD: --", ["warning", "warning"]]);
  await pi.quit();

  const { stdout } = await box.print(["/goose-settings"], { args: ["--approve"] });
  assert.match(stdout, /^global +Turns before compacting: not set[^]*^project +Turns before compacting: 1\n[^]*^Change them under "goosedump"/m);
});
