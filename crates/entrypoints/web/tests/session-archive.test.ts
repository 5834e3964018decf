import assert from "node:assert/strict";
import { createHash, randomBytes } from "node:crypto";
import { appendFileSync, existsSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { downloaded, IN_BROWSER, places, reply, user, Viewer, withOutput } from "./harness/index.ts";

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
  assert.deepEqual(await places(page), Array(5).fill("intact"));
  await page.getByRole("link", { name: "Show older (2)" }).click();
  assert.deepEqual([await downloaded(page, "Download revision 1"), await downloaded(page, "Download revision 7")], [states[0], states[6]]);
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
  for (const [badge, damage] of [["damaged", () => writeFileSync(last, "not gzip")], ["not here", () => rmSync(last)]] as const) {
    damage();
    await page.goto(viewer.url("/session?id=one"));
    assert.match(await page.getByRole("alert").innerText(), /hoarder verify --repair/);
    await page.getByRole("link", { name: "Show its revisions" }).click();
    await page.getByRole("heading", { name: "Revisions of one" }).waitFor();
    assert.deepEqual(await downloaded(page, "Download revision 1"), first);
    assert.deepEqual(await places(page), [badge, "intact"]);
    assert.deepEqual(await page.locator(".badge.good").allTextContents(), ["intact"]);
  }
});

test("damage that nothing has met yet is found in a revision's output, and then reaches Health", IN_BROWSER, async (t) => {
  const viewer = await Viewer.of(t);
  const output = "All of the output\n";
  viewer.write("one", withOutput(viewer, output));
  await viewer.hoarder("import");
  const objects = join(viewer.box.agent, "session-hoarder/objects/sha256");
  const digest = createHash("sha256").update(output).digest("hex");
  writeFileSync(join(objects, readdirSync(objects).find((name) => name.startsWith(digest)) ?? ""), "not gzip");

  const page = await viewer.open("/session/revisions?id=one");
  assert.deepEqual(await places(page), ["output damaged"]);
  assert.match(await page.locator(".notice").innerText(), /^Damaged: .*hoarder verify --repair/);
  await page.goto(viewer.url("/overview"));
  await page.getByText("1 fault in the archive").waitFor();
  await page.goto(viewer.url("/session?id=one"));
  assert.match(await page.locator(".secrets .notice").innerText(), /^Not all of it could be read: .*None recognised in the rest/);
});

test("a full output is read without terminal codes, and downloads with them", IN_BROWSER, async (t) => {
  const viewer = await Viewer.of(t);
  const [red, plain] = ["\u001b[1;31mé fails\u001b[0m ", "é fails "];
  const output = `${`${red}\r\n`.repeat(20_000)}${red.repeat(150_000)}`;
  viewer.write("one", withOutput(viewer, output));
  await viewer.hoarder("import");
  const page = await viewer.open("/session?id=one");
  const text = await (await fetch(viewer.url("/session/output?id=one&entry=e3&at=2"))).text();
  assert.ok(text === `${`${plain}\n`.repeat(20_000)}${plain.repeat(150_000)}`);
  await page.getByText("Full outputs").click();
  assert.ok(String(await downloaded(page, "Download the output of entry e3")) === output);
});

test("a session that was imported from elsewhere is not said to be gone", IN_BROWSER, async (t) => {
  const viewer = await Viewer.of(t);
  const file = join(viewer.box.project, "copy.jsonl");
  renameSync(viewer.write("one", [user("Go")]), file);
  await viewer.hoarder("import", file);
  const page = await viewer.open("/session?id=one");
  assert.match(await page.locator(".resume").innerText(), /not in the agent's folders[^]*hoarder resume/);
});
