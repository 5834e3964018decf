import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { appendFileSync, existsSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import type { Page } from "playwright-core";

import { Bucket, WITH_MINIO } from "../../pi/tests/harness/index.ts";
import { IN_BROWSER, reply, user, Viewer } from "./harness/index.ts";

async function downloaded(page: Page, revision: number): Promise<Buffer> {
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByLabel(`Download revision ${revision}`).click()]);
  return readFileSync(await download.path());
}

async function places(page: Page): Promise<string[]> {
  await page.locator(".revision").first().waitFor();
  return page.locator(".revision .badge").allTextContents();
}

test("a session that grows is read again, and each revision downloads exactly", IN_BROWSER, async (t) => {
  const viewer = await Viewer.of(t);
  const file = viewer.write("one", [user("Go")]);
  await viewer.hoarder("import");
  const page = await viewer.open("/session?id=one");
  const states = [readFileSync(file)];
  for (let number = 2; number <= 7; number++) {
    appendFileSync(file, `${JSON.stringify({ ...reply(`Reply ${number}`), id: `e${number}`, parentId: `e${number - 1}` })}\n`);
    if (number === 7) appendFileSync(file, Buffer.concat([Buffer.alloc(3_000_000, 0xff), randomBytes(100)]));
    await viewer.hoarder("import");
    states.push(readFileSync(file));
  }
  await page.reload();
  await page.getByText("Reply 7").waitFor();
  assert.deepEqual(await places(page), Array(5).fill("local"));
  await page.getByRole("link", { name: "Show older (2)" }).click();
  assert.deepEqual([await downloaded(page, 1), await downloaded(page, 7)], [states[0], states[6]]);
});

test("looking restores nothing, and what is damaged or purged is not served", IN_BROWSER, async (t) => {
  const viewer = await Viewer.of(t);
  const file = viewer.write("one", [user("Go")]);
  await viewer.hoarder("import");
  rmSync(file);
  const page = await viewer.open("/session?id=one", { permissions: ["clipboard-read", "clipboard-write"] });
  await page.keyboard.press("c");
  await page.getByRole("button", { name: "Copied" }).waitFor();
  assert.match(await page.evaluate("navigator.clipboard.readText()"), /^hoarder resume 'pi:one@\w+'$/);
  assert.equal(existsSync(file), false);

  const objects = join(viewer.box.agent, "session-hoarder/objects/sha256");
  for (const name of readdirSync(objects)) rmSync(join(objects, name), { recursive: true });
  await page.reload();
  assert.deepEqual(await places(page), ["not here"]);
  await page.getByLabel("Download revision 1").click();
  await page.getByText("hoarder verify --repair").waitFor();

  await viewer.hoarder("purge", "one", "--yes");
  assert.equal((await page.goto(viewer.url("/session?id=one")))?.status(), 404);
});

test("a session whose last revision is damaged leads to its earlier ones", IN_BROWSER, async (t) => {
  const viewer = await Viewer.of(t);
  const file = viewer.write("one", [user("Go")]);
  await viewer.hoarder("import");
  const objects = join(viewer.box.agent, "session-hoarder/objects/sha256");
  const [first, intact] = [readFileSync(file), readdirSync(objects)];
  appendFileSync(file, `${JSON.stringify({ ...reply("Done."), id: "e2", parentId: "e1" })}\n`);
  await viewer.hoarder("import");
  rmSync(file);
  const last = join(objects, readdirSync(objects).find((name) => !intact.includes(name)) ?? "");

  const page = await viewer.open();
  for (const damage of [() => writeFileSync(last, "not gzip"), () => rmSync(last)]) {
    damage();
    await page.goto(viewer.url("/session?id=one"));
    assert.match(await page.getByRole("alert").innerText(), /hoarder verify --repair/);
    await page.getByRole("link", { name: "Show its revisions" }).click();
    await page.getByRole("heading", { name: "Revisions of one" }).waitFor();
    assert.deepEqual(await downloaded(page, 1), first);
  }
  assert.deepEqual(await places(page), ["not here", "local"]);
});

test("a session that was imported from elsewhere is not said to be gone", IN_BROWSER, async (t) => {
  const viewer = await Viewer.of(t);
  const file = join(viewer.box.project, "copy.jsonl");
  renameSync(viewer.write("one", [user("Go")]), file);
  await viewer.hoarder("import", file);
  const page = await viewer.open("/session?id=one");
  assert.match(await page.locator(".resume").innerText(), /not in the agent's folders[^]*hoarder resume/);
});

test("a pruned session says how to get it, and a large one is fetched only when asked", { skip: IN_BROWSER.skip || WITH_MINIO.skip }, async (t) => {
  const viewer = await Viewer.of(t);
  const bucket = await Bucket.open(viewer.box);
  viewer.box.configure({ ...bucket.settings(), retrievalConfirmationBytes: 10 });
  await viewer.restart();
  const file = viewer.write("one", [user("Go"), reply("Back from the bucket.")]);
  await viewer.hoarder("import");
  const page = await viewer.open("/session?id=one");
  assert.deepEqual(await places(page), ["local", "not in S3"]);
  await viewer.hoarder("sync");
  await viewer.hoarder("prune", "--yes");
  await page.reload();
  assert.deepEqual(await places(page), ["pruned", "in S3"]);

  rmSync(file);
  viewer.box.configure({ ...bucket.settings(), storageTarget: "local" });
  await viewer.restart();
  await page.goto(viewer.url("/session?id=one"));
  assert.match(await page.getByRole("alert").innerText(), /was pruned[^]*hoarder storage s3/);

  viewer.box.configure({ ...bucket.settings(), retrievalConfirmationBytes: 10 });
  await viewer.restart();
  assert.deepEqual(await bucket.during(() => page.goto(viewer.url("/session?id=one"))), []);
  await page.getByRole("link", { name: "Fetch it from S3" }).click();
  await page.getByText("Back from the bucket.").waitFor();
  assert.deepEqual(await places(page), ["local", "in S3"]);
});
