import assert from "node:assert/strict";
import { appendFileSync } from "node:fs";
import { test } from "node:test";

import { assertInert, downloaded, HOSTILE, IN_BROWSER, reply, user, Viewer } from "./harness/index.ts";

const SECRET = "Tr0ub4dor-made-up";
const CLIPBOARD = { permissions: ["clipboard-read", "clipboard-write"] };

test("an export counts what it masks, and downloads as the command prints it", IN_BROWSER, async (t) => {
  const entries = [user(`DB_PASSWORD=${SECRET}`), reply("By sea"), { ...reply("\u001b[31mBy air\u009b \u202e\r\n\t```"), parentId: "e1" }];
  const viewer = await Viewer.of(t, { one: entries });
  const page = await viewer.open("/session?id=one");
  await page.getByRole("link", { name: "Export…" }).click();
  const assertSame = async (...flags: string[]): Promise<void> => {
    for (const format of ["markdown", "json"]) {
      const saved = String(await downloaded(page, `Download ${format}`));
      assert.equal(saved, (await viewer.box.hoarder(["export", "one", "--format", format, ...flags])).stdout);
      assert.deepEqual([saved.includes(SECRET), saved.includes("\u001b"), saved.includes("By sea")], [false, false, flags.length > 0]);
    }
  };
  assert.match(await page.locator(".outcome").innerText(), /^1 secret masked\.\s+It has 2 entries/);
  await assertSame();
  await page.getByRole("link", { name: "Include the other branches" }).click();
  await page.getByText("3 entries, from all branches").waitFor();
  await assertSame("--all");
  assert.equal((await fetch(viewer.url("/session/export/file?id=one&format=pdf"))).status, 404);
});

test("an export says what it leaves out after a rewrite", IN_BROWSER, async (t) => {
  const viewer = await Viewer.of(t, { one: [user("Go"), reply("Better unsaid.")] });
  viewer.write("one", [user("Go")]);
  await viewer.hoarder("import");
  const page = await viewer.open("/session/export?id=one&all=yes");
  assert.match(await page.locator(".outcome").innerText(), /^No secret was recognised[^]*leaves out \d+ entr\w+ that a rewrite removed/);
  assert.doesNotMatch(String(await downloaded(page, "Download Markdown")), /Better unsaid/);
});

test("a handoff has the latest turn, and its brief and command can be copied", IN_BROWSER, async (t) => {
  const viewer = await Viewer.of(t);
  const file = viewer.write("one", [user(`Log in with DB_PASSWORD=${SECRET} ${HOSTILE}`)]);
  await viewer.hoarder("import");
  appendFileSync(file, `${JSON.stringify({ ...reply("Not archived yet."), id: "e2", parentId: "e1" })}\n`);
  assert.equal((await fetch(viewer.url("/session/handoff?id=one"))).status, 405);
  assert.equal(await viewer.box.archive.holds(file), false);

  const page = await viewer.open("/session?id=one", CLIPBOARD);
  await page.getByRole("button", { name: "Hand off…" }).click();
  const copied = async (part: string): Promise<string> => {
    const card = page.locator(".card", { has: page.getByRole("heading", { name: part }) });
    await card.getByRole("button", { name: "Copy" }).click();
    await card.getByRole("button", { name: "Copied" }).waitFor();
    return page.evaluate("navigator.clipboard.readText()");
  };
  const brief = await copied("Brief");
  assert.deepEqual([brief.includes("Not archived yet."), brief.includes(SECRET)], [true, false]);
  assert.equal(brief.trim(), (await viewer.hoarder("handoff", "one")).trim());
  await page.getByLabel("Agent").selectOption({ label: "Codex (not installed)" });
  const [, session = ""] = /^hoarder handoff '(.+)' --to codex$/.exec(await copied("Command")) ?? [];
  assert.equal((await viewer.box.archive.json("handoff", session, "--to", "codex")).command[0], "codex");
  await page.setViewportSize({ width: 380, height: 800 });
  await assertInert(page);
});

test("a handoff that is refused says why, and leads back", IN_BROWSER, async (t) => {
  const viewer = await Viewer.of(t, { one: [{ type: "session_info", name: "Only a name" }] });
  const page = await viewer.open("/session?id=one");
  await page.getByRole("button", { name: "Hand off…" }).click();
  assert.match(await page.getByRole("alert").innerText(), /no messages to hand over/);
  await page.getByRole("link", { name: "Back to the session" }).click();
  await page.getByRole("heading", { name: "Only a name" }).waitFor();
});
