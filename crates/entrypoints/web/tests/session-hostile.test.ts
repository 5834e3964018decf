import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";

import { assertInert, call, HOSTILE, IN_BROWSER, message, read, reply, result, unfold, until, user, Viewer } from "./harness/index.ts";

const H = `${HOSTILE} \u001b[31m\u001b]0;title\u0007`;

function lines(seed: number): string {
  return Array.from({ length: 60_000 }, (_, index) => `line ${(index * seed) % 9973}`).join("\n");
}

for (const width of [1280, 380]) {
  test(`hostile text in every field stays text, in a window of ${width} pixels`, IN_BROWSER, async (t) => {
    const viewer = await Viewer.of(t);
    const fullOutputPath = viewer.box.write(join(viewer.box.folder("temp"), "pi-bash-0123456789abcdef.log"), H);
    const text = `${H}\n\n<div data-evil>\n${H}\n\n\`\`\`"><img/data-evil>\n${H}\n\`\`\`\n\n\`\`\`html\n${H}\n\`\`\`\n\n| ${H} |\n|:-:|\n\n[a](<https://a.example/"><img data-evil>> '"><img data-evil>') [b](<x"><img data-evil>)`;
    const calls = [
      call(H, H, { [H]: H, list: [H] }),
      call("b", "edit", { path: H, oldText: H, newText: `${H}!` }),
      call("c", "bash", { command: `git commit ${H}` }),
      call("d", "write", { path: `${H}.html`, content: H }),
      call("e", "apply_patch", { input: `*** Begin Patch\n*** Add File: ${H}\n+${H}\n*** End Patch` }),
    ];
    const blocks = [{ type: "text", text }, { type: "thinking", thinking: text }, { type: H }, { type: "image", mimeType: H, data: H }];
    const entries = [
      user(text),
      message("assistant", [...blocks, ...calls], { provider: H, model: H, thinkingLevel: H, errorMessage: H }),
      ...[H, "b", "d", "stray"].map((id) => result(id, H, { toolName: H })),
      result("c", `[main 1a2b3c4] ${H}`),
      message("bashExecution", undefined, { command: H, output: H, exitCode: 1, fullOutputPath }),
      message("system", H, { sections: { [H]: H }, toolsAdded: [{ name: H }] }),
      message(H, H),
      { type: "model_change", provider: H, modelId: H },
      { type: "thinking_level_change", thinkingLevel: H },
      { type: "compaction", summary: text },
      { type: "branch_summary", summary: text, fromId: H },
      { type: "label", targetId: "e1", label: H },
      { type: "context_edit", targetId: "e1", replacement: { content: H } },
      { type: "custom", customType: H, data: H },
      { type: "custom_message", customType: H, content: text, display: true },
      { type: "session_info", name: H },
      { type: H },
      { ...user(H), id: "other", parentId: "e20" },
      { ...user(H), id: H, parentId: "e20" },
    ];
    viewer.write(H, entries, `/${H}`);
    await viewer.hoarder("import");
    const page = await viewer.open("/", { viewport: { width, height: 20_000 } });
    await page.locator("#list a.row").click();
    await page.getByRole("button", { name: "Expand" }).click();
    await until("every fold to be filled", async () => (await page.locator("[data-load]").count()) === 0);
    assert.equal(await page.locator(".fold[open]").count(), 16);
    assert.equal(await page.getByRole("alert").count(), 0);
    await assertInert(page);
    assert.equal(await page.locator("main img").count(), 0);
    const shown = (await page.locator("main").textContent()) ?? "";
    assert.ok(shown.includes("<script data-evil>"));
    assert.doesNotMatch(shown, /(?<!\\u001b)(\[31m|\]0;title)/, "only JSON spells out a terminal code");

    if (width < 960) await page.getByRole("button", { name: "Details" }).click();
    const [download] = await Promise.all([page.waitForEvent("download"), page.getByLabel("Download revision 1").click()]);
    assert.match(download.suggestedFilename(), /^[\w-]+-r1\.jsonl$/);
  });
}

