import assert from "node:assert/strict";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { call, GIF, imageWidths, IN_BROWSER, message, PNG, read, reply, result, turns, unfold, until, user, Viewer } from "./harness/index.ts";

test("Markdown is laid out, and code is coloured for light and for dark", IN_BROWSER, async (t) => {
  const page = await read(t, [user("Go"), reply("## Plan\n\n- **one**\n\n| a | b |\n|---|--:|\n| 1 | 2 |\n\n```rust\nfn main() {}\n```")]);
  await page.getByRole("heading", { name: "Plan" }).waitFor();
  assert.equal(await page.locator("li strong").textContent(), "one");
  assert.deepEqual(await page.locator("td.right").allTextContents(), ["b", "2"]);
  assert.equal(await page.locator(".code-keyword").textContent(), "fn");
  const colour = () => page.evaluate("getComputedStyle(document.querySelector('.code-keyword')).color");
  const light = await colour();
  await page.emulateMedia({ colorScheme: "dark" });
  assert.notEqual(await colour(), light);
});

test("reasoning and calls open by keyboard, each call with its own result", IN_BROWSER, async (t) => {
  const page = await read(t, [
    user("Go"),
    reply([{ type: "thinking", thinking: "Hm.\n\nSo *that* is why." }, call("a", "bash", { command: "make" }), call("b", "bash", { command: "ls" })]),
    result("b", "notes.txt"),
    result("a", "\u001b[31mno rule\u001b[0m", { isError: true }),
  ]);
  assert.doesNotMatch(await page.content(), /no rule/);
  for (const key of ["j", "j", "j", "Enter", "j", "Enter"]) await page.keyboard.press(key);
  assert.equal(await page.locator(".thinking em").textContent(), "that");
  assert.equal(await page.locator(".tool", { hasText: "failed" }).locator(".output").textContent(), "no rule");
  await page.keyboard.press("e");
  await page.getByText("notes.txt").waitFor();
});

test("edits are diffs, and beside them are files, commits, models, cost and problems", IN_BROWSER, async (t) => {
  const viewer = await Viewer.of(t);
  const file = viewer.write("one", [
    user("Go"),
    reply([call("a", "edit", { path: "new.ts", edits: [{ oldText: "same\nlet a = 1;", newText: "same\nlet a = 2;\nmore" }] })]),
    result("a", "Done"),
    { type: "model_change", provider: "acme", modelId: "small" },
    reply([call("b", "edit", { path: "old.ts", oldText: "x", newText: "y" }), call("c", "bash", { command: "git commit" })], { model: "small", cost: 1 }),
    result("b", "Done"),
    result("c", "[main 1a2b3c4] Count to two\n 2 files changed"),
    { type: "compaction", summary: "It was **counted**.", tokensBefore: 52_000, firstKeptEntryId: "e5" },
  ]);
  appendFileSync(file, "not JSON\n");
  await viewer.hoarder("import");
  const page = await viewer.open("/session?id=one");
  const edit = await unfold(page, "new.ts");
  assert.equal(await edit.locator(".counts").textContent(), "+2 −1");
  assert.deepEqual(await edit.locator("del, ins").allTextContents(), ["let a = 1;", "let a = 2;", "more"]);
  assert.deepEqual(await (await unfold(page, "old.ts")).locator("del, ins").allTextContents(), ["x", "y"]);
  assert.equal(await (await unfold(page, "52.0k tokens")).locator("strong").textContent(), "counted");
  await page.getByText("Model changed to acme/small").waitFor();

  const about = await page.locator("#about").innerText();
  for (const fact of [/pi --session \S+one\.jsonl/, /Input\s+2\.0k/, /Estimated cost\s+\$1\.25/, /small\s+1\.2k · \$1\.00/, /new\.ts\s+old\.ts/, /Line 10: /]) {
    assert.match(about, fact);
  }
  await page.getByRole("link", { name: "1a2b3c4 Count to two" }).click();
  await page.locator(".target .output", { hasText: "2 files changed" }).waitFor();
});

test("images are shown, and so is the full output of a command", IN_BROWSER, async (t) => {
  const viewer = await Viewer.of(t);
  const output = `first of all\n${"line\n".repeat(20_000)}the tail\n`;
  const fullOutputPath = viewer.box.write(join(viewer.box.folder("temp"), "pi-bash-0123456789abcdef.log"), output);
  viewer.write("one", [
    message("user", [{ type: "image", mimeType: "image/png", data: PNG }, { type: "image", mimeType: "image/gif", data: GIF }]),
    reply([call("a", "bash", { command: "yes" })]),
    result("a", "the tail", { toolName: "bash", details: { fullOutputPath } }),
  ]);
  await viewer.hoarder("import");
  const page = await viewer.open("/session?id=one");
  assert.deepEqual(await imageWidths(page.locator(".prompt")), [1, 2]);
  const fold = await unfold(page, "yes");
  await fold.locator(".output", { hasText: "first of all" }).waitFor();
  const link = await fold.getByRole("link", { name: "as plain text" }).getAttribute("href");
  assert.equal(await (await fetch(viewer.url(link ?? ""))).text(), output);
});

