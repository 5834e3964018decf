import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { Sandbox, toolCaller } from "./harness/index.ts";

test("a session inside another agent's file has no path to read, and its restore says how to start it", async (t) => {
  const box = await Sandbox.open(t);
  const at = "2026-03-01T09:00:00.000Z";
  const messages = [{ id: "m1", timestamp: at, type: "user", content: "Tell me about walruses" }];
  const file = join(box.home, ".gemini/tmp/widget/chats/session-2026-03-01T09-00-aaaaaaaa.json");
  box.write(file, { sessionId: "aaaaaaaa", projectHash: "0".repeat(64), startTime: at, lastUpdated: at, messages });
  await box.archive.json("import");
  const pi = await box.rpc();
  assert.match(await toolCaller(box, pi)("search_sessions", { query: "walruses" }), /^file: \(none of its own\)$/m);

  rmSync(file);
  assert.match(await pi.command("/hoarder restore --all"), /^Start 1 of them with `hoarder resume SESSION`/m);
  await pi.quit();
});
