import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync, statSync, truncateSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { crc32 } from "node:zlib";

import type { Page } from "playwright-core";

import { assertInert, BUCKET, IN_BROWSER, until, Viewer } from "./harness/index.ts";

function conversation(title: string): object {
  const message = { author: { role: "user" }, content: { content_type: "text", parts: [`Tell me about ${title}`] } };
  return { title, id: `id-${title}`, create_time: 1_772_355_600, current_node: "n", mapping: { n: { id: "n", parent: null, message } } };
}

/** A made-up `conversations.json` of ChatGPT, with a prompt for each title. */
const conversations = (...titles: string[]) => JSON.stringify(titles.map(conversation));

/** Little-endian numbers of four bytes each. */
const words = (...numbers: number[]) => Buffer.from(new Uint32Array(numbers).buffer);

/** A ZIP with one file, which is not compressed. */
function zip(path: string, text: string): Buffer {
  const [name, data] = [Buffer.from(path), Buffer.from(text)];
  const about = Buffer.concat([Buffer.from([20, 0]), words(0, 0x21_0000, crc32(data), data.length, data.length, name.length)]);
  const member = Buffer.concat([words(0x0403_4b50), about, name, data]);
  const listing = Buffer.concat([words(0x0201_4b50), Buffer.from([20, 0]), about, Buffer.alloc(14), name]);
  return Buffer.concat([member, listing, words(0x0605_4b50, 0, 0x1_0001, listing.length, member.length), Buffer.alloc(2)]);
}

async function pick(page: Page, name: string, content: Buffer | string): Promise<string> {
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), page.getByRole("button", { name: "Import export…" }).click()]);
  await chooser.setFiles({ name, mimeType: "application/octet-stream", buffer: Buffer.from(content) });
  const report = await page.locator(".report", { hasText: name }).innerText();
  return report.replaceAll(/\s+/g, " ");
}

/** The folders in which the viewer keeps its copies. */
function copies({ box }: Viewer): string[] {
  const temp = box.place().env.TMPDIR ?? "";
  return readdirSync(temp).filter((name) => name.startsWith("hoarder-export-")).map((name) => join(temp, name));
}

/** Starts to send a file of `bytes` bytes. */
function send(viewer: Viewer, name: string, bytes: number) {
  const sending = request(viewer.url(`/imports/export?name=${encodeURIComponent(name)}`), { method: "POST", headers: { "content-length": bytes } });
  sending.on("error", () => {}).write("[");
  return sending;
}

async function statusOf(sending: ReturnType<typeof send>): Promise<number> {
  const [response] = await once(sending, "response");
  sending.destroy();
  return response.statusCode;
}

test("an export is imported under its own name, stays local, and leaves no copy", IN_BROWSER, async (t) => {
  const viewer = await Viewer.of(t);
  viewer.box.configure(BUCKET);
  const page = await viewer.open("/imports");
  const report = await pick(page, "my chats.zip", zip("conversations.json", conversations("walruses", "ibises")));
  assert.match(report, /^Archived 2 sessions \(.*\) from my chats\.zip .* ChatGPT stay local; hoarder storage allow chatgpt/);
  assert.deepEqual(copies(viewer), []);

  assert.match(await pick(page, "later.json", conversations("walruses", "ibises", "newts")), /^Archived 1 session .* Unchanged 2/);
  const row = page.locator("li.source", { hasText: "ChatGPT" });
  assert.equal(await row.locator("input, button").count(), 0);
  await row.getByRole("link", { name: "3 sessions" }).click();
  assert.deepEqual((await page.locator("#list .title").allInnerTexts()).toSorted(), ["ibises", "newts", "walruses"]);
  await page.goto(viewer.url("/session?id=id-newts"));
  assert.match((await page.locator(".resume").textContent()) ?? "", /^Restore.*writes it to a file:hoarder restore /);
});

test("a file that is damaged, has no conversation or is too large says so", IN_BROWSER, async (t) => {
  const viewer = await Viewer.of(t);
  const page = await viewer.open("/imports", { viewport: { width: 380, height: 700 } });
  const whole = zip("conversations.json", conversations("walruses"));
  assert.match(await pick(page, "cut.zip", whole.subarray(0, 100)), /^Nothing was archived .*cannot read cut\.zip: it is damaged or incomplete/);
  assert.match(await pick(page, "photos.zip", zip("user.json", "{}")), /^No conversations found .* photos\.zip has no conversation/);
  assert.match(await pick(page, "empty.json", ""), /^No conversations found/);
  assert.match(await pick(page, "<img data-evil>.html", "<p>A page"), /^No conversations found/);
  await assertInert(page);
  assert.deepEqual(copies(viewer), []);

  const huge = join(viewer.box.home, "huge.zip");
  viewer.box.write(huge, "");
  truncateSync(huge, 10_000_000_001);
  await page.locator("#export").setInputFiles(huge);
  await page.getByRole("alert").getByText("larger than the limit of 10 GB").waitFor();
  assert.equal(await statusOf(send(viewer, "huge.zip", 10_000_000_001)), 413);
  for (const name of ["../a.zip", "/a.zip", "..", ""]) assert.equal(await statusOf(send(viewer, name, 1)), 400, name);
});

test("a copy is private, shows its progress, and is deleted if the browser or the viewer stops", IN_BROWSER, async (t) => {
  const viewer = await Viewer.of(t);
  const sending = send(viewer, "slow.json", 1000);
  assert.equal(statSync(await until("the copy", () => copies(viewer)[0])).mode & 0o777, 0o700);
  const page = await viewer.open("/imports");
  await page.getByText("Copying 1 B of 1.0 kB").waitFor();
  assert.equal(await page.getByRole("button", { name: "Import export…" }).isDisabled(), true);
  assert.equal(await statusOf(send(viewer, "second.json", 1)), 409);
  sending.destroy();
  await page.getByText("Only a part of slow.json arrived").waitFor();
  assert.deepEqual(copies(viewer), []);

  await page.close();
  send(viewer, "again.json", 1000);
  await until("the copy", () => copies(viewer)[0]);
  await viewer.stop();
  assert.deepEqual(copies(viewer), []);
});