test("a switch leads to the other branch and back", IN_BROWSER, async (t) => {
  const page = await read(t, [user("Go"), reply("How?"), user("By sea"), reply("Sailing."), { ...user("By air"), parentId: "e2" }, reply("Flying.")]);
  const said = () => page.locator(".reply .prose").allInnerTexts();
  assert.deepEqual(await said(), ["How?", "Flying."]);
  await page.locator(".fork").getByRole("link", { name: "By sea" }).click();
  await page.getByText("Sailing.").waitFor();
  assert.deepEqual(await said(), ["How?", "Sailing."]);
  await page.getByRole("link", { name: "Show that one" }).click();
  await page.getByText("Flying.").waitFor();
});

test("a search hit opens at its entry, expanded and marked, far into a session", IN_BROWSER, async (t) => {
  const entries = [...turns(300), reply([call("a", "bash", { command: "make" })]), result("a", `${"fine\n".repeat(200)}a walrus broke it`), ...turns(100)];
  const page = await (await Viewer.of(t, { one: entries })).open("/?q=walrus");
  await page.locator("#list a.row").click();
  await page.locator(".target .output", { hasText: "walrus" }).waitFor();
  await page.locator(".target summary:focus").waitFor();
  await until("earlier entries", async () => (await page.locator("[data-entry=e250]").count()) > 0);
  await page.locator(".target .inside:not([data-load])").waitFor();
  const [word, y] = await page.evaluate<[string, number]>("[...CSS.highlights.get('found')].flatMap((it) => [`${it}`, it.getBoundingClientRect().y])");
  assert.deepEqual([word, y > 48 && y < 720], ["walrus", true]);
});

test("what a rewrite dropped or replaced can still be read", IN_BROWSER, async (t) => {
  const viewer = await Viewer.of(t, { one: [user("Go"), reply("First try."), user("Dropped later"), reply("Gone too.")] });
  viewer.write("one", [user("Go"), reply("Second try.")]);
  await viewer.hoarder("import");
  const page = await viewer.open("/session?id=one&entry=e3");
  assert.match(await page.locator(".target.lost").innerText(), /lost[^]*Dropped later/);
  await page.getByText("Gone too.").waitFor();
  assert.equal(await (await unfold(page, "First try.")).locator(".prose").innerText(), "First try.");

  await page.getByRole("link", { name: "Show that one" }).click();
  await page.locator(".fork", { hasText: "The agent resumes here" }).getByText("Dropped later").waitFor();
});

test("a long session comes in windows, each entry once, downwards and upwards", IN_BROWSER, async (t) => {
  const page = await read(t, turns(250));
  const shown = () => page.locator(".entry .prose").allInnerTexts();
  const scrollAll = async (top: number) => {
    await until("every window", async () => {
      await page.evaluate(`scrollTo(0, ${top})`);
      return (await page.locator(".more").count()) === 0;
    });
    assert.deepEqual(await shown(), Array.from({ length: 250 }, (_, index) => `Line ${index + 1}.`));
  };
  assert.ok((await shown()).length < 250);
  await scrollAll(1e6);
  await page.keyboard.press("G");
  await until("the last window", async () => (await shown()).length < 250);
  await scrollAll(0);
});

test("without scripts, links lead to later entries and into calls", IN_BROWSER, async (t) => {
  const page = await read(t, [...turns(70), reply([call("a", "bash", { command: "make" })]), result("a", "built")], "", { javaScriptEnabled: false });
  await page.getByRole("link", { name: "Show later entries" }).click();
  await page.locator(".fold summary").click();
  await page.locator(".fold").getByRole("link", { name: "Show" }).click();
  assert.equal(await page.locator(".output").textContent(), "built");
});

test("an empty session, an unknown entry or session, and a viewer that has stopped are explained", IN_BROWSER, async (t) => {
  const viewer = await Viewer.of(t, { empty: [], one: [reply([call("a", "bash", { command: "make" })])] });
  const page = await viewer.open("/session?id=empty");
  await page.getByText("This session has no messages").waitFor();
  assert.equal((await page.goto(viewer.url("/session?id=nobody")))?.status(), 404);
  await page.getByText("hoarder import").waitFor();
  await page.goto(viewer.url("/session?id=one&entry=e9"));
  await page.getByText("This session has no entry e9").waitFor();
  await page.locator(".revision").waitFor();
  await viewer.stop();
  await page.locator(".fold summary").click();
  await page.getByRole("alert").getByText("Run “hoarder serve” again").waitFor();
});
