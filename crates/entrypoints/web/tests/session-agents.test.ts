import assert from "node:assert/strict";
import { join } from "node:path";
import { test, type TestContext } from "node:test";

import type { Page } from "playwright-core";

import { GIF, imageWidths, IN_BROWSER, PNG, unfold, Viewer } from "./harness/index.ts";

const ID = "01234567-89ab-4def-8123-456789abcdef";
const timestamp = "2026-03-01T10:00:00.000Z";

async function opened(t: TestContext, file: string, lines: readonly object[]): Promise<Page> {
  const viewer = await Viewer.of(t);
  viewer.box.write(join(viewer.box.home, file), lines.map((line) => `${JSON.stringify(line)}\n`).join(""));
  await viewer.hoarder("config", "sources", "enable", "claude", "codex");
  await viewer.hoarder("import");
  const page = await viewer.open();
  await page.locator("#list a.row").click();
  return page;
}

function shot(id: string, media_type: string, data: string): object {
  return { type: "tool_result", tool_use_id: id, content: [{ type: "image", source: { type: "base64", media_type, data } }] };
}

test("a session of Claude Code has its diffs, each result's own image, and its command", IN_BROWSER, async (t) => {
  const calls = [
    { type: "tool_use", id: "a", name: "Edit", input: { file_path: "/shop/cart.py", old_string: "tax = 1", new_string: "tax = 2" } },
    { type: "tool_use", id: "b", name: "Read", input: { file_path: "/shop/one.png" } },
    { type: "tool_use", id: "c", name: "Read", input: { file_path: "/shop/two.gif" } },
  ];
  const lines = ["Fix the tax", calls, [shot("b", "image/png", PNG), shot("c", "image/gif", GIF)]].map((content, index) => {
    const [type, parentUuid] = [index === 1 ? "assistant" : "user", index ? `u${index - 1}` : null];
    return { parentUuid, isSidechain: false, cwd: "/shop", sessionId: ID, type, uuid: `u${index}`, timestamp, message: { role: type, content } };
  });
  const page = await opened(t, `.claude/projects/-shop/${ID}.jsonl`, lines);
  assert.deepEqual(await (await unfold(page, "cart.py")).locator("del, ins").allTextContents(), ["tax = 1", "tax = 2"]);
  assert.deepEqual(await imageWidths(await unfold(page, "one.png")), [1]);
  assert.deepEqual(await imageWidths(await unfold(page, "two.gif")), [2]);
  assert.equal(await page.locator("#command").textContent(), `claude --resume ${ID}`);
});

test("a session of Codex has its patches, its images and its command", IN_BROWSER, async (t) => {
  const input = "*** Begin Patch\n*** Update File: cart.py\n@@ def total\n same\n-tax = 1\n+tax = 2\n*** Add File: new.py\n+pass\n*** End Patch";
  const items = [
    { type: "message", role: "user", content: [{ type: "input_text", text: "Fix the tax" }, { type: "input_image", image_url: `data:image/gif;base64,${GIF}` }] },
    { type: "custom_tool_call", call_id: "a", name: "apply_patch", input },
    { type: "custom_tool_call_output", call_id: "a", output: "Success." },
  ];
  const page = await opened(t, `.codex/sessions/2026/03/01/rollout-2026-03-01T10-00-00-${ID}.jsonl`, [
    { timestamp, type: "session_meta", payload: { id: ID, timestamp, cwd: "/shop" } },
    ...items.map((payload) => ({ timestamp, type: "response_item", payload })),
  ]);
  const patch = await unfold(page, "cart.py, new.py");
  assert.deepEqual(await patch.locator(".diff > *").allTextContents(), ["Changed cart.py", "same", "tax = 1", "tax = 2", "Added new.py", "pass"]);
  assert.deepEqual(await imageWidths(page.locator(".prompt")), [2]);
  assert.equal(await page.locator("#command").textContent(), `codex resume ${ID}`);
});
