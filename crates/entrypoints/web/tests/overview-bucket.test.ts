import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { test } from "node:test";

import { Bucket, WITH_MINIO } from "../../pi/tests/harness/index.ts";
import { assertInert, IN_BROWSER, Viewer } from "./harness/index.ts";

const WITH_BOTH = { skip: IN_BROWSER.skip || WITH_MINIO.skip };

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
  const findings = async (level: string): Promise<string[]> => {
    await page.reload();
    await page.locator(".health .badge").waitFor();
    return (await page.locator(`.health li.${level}`).allInnerTexts()).map((text) => text.replaceAll(/\s+/g, " "));
  };
  const [purged = "", waiting = "", unsaved = "", ...others] = await findings("warn");
  assert.match(purged, /^A session was purged on another machine .*leak was purged on <img data-evil src=x>.*hoarder purge leak erases/);
  assert.match(waiting, /^\d+ B from other machines is waiting hoarder pull downloads it/);
  assert.match(unsaved, /^The recovery key may exist only on this machine .*session-hoarder\.key.*hoarder storage confirm-key/);
  assert.deepEqual(others, []);
  await assertInert(page);

  for (const step of [["purge", "leak", "--yes"], ["pull"], ["storage", "confirm-key"]]) await viewer.hoarder(...step);
  assert.deepEqual([await findings("warn"), await page.locator(".health .badge").innerText()], [[], "Up to date"]);

  rmSync(viewer.box.keyFile);
  assert.match((await findings("bad")).join(), /^The recovery key cannot be read .*is not at .*--key-file FILE/);
});
