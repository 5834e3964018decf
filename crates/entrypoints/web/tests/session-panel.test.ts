import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import type { Locator } from "playwright-core";

import { call, IN_BROWSER, message, read, reply, result, user, Viewer } from "./harness/index.ts";

/** The path of a link and its parameters, less the token. */
async function target(link: Locator): Promise<[string, Record<string, string>]> {
  const url = new URL((await link.getAttribute("href")) ?? "", "http://127.0.0.1");
  url.searchParams.delete("token");
  return [url.pathname, Object.fromEntries(url.searchParams)];
}

function unrecorded(provider: string, model: string): Record<string, unknown> {
  return message("assistant", [{ type: "text", text: "Done." }], { provider, model, usage: { input: 100_000, output: 0 } });
}

test("a fork links to its parent, or says that it was not found", IN_BROWSER, async (t) => {
  const viewer = await Viewer.of(t);
  const parent = viewer.write("parent", [user("Plan the trip")]);
  for (const [id, parentSession] of Object.entries({ fork: parent, orphan: "/gone/2026_lost.jsonl" })) {
    const file = viewer.write(id, [user("Book it")]);
    writeFileSync(file, readFileSync(file, "utf8").replace('"cwd"', `"parentSession":${JSON.stringify(parentSession)},"cwd"`));
  }
  await viewer.hoarder("import");
  const page = await viewer.open("/session?id=orphan");
  assert.equal(await page.locator(".parent").innerText(), "Forked from a session that was not found in the archive");
  await page.goto(viewer.url("/session?id=fork"));
  assert.equal(await page.locator(".parent").innerText(), "Forked from Plan the trip");
  await page.locator(".parent a").click();
  await page.getByRole("heading", { name: "Plan the trip" }).waitFor();
  assert.equal(await page.locator(".parent").count(), 0);
});

test("a subagent and its parent lead to each other", IN_BROWSER, async (t) => {
  const viewer = await Viewer.of(t);
  const sessionId = "11111111-2222-4333-8444-555555555555";
  const write = (path: string, prompt: string, more: object): void => {
    const shared = { cwd: "/shop", sessionId, timestamp: "2026-03-01T10:00:00.000Z", ...more };
    const answer = { id: prompt, role: "assistant", model: "claude-sonnet-4-5", content: [{ type: "text", text: "Done." }], usage: { input_tokens: 100_000, output_tokens: 0 } };
    const lines = [
      { ...shared, parentUuid: null, type: "user", uuid: `${prompt}-1`, message: { role: "user", content: prompt } },
      { ...shared, parentUuid: `${prompt}-1`, type: "assistant", uuid: `${prompt}-2`, message: answer },
    ];
    viewer.box.write(join(viewer.box.home, ".claude/projects/-shop", path), lines.map((line) => `${JSON.stringify(line)}\n`).join(""));
  };
  write(`${sessionId}.jsonl`, "Fix the tax", { isSidechain: false });
  write(`${sessionId}/subagents/agent-a1.jsonl`, "Find the rate", { isSidechain: true, agentId: "a1" });
  await viewer.hoarder("import", "--source", "claude");
  const page = await viewer.open(`/session?id=${sessionId}`);
  assert.match(await page.locator("#about").innerText(), /With subagents\s+\$0\.60\s+at list price[^]*Find the rate\s+\$0\.30\s+at list price/);
  await page.getByRole("link", { name: "Find the rate" }).click();
  assert.equal(await page.locator(".parent").innerText(), "Subagent of Fix the tax");
  await page.locator(".parent a").click();
  await page.getByRole("heading", { name: "Fix the tax" }).waitFor();
});

test("each cost says what it is based on, and what has no price", IN_BROWSER, async (t) => {
  const page = await read(t, [user("Go"), reply("Paid."), unrecorded("anthropic", "claude-sonnet-4-5"), unrecorded("acme", "unheard-of")]);
  const about = (await page.locator("#about").innerText()).replaceAll(/\s+/g, " ");
  for (const words of [
    "Estimated cost $0.55+ $0.25 recorded, $0.30 at list price, 100.0k tokens without a price",
    "big 1.2k · $0.25 recorded by the agent",
    "claude-sonnet-4-5 100.0k · $0.30 at list price",
    "unheard-of 100.0k · no price 100.0k tokens without a price",
  ]) {
    assert.ok(about.includes(words), `${words} is not in ${about}`);
  }
});

test("the project, each file and each commit link to their own pages", IN_BROWSER, async (t) => {
  const calls = [call("a", "write", { path: "./src/a&b.ts", content: "x" }), call("b", "read", { path: "/etc/motd" }), call("c", "bash", { command: "git commit -m Count" })];
  const results = [result("a", "ok", { toolName: "write" }), result("b", "hi", { toolName: "read" }), result("c", "[main 1a2b3c4d] Count", { toolName: "bash" })];
  const viewer = await Viewer.of(t, { one: [user("Go"), reply(calls), ...results] });
  const [page, folder] = [await viewer.open("/session?id=one"), viewer.box.project];
  assert.deepEqual(await target(page.locator(".heading .project")), ["/project", { name: "widget" }]);
  assert.deepEqual(await Promise.all((await page.locator("#about a.history").all()).map(target)), [
    ["/history", { target: join(folder, "src/a&b.ts"), folder }],
    ["/history", { target: "/etc/motd", folder }],
    ["/history", { target: "1a2b3c4d", folder }],
  ]);
});