test("only web and mail addresses are links, and no image is fetched from elsewhere", IN_BROWSER, async (t) => {
  const refused = ["javascript:alert(1)", "JaVa&#9;Script:alert(1)", "data:text/html,x", "file:///etc/passwd", "/imports", "//a.example"];
  const text = `[a](https://a.example/) <me@a.example> ![pixel](http://127.0.0.1:1/p.png) ${refused.map((it) => `[x](${it})`).join(" ")}`;
  const page = await read(t, [reply(text)]);
  const links = await page.locator(".prose a").evaluateAll((all: any[]) => all.map((it) => `${it.href} ${it.rel}`));
  assert.deepEqual(links, ["https://a.example/", "mailto:me@a.example", "http://127.0.0.1:1/p.png"].map((it) => `${it} noreferrer`));
  assert.equal(await page.locator("main img").count(), 0);
});

test("an image is served only if its bytes are a picture's", async (t) => {
  const data = Buffer.from(`<svg xmlns="http://www.w3.org/2000/svg" onload="alert(1)"/>`).toString("base64");
  const viewer = await Viewer.of(t, { one: [message("user", ["image/svg+xml", "image/png"].map((mimeType) => ({ type: "image", mimeType, data })))] });
  for (const block of [0, 1, 2]) {
    const response = await fetch(viewer.url(`/session/image?id=one&entry=e1&at=0&block=${block}`));
    assert.deepEqual([response.status, (await response.text()).includes("no such image")], [404, true]);
  }
});

test("deep nesting, huge text and a cycle of parents are shown within bounds", IN_BROWSER, async (t) => {
  const viewer = await Viewer.of(t, {
    one: [
      { ...reply(`${">".repeat(50_000)} deep`), parentId: "e4" },
      reply(`${"*a **b ".repeat(5000)}deeper${" b** a*".repeat(5000)}`),
      reply(`\`\`\`js\n${"[".repeat(3_000_000)}the very end`),
      reply([call("a", "edit", { path: "big.txt", oldText: lines(7), newText: lines(11) })]),
    ],
  });
  const page = await viewer.open("/session?id=one");
  assert.equal(await page.locator(".entry").count(), 4);
  assert.equal(await page.locator("blockquote").count(), 16);
  const edit = await unfold(page, "big.txt");
  assert.equal(await edit.locator(".diff > *").count(), 3000);
  await edit.getByText("too long to show in full").waitFor();
  assert.ok((await page.content()).length < 1_000_000);
  await assertInert(page);
  const link = await page.locator("[data-entry=e3] .cut a").getAttribute("href");
  assert.ok((await (await fetch(viewer.url(link ?? ""))).text()).endsWith("the very end"));
});

test("of many large edits only the first are counted, and a small one always is", IN_BROWSER, async (t) => {
  const large = Array.from({ length: 50 }, (_, n) => call(`c${n}`, "edit", { path: "big.txt", oldText: "a\n".repeat(500), newText: "b\n".repeat(500) }));
  const page = await read(t, [reply([...large, call("z", "edit", { path: "small.txt", oldText: "a", newText: "b" })])]);
  assert.deepEqual(await page.locator(".counts").allTextContents(), [...Array(4).fill("+500 −500"), "+1 −1"]);
});

test("an entry with a huge id can be linked to and unfolded, and does not swell the page", IN_BROWSER, async (t) => {
  const calls = Array.from({ length: 20 }, (_, n) => call(`c${n}`, "bash", { command: `echo zebra${n}` }));
  const viewer = await Viewer.of(t, { one: [user("Go"), { ...reply(calls), id: "é".repeat(100_000) }] });
  const page = await viewer.open("/session?id=one");
  assert.ok((await page.content()).length < 500_000);
  await unfold(page, "zebra7");
  await page.locator(".reply header a").click();
  await page.locator(".reply.target").waitFor();
  await page.goto(viewer.url("/?q=zebra7"));
  await page.locator("a.row").click();
  await page.locator(".reply.target").waitFor();
});
