import assert from "node:assert/strict";
import { readFileSync, rmSync } from "node:fs";
import { test, type TestContext } from "node:test";

import type { Page } from "playwright-core";

import { Bucket } from "../../pi/tests/harness/index.ts";
import { downloaded, imageWidths, message, places, PNG, reply, user, Viewer, WITH_BOTH, withOutput } from "./harness/index.ts";

const OUTPUT = "All of the output\n";
const FETCH = "Fetch it from S3";

/** The open page of a session that is then left only in the bucket. A download above `limit` needs consent. */
async function pruned(t: TestContext, limit = 10): Promise<{ viewer: Viewer; bucket: Bucket; page: Page; bytes: Buffer }> {
  const viewer = await Viewer.of(t);
  const bucket = await Bucket.open(viewer.box);
  viewer.box.configure({ ...bucket.settings(), retrievalConfirmationBytes: limit });
  await viewer.restart();
  const picture = message("user", [{ type: "image", mimeType: "image/png", data: PNG }]);
  const file = viewer.write("one", [...withOutput(viewer, OUTPUT), picture, reply("Back from the bucket.")]);
  const bytes = readFileSync(file);
  await viewer.hoarder("import");
  const page = await viewer.open("/session?id=one");
  assert.deepEqual(await places(page), ["intact", "not in S3"]);
  await viewer.hoarder("sync");
  await viewer.hoarder("prune", "--yes");
  await page.reload();
  assert.deepEqual(await places(page), ["pruned", "in S3"]);
  await imageWidths(page.locator("#entries"));
  await page.locator(".secrets .notice").waitFor();
  rmSync(file);
  return { viewer, bucket, page, bytes };
}

/** Fails unless `act` leads to the question, with no request to the bucket. */
async function assertAsks(bucket: Bucket, page: Page, act: () => Promise<unknown>): Promise<void> {
  const requests = await bucket.during(async () => {
    await act();
    assert.match(await page.locator(".failure").innerText(), /^Continue\?[^]*downloading \d+ B/);
  });
  assert.deepEqual(requests, []);
}

test("a pruned session says how to get it, and a large one is fetched only when asked", WITH_BOTH, async (t) => {
  const { viewer, bucket, page } = await pruned(t);
  viewer.box.configure({ ...bucket.settings(), storageTarget: "local" });
  await viewer.restart();
  await page.goto(viewer.url("/session?id=one"));
  assert.match(await page.getByRole("alert").innerText(), /was pruned[^]*hoarder storage s3/);

  viewer.box.configure({ ...bucket.settings(), retrievalConfirmationBytes: 10 });
  await viewer.restart();
  await assertAsks(bucket, page, () => page.goto(viewer.url("/session?id=one")));
  await page.getByRole("link", { name: FETCH }).click();
  await page.getByText("Back from the bucket.").waitFor();
  assert.deepEqual(await places(page), ["pruned", "in S3"], "its full output is still only in the bucket");
});

test("a small pruned session comes back without a question, and so does its image", WITH_BOTH, async (t) => {
  const { viewer, page } = await pruned(t, 1_000_000);
  await page.reload();
  assert.deepEqual(await imageWidths(page.locator("#entries")), [1]);
  await page.locator(".secrets .notice").waitFor();
  await viewer.hoarder("prune", "--yes");
  await viewer.restart();
  await page.goto(viewer.url("/session?id=one"));
  await page.getByText("Back from the bucket.").waitFor();
});

test("a large revision is downloaded only when asked", WITH_BOTH, async (t) => {
  const { bucket, page, bytes } = await pruned(t);
  await assertAsks(bucket, page, () => page.getByLabel("Download revision 1").click());
  assert.deepEqual(await downloaded(page, FETCH), bytes);
});

test("a large full output is fetched only when asked", WITH_BOTH, async (t) => {
  const { viewer, bucket, page } = await pruned(t);
  await page.locator(".fold summary", { hasText: "make" }).click();
  assert.match(await page.getByRole("alert").innerText(), /downloading \d+ B. To fetch it, open it as plain text/);
  await assertAsks(bucket, page, () => page.getByRole("link", { name: "as plain text" }).click());
  await page.getByRole("link", { name: FETCH }).click();
  await page.getByText(OUTPUT).waitFor();

  await viewer.hoarder("prune", "--yes");
  await page.goto(viewer.url("/session?id=one"));
  await page.getByText("Full outputs").click();
  await assertAsks(bucket, page, () => page.getByLabel("Download the output").click());
  assert.equal(String(await downloaded(page, FETCH)), OUTPUT);
});

