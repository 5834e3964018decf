import assert from "node:assert/strict";
import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { Claude, Codex, contents, filesIn, Gemini, OpenCode } from "./harness/agents/index.ts";
import { Sandbox } from "./harness/index.ts";

/** How each agent's model names the tool. */
const AGENTS = [
  [Claude, { tool: "mcp__hoarder__search_history" }],
  [Codex, { tool: "search_history", namespace: "mcp__hoarder" }],
  [OpenCode, { tool: "hoarder_search_history" }],
  [Gemini, { tool: "mcp_hoarder_search_history" }],
] as const;

const skip = AGENTS.map(([Kind]) => Kind.needed.skip).find(Boolean) ?? false;

const json = (file: string): any => JSON.parse(readFileSync(file, "utf8"));

test("after hoarder setup", { skip }, async (t) => {
  const box = await Sandbox.open(t);
  // An archive in another place is found only if the agent passes its variable on.
  box.env.PI_CODING_AGENT_DIR = box.folder("pi = elsewhere");
  box.oldSession("apple", join(box.env.PI_CODING_AGENT_DIR, "sessions"));
  const agents = AGENTS.map(([Kind, call]) => ({ title: Kind.title, agent: new Kind(box, box.project), call }));
  const home = (path: string): string => join(box.home, path);
  const [claude, codex, gemini] = [home(".claude.json"), home(".codex/config.toml"), home(".gemini/settings.json")];
  const opencode = box.write(home(".config/opencode/opencode.json"), { $schema: "https://opencode.ai/config.json", username: "me" });

  // With no terminal to ask on, these two need their user's permission beforehand.
  box.write(home(".claude/settings.json"), { permissions: { allow: [AGENTS[0][1].tool], disableAutoMode: "disable" } });
  box.write(gemini, { ...json(gemini), tools: { ...json(gemini).tools, allowed: [AGENTS[3][1].tool] } });
  const before = { claude: json(claude), codex: readFileSync(codex, "utf8"), gemini: json(gemini), opencode: json(opencode) };

  const setup = async (...args: string[]): Promise<string[]> => {
    const [status, { steps }] = await box.report("setup", "--yes", ...args);
    assert.equal(status, 0, JSON.stringify(steps));
    return steps.filter(({ source }: any) => source !== "pi").map(({ action, command }: any) => command?.split(" ", 3).join(" ") ?? action);
  };
  assert.deepEqual(await setup("--no-service"), ["claude mcp add", "codex mcp add", "gemini mcp add", "opencode mcp add"]);

  let earlier = { id: "apple", query: "apple", word: "Prompt" };
  for (const { title, agent, call } of agents) {
    await t.test(`${title} finds what another agent did`, async () => {
      const [query, word] = [`${agent.name}berry`, `${agent.name}land`];
      // OpenCode would put quotes around a prompt with a space.
      const prompt = `${query}-${word}`;
      const { id } = await agent.start(prompt, { ...call, with: { query: earlier.query } });
      const answer = box.model.conversation(prompt).find(({ role }) => role === "tool")?.text ?? "";
      const sought = earlier;
      earlier = { id, query, word };
      assert.ok(answer.includes(sought.id) && answer.includes(sought.word), answer);

      await box.hoarder(["import"]);
      const shown = (await box.hoarder(["show", id])).stdout;
      assert.match(shown, new RegExp(`search_history.*${sought.query}[^]*${sought.id}`));
      const found = (await box.hoarder(["search", sought.word])).stdout;
      assert.ok(found.includes(sought.id) && !found.includes(id), found);
    });
  }

  await t.test("a second run changes no file", async () => {
    const archive = join(box.home, "pi = elsewhere/session-hoarder");
    const kept = (file: string): boolean => !file.startsWith(archive) || file.startsWith(join(archive, "decisions"));
    // To read a database, SQLite may note its readers in the shared memory file.
    const times = (): unknown => filesIn(box.home).filter((it) => kept(it) && !it.endsWith("-shm")).map((it) => [it, statSync(it).mtimeMs]);
    const [texts, written] = [contents([claude, codex, gemini, opencode]), times()];
    assert.deepEqual(await setup("--no-service"), Array(4).fill("unchanged"));
    assert.deepEqual([contents([claude, codex, gemini, opencode]), times()], [texts, written]);
  });

  await t.test("--undo leaves the agents' other settings as they were", async () => {
    // Claude Code keeps its own state in the same file.
    const { mcpServers, ...state } = json(claude);
    assert.deepEqual([Object.keys(mcpServers), state.customApiKeyResponses], [["hoarder"], before.claude.customApiKeyResponses]);
    assert.deepEqual(await setup("--undo"), Array(4).fill("remove"));
    const after = { claude: json(claude), codex: readFileSync(codex, "utf8").trim(), gemini: json(gemini), opencode: json(opencode) };
    assert.deepEqual(after, { ...before, claude: state, codex: before.codex.trim() });
    assert.ok(existsSync(home("pi = elsewhere/session-hoarder/catalog")));
  });
});
