import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { PROBE, ROOT, Sandbox } from "./harness/index.ts";

test("archiving follows Pi from session to session, and saves the one that it leaves", async (t) => {
  const box = await Sandbox.open(t);
  const pi = await box.rpc({ extensions: [ROOT, PROBE] });
  const first = await pi.file();
  await pi.ask("one");
  await pi.ask("two");

  /** Gives the file that is open after `move`. */
  const across = async (move: () => Promise<unknown>): Promise<string> => {
    const left = await pi.file();
    await pi.send({ type: "bash", command: "echo unsaved" });
    await move();
    assert.ok(await box.archive.holds(left));
    await pi.ask("go on");
    const file = await pi.file();
    await box.archive.catchesUpWith(file);
    await pi.footer("◇hoard");
    return file;
  };

  await t.test("/reload", async () => assert.equal(await across(() => pi.command("/probe-reload")), first));
  await t.test("new", async () => assert.notEqual(await across(() => pi.send({ type: "new_session" })), first));
  await t.test("resume", async () => {
    assert.equal(await across(() => pi.send({ type: "switch_session", sessionPath: first })), first);
  });
  await t.test("fork", async () => {
    const { messages } = await pi.send({ type: "get_fork_messages" });
    assert.notEqual(await across(() => pi.send({ type: "fork", entryId: messages[1].entryId })), first);
  });
  await pi.quit();
  assert.deepEqual(pi.notices(), []);
  assert.equal((await box.archive.ids()).length, 3);
  await box.archive.assertSound();
});

test("--no-session turns the footer off, says why, and archives nothing", async (t) => {
  const box = await Sandbox.open(t);
  const pi = await box.rpc({ args: ["--no-session"] });
  await pi.ask("secret");
  await pi.footer("○hoard off");
  assert.match(await pi.command("/hoarder status"), /off: this session is not saved to a file/);
  assert.match(await pi.command("/hoarder sync"), /^Nothing to archive/);
  await pi.quit();
  assert.ok(!existsSync(join(box.agent, "session-hoarder/objects")));
});

test("--session-dir has all of that folder's sessions archived", async (t) => {
  const box = await Sandbox.open(t);
  const folder = box.folder("my sessions");
  const old = box.oldSession("old", folder);
  const pi = await box.rpc({ args: ["--session-dir", folder] });
  await pi.ask("hello");
  for (const file of [old, await pi.file()]) await box.archive.catchesUpWith(file);
});

test("--session has that file archived, and not its neighbours", async (t) => {
  const box = await Sandbox.open(t);
  const folder = box.folder("downloads");
  const [named, usual] = [box.oldSession("named", folder), box.oldSession("usual")];
  box.oldSession("neighbour", folder);
  const pi = await box.rpc({ args: ["--session", named] });
  await pi.ask("hello");
  for (const file of [named, usual]) await box.archive.catchesUpWith(file);
  await pi.quit();
  assert.deepEqual(await box.archive.ids(), ["named", "usual"]);
});
