import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { test } from "node:test";

import type { Page } from "playwright-core";

import { Bucket } from "../../pi/tests/harness/index.ts";
import { assertInert, user, Viewer, WITH_BOTH } from "./harness/index.ts";

/** Health's findings of one level, as they are now. */
async function findings(page: Page, level: string): Promise<string[]> {
  await page.reload();
  await page.locator(".health .badge").waitFor();
  return (await page.locator(`.health li.${level}`).allInnerTexts()).map((text) => text.replaceAll(/\s+/g, " "));
}

test("health follows uploads that wait, fail and succeed, and asks nothing of the bucket", WITH_BOTH, async (t) => {
  const viewer = await Viewer.of(t);
  const bucket = await Bucket.open(viewer.box);
  await viewer.hoarder(...bucket.command, "--yes");
  viewer.write("one", [user("Go")]);
  await viewer.hoarder("import");
  const page = await viewer.open("/overview");
  const verdict = () => page.locator(".health .badge").innerText();
  assert.match((await findings(page, "warn")).join(), /^1 revision of 1 session .* waiting for S3 hoarder sync uploads to /);
  assert.equal(await verdict(), "Behind");

  bucket.server = "dead";
  assert.notEqual((await viewer.box.report("sync"))[0], 0);
  const requests = await bucket.during(async () => {
    assert.match((await findings(page, "bad")).join(), /^Uploads are failing .*hoarder sync.*1 attempt since/);
  });
  assert.deepEqual([requests, await verdict()], [[], "Needs attention"]);
  assert.doesNotMatch((await findings(page, "good")).join(), /S3 has/);

  bucket.server = "up";
  await viewer.hoarder("sync");
  assert.match((await findings(page, "good")).join(), /S3 has all of this machine's sessions/);
  assert.equal(await verdict(), "Up to date");

  await viewer.hoarder("prune", "--yes");
  assert.deepEqual([await findings(page, "bad"), await verdict()], [[], "Up to date"]);
  for (const key of await bucket.keys(/\/objects\//)) await bucket.delete(key);
  await viewer.box.report("verify", "--remote");
  assert.match((await findings(page, "bad")).join(), /^1 fault in the archive/);
  assert.doesNotMatch((await findings(page, "good")).join(), /S3 has/);
});

test("health names an unsaved key, a purge on another machine and a waiting download, until each is settled", WITH_BOTH, async (t) => {
  const viewer = await Viewer.of(t);
  const bucket = await Bucket.open(viewer.box);
  viewer.box.configure({ retrievalConfirmationBytes: 10 });
  await viewer.hoarder(...bucket.command, "--encrypt", "--yes");
  const desktop = await bucket.machine(t, "<img data-evil src=x>", {}, "--key-file", viewer.box.keyFile);
  desktop.oldSession("leak");
  await desktop.archive.json("sync");
  await viewer.hoarder("sync", "--yes");
  await desktop.archive.json("purge", "leak", "--remote", "--yes");
  desktop.oldSession("large");
  await desktop.archive.json("sync");
  await viewer.hoarder("sync");

  const page = await viewer.open("/overview");
  const [purged = "", waiting = "", unsaved = "", ...others] = await findings(page, "warn");
  assert.match(purged, /^A session was purged on another machine .*leak was purged on <img data-evil src=x>.*hoarder purge leak erases/);
  assert.match(waiting, /^\d+ B from other machines is waiting hoarder pull downloads it/);
  assert.match(unsaved, /^The recovery key may exist only on this machine .*session-hoarder\.key.*hoarder storage confirm-key/);
  assert.deepEqual(others, []);
  await assertInert(page);

  for (const step of [["purge", "leak", "--yes"], ["pull"], ["storage", "confirm-key"]]) await viewer.hoarder(...step);
  assert.deepEqual([await findings(page, "warn"), await page.locator(".health .badge").innerText()], [[], "Up to date"]);

  rmSync(viewer.box.keyFile);
  assert.match((await findings(page, "bad")).join(), /^The recovery key cannot be read .*is not at .*--key-file FILE/);
});
