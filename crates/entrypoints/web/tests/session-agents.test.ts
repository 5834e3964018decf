import assert from "node:assert/strict";
import { join } from "node:path";
import { test, type TestContext } from "node:test";

import type { Page } from "playwright-core";

import { diffRows, GIF, imageWidths, IN_BROWSER, PNG, unfold, Viewer } from "./harness/index.ts";

const ID = "01234567-89ab-4def-8123-456789abcdef";
const timestamp = "2026-03-01T10:00:00.000Z";

async function opened(t: TestContext, file: string, lines: readonly object[], beside: Record<string, string> = {}): Promise<Page> {
  const viewer = await Viewer.of(t);
  viewer.box.write(join(viewer.box.home, file), lines.map((line) => `${JSON.stringify(line)}\n`).join(""));
  for (const [name, text] of Object.entries(beside)) viewer.box.write(join(viewer.box.home, name), text);
  await viewer.hoarder("config", "sources", "enable", "claude", "codex");
  await viewer.hoarder("import");
  const page = await viewer.open();
  await page.locator("#list a.row").first().click();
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

test("Claude Code's edits have their lines and options, its long output its exit code, and its subagent a link", IN_BROWSER, async (t) => {
  const folder = `.claude/projects/-shop/${ID}`;
  const common = { isSidechain: false, cwd: "/shop", sessionId: ID, timestamp };
  const structuredPatch = [12, 340].map((start) => ({ oldStart: start, newStart: start, lines: [" same", "-rate * tax", "+rate * vat", "\\ No newline at end of file"] }));
  const exchanges = [
    ["Edit", { file_path: "/shop/cart.py", old_string: "tax", new_string: "vat", replace_all: true }, "Updated.", { structuredPatch }],
    ["Bash", { command: "make" }, `Exit code 3\nOutput too large. Full output saved to: /home/me/${folder}/tool-results/b.txt`, { persistedOutputPath: "b.txt" }],
    ["Agent", { description: "Count the shelves" }, "Nine.", { agentId: "a1b2" }],
  ] as const;
  const messages = exchanges.flatMap(([name, input, content, toolUseResult]) => [
    { type: "assistant", message: { role: "assistant", content: [{ type: "tool_use", id: name, name, input }] } },
    { type: "user", message: { role: "user", content: [{ type: "tool_result", tool_use_id: name, content }] }, toolUseResult },
  ]);
  const lines = [{ type: "user", message: { role: "user", content: "Rename it" } }, ...messages];
  const task = { ...common, parentUuid: null, isSidechain: true, agentId: "a1b2", type: "user", uuid: "s0", message: { role: "user", content: "Look in the cellar" } };
  const page = await opened(t, `${folder}.jsonl`, lines.map((line, index) => Object.assign({ parentUuid: index ? `u${index - 1}` : null, uuid: `u${index}` }, common, line)), {
    [`${folder}/tool-results/b.txt`]: "all of the output",
    [`${folder}/subagents/agent-a1b2.jsonl`]: `${JSON.stringify(task)}\n`,
  });
  const edit = await unfold(page, "cart.py");
  assert.deepEqual(await diffRows(edit), ["12|same", "13|rate * tax", "13|rate * vat", "|⋯", "340|same", "341|rate * tax", "341|rate * vat"]);
  assert.equal(await edit.locator("summary .badge").textContent(), "replace_all");
  assert.equal(await edit.locator(".arguments").textContent(), "replace_alltrue");
  const command = await unfold(page, "make");
  await command.getByText("all of the output").waitFor();
  await command.getByText("Exit code 3").waitFor();
  await (await unfold(page, "Count the shelves")).getByRole("link", { name: "subagent" }).click();
  await page.locator(".entry", { hasText: "Look in the cellar" }).waitFor();
});

test("a patch of Codex has the lines that its event recorded, and none for a file that it did not", IN_BROWSER, async (t) => {
  const input = "*** Begin Patch\n*** Update File: cart.py\n-a\n+b\n*** Update File: art.py\n-c\n+d\n*** Add File: new.py\n+pass\n*** End Patch";
  const changes = { "/shop/cart.py": { type: "update", unified_diff: "@@ -70,2 +72,2 @@\n same\n-a\n+b\n" } };
  const page = await opened(t, `.codex/sessions/2026/03/01/rollout-2026-03-01T10-00-00-${ID}.jsonl`, [
    { timestamp, type: "session_meta", payload: { id: ID, timestamp, cwd: "/shop" } },
    { timestamp, type: "response_item", payload: { type: "custom_tool_call", call_id: "a", name: "apply_patch", input } },
    { timestamp, type: "event_msg", payload: { type: "patch_apply_end", call_id: "a", success: true, stdout: "Success.", changes } },
    { timestamp, type: "response_item", payload: { type: "custom_tool_call_output", call_id: "a", output: "Success." } },
  ]);
  const rows = ["|Changed cart.py", "72|same", "71|a", "73|b", "|Changed art.py", "|c", "|d", "|Added new.py", "1|pass"];
  assert.deepEqual(await diffRows(await unfold(page, "cart.py")), rows);
});