test("the image of a large session is fetched only when asked", WITH_BOTH, async (t) => {
  const { viewer, bucket, page } = await pruned(t);
  await assertAsks(bucket, page, () => page.locator("a.picture").click());
  const image = await fetch(viewer.url((await page.getByRole("link", { name: FETCH }).getAttribute("href")) ?? ""));
  assert.equal(Buffer.from(await image.arrayBuffer()).toString("base64"), PNG);
});

test("a large session is fetched for an export only when asked", WITH_BOTH, async (t) => {
  const { viewer, bucket, page } = await pruned(t);
  await assertAsks(bucket, page, () => page.getByRole("link", { name: "Export…" }).click());
  await page.getByRole("link", { name: FETCH }).click();
  await page.getByRole("heading", { name: "Export" }).waitFor();

  await viewer.hoarder("prune", "--yes");
  await assertAsks(bucket, page, () => page.getByRole("link", { name: "Download JSON" }).click());
  assert.equal(JSON.parse(String(await downloaded(page, FETCH))).entries.length, 5);
});

test("a large session is fetched for a handoff only when asked", WITH_BOTH, async (t) => {
  const { bucket, page } = await pruned(t);
  await assertAsks(bucket, page, () => page.getByRole("button", { name: "Hand off…" }).click());
  await page.getByRole("button", { name: FETCH }).click();
  assert.match(await page.locator("#brief").innerText(), /Back from the bucket\./);
});

test("a scan for secrets downloads nothing, and names what is only in the bucket", WITH_BOTH, async (t) => {
  const { viewer, bucket, page } = await pruned(t, 1_000_000);
  assert.match(await page.locator(".secrets").innerText(), /Not all of it could be read: .*only in S3. hoarder pull/);
  assert.deepEqual(await bucket.during(() => page.goto(viewer.url("/secrets?scan=yes"))), []);
  assert.match(await page.locator("main").innerText(), /None recognised in what could be read of 1 session[^]*one\s+some of its data is only in S3/);
});

test("a bucket that is down is named as the cause, and the session opens once it is back", WITH_BOTH, async (t) => {
  const { viewer, bucket, page } = await pruned(t, 1_000_000);
  bucket.server = "dead";
  const assertNamed = async (): Promise<void> => assert.match(await page.locator(".failure").innerText(), /read from s3:[^]*only in the bucket\. Check the network/);
  for (const control of [page.getByLabel("Download revision 1"), page.locator("a.picture"), page.getByText("Export…"), page.getByText("Hand off…")]) {
    await control.click();
    await assertNamed();
    await page.goto(viewer.url("/session?id=one"));
  }
  await viewer.restart();
  await page.goto(viewer.url("/session?id=one"));
  await assertNamed();
  bucket.server = "up";
  await page.reload();
  await page.getByText("Back from the bucket.").waitFor();
});

test("a session that the bucket has lost says so", WITH_BOTH, async (t) => {
  const { viewer, bucket, page } = await pruned(t, 1_000_000);
  await viewer.restart();
  for (const key of await bucket.keys(/\/objects\//)) await bucket.delete(key);
  await page.goto(viewer.url("/session?id=one"));
  assert.match(await page.getByRole("alert").innerText(), /is missing[^]*hoarder verify --repair/);
  await page.getByRole("link", { name: "Show its revisions" }).click();
  assert.deepEqual(await places(page), ["not here", "not in S3"]);
});

test("a session from another machine names it", WITH_BOTH, async (t) => {
  const viewer = await Viewer.of(t, { own: [user("Go")] });
  const bucket = await Bucket.open(viewer.box);
  await viewer.hoarder(...bucket.command, "--yes");
  const desktop = await bucket.machine(t, "<b>desktop</b>");
  desktop.oldSession("far");
  await desktop.archive.json("sync");
  await viewer.hoarder("sync", "--yes");
  const page = await viewer.open("/session?id=far");
  assert.deepEqual(await page.locator(".machine").allInnerTexts(), ["from <b>desktop</b>"]);
  await page.goto(viewer.url("/session?id=own"));
  assert.deepEqual(await page.locator(".machine").allInnerTexts(), []);
});
