import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { Sandbox, until } from "./harness/index.ts";

const CURRENT = /^◇hoard$/m;
const SPINNING = /^([⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏])hoard$/m;

/** Holds the lock of the only archived session, as a stopped process would. Gives its release. */
async function holdLock(box: Sandbox): Promise<() => void> {
  const locks = join(box.agent, "session-hoarder/locks");
  const name = readdirSync(locks).find((it) => it.startsWith("session-")) ?? "";
  const script = 'open(my $f, ">>", $ARGV[0]) or die; flock($f, 2) or die; $| = 1; print "held"; <STDIN>';
  const holder = spawn("perl", ["-e", script, join(locks, name)], { stdio: ["pipe", "pipe", "inherit"] });
  const release = (): void => void holder.kill();
  box.defer(release);
  await once(holder.stdout, "data");
  return release;
}

test("the footer shows each of its five states", async (t) => {
  const box = await Sandbox.open(t);
  const pi = await box.tui();
  await pi.shows(CURRENT);
  await pi.submit("hello");
  await pi.shows(/Reply to hello/);
  const file = await until("the session's file", () => box.sessionFiles()[0]);
  await box.archive.catchesUpWith(file);

  await t.test("pending, after a ! command", async () => {
    await pi.submit("!echo by-hand");
    await pi.shows(/^↑1 hoard$/m);
  });
  await t.test("a turning spinner, while a checkpoint runs", async () => {
    const release = await holdLock(box);
    await pi.submit("again");
    const [, frame] = await pi.shows(SPINNING);
    await pi.shows(new RegExp(`^(?!${frame})${SPINNING.source.slice(1)}`, "m"));
    release();
  });
  await t.test("current, once it is done", async () => {
    await pi.shows(CURRENT);
    assert.ok(await box.archive.holds(file));
  });
  await t.test("failed, with the reason", async () => {
    box.configure({ enabled: "yes" });
    await pi.submit("once more");
    await pi.shows(/^!hoard$/m);
    await pi.shows(/"enabled"\s+must\s+be\s+true\s+or\s+false/);
  });
  await t.test("off", async () => {
    box.configure({ enabled: false });
    await pi.shows(/^○hoard off$/m);
  });
  await pi.quit();
});

test("a checkpoint that is stuck outlives neither /new nor Pi", async (t) => {
  const box = await Sandbox.open(t);
  const file = box.oldSession("old");
  await box.archive.json("import");
  box.configure({ shutdownTimeoutMs: 200 });
  await holdLock(box);
  const pi = await box.tui({ args: ["--session", file] });
  await pi.shows(/hoard$/m);
  await pi.submit("hello");
  await pi.shows(/Reply to hello/);
  await pi.shows(SPINNING);
  await pi.submit("/new");
  await pi.shows(CURRENT);
  await pi.quit();
  assert.ok(!(await box.archive.holds(file)));
  await box.archive.assertSound();
});

test("commands work from the keyboard", async (t) => {
  const box = await Sandbox.open(t);
  const lost = box.oldSession("lost-one");
  await box.archive.json("import");
  rmSync(lost);
  const pi = await box.tui();
  await pi.shows(CURRENT);

  await t.test("a subcommand is completed", async () => {
    await pi.type("/hoarder st");
    await pi.shows(/status +Show the state of this/);
    await pi.press("Tab");
    await pi.shows(/^\s*\/hoarder status\s*$/m);
    await pi.press("Enter");
    await pi.shows(/Hoarder +up to date/);
  });
  await t.test("a lost session's id is completed", async () => {
    await pi.type("/hoarder restore l");
    await pi.shows(/restore lost-one .*widget/);
    await pi.press("C-u");
  });
  await t.test("a lost session is picked and resumed", async () => {
    await pi.submit("/hoarder restore");
    await pi.shows(/Restore: a lost session \(1\)/);
    await pi.press("Enter");
    await pi.shows(/Resume it now\?/);
    await pi.press("Enter");
    await pi.shows(/Prompt of lost-one/);
  });
  await t.test("the footer and the commands survive /reload", async () => {
    await pi.submit("/reload");
    await pi.shows(/Reloaded/);
    await pi.shows(CURRENT);
    await pi.submit("/hoarder verify");
    await pi.shows(/Everything is intact/);
  });
  await pi.quit();
});
