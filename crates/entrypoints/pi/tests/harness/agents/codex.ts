import assert from "node:assert/strict";
import { existsSync, readdirSync, rmSync } from "node:fs";
import { basename, join } from "node:path";

import type { Step } from "../model.ts";
import { AGENT_PROGRAMS } from "../paths.ts";
import type { Sandbox } from "../sandbox.ts";
import type { Tui } from "../tui.ts";
import { Agent, type Session } from "./agent.ts";
import { CodexServer } from "./codex-server.ts";

const PROGRAM = join(AGENT_PROGRAMS, "codex");

/** Codex's own sandbox needs user namespaces, which some systems lack, and its daemon would outlive the test. */
const settings = (url: string, folder: string): string => `
model = "scripted"
model_provider = "scripted"
check_for_update_on_startup = false
approval_policy = "never"
sandbox_mode = "danger-full-access"

[projects.${JSON.stringify(folder)}]
trust_level = "trusted"

[analytics]
enabled = false

[features]
plugins = false
daemon_auto_start = false
shell_snapshot = false

[model_providers.scripted]
name = "scripted"
base_url = "${url}"
wire_api = "responses"
env_key = "SCRIPTED_KEY"
`;

export class Codex extends Agent {
  static readonly title = "Codex";
  /** The options of a test that needs it. In CI it runs without Codex, and so fails. */
  static readonly needed = { skip: process.env.CI !== "true" && !existsSync(PROGRAM) && "not run: Codex is not installed in tests/agents" };

  protected readonly state = join(this.box.home, ".codex");
  readonly archived = join(this.state, "archived_sessions");
  protected readonly printedId = /"thread_id":"([^"]+)"/;

  constructor(box: Sandbox, folder: string) {
    assert.ok(existsSync(PROGRAM), "Codex is not installed in tests/agents");
    super(box, folder, "codex", PROGRAM);
    Object.assign(box.env, { SHELL: "/bin/bash", SCRIPTED_KEY: "dummy" });
    this.setUp();
  }

  get listed(): string {
    return join(this.state, "sessions");
  }

  /** Replaces the thread's last prompt, as the editor does. Codex goes on in a new file, which this gives. */
  async editLastPrompt({ id: threadId }: Session, prompt: string): Promise<Session> {
    const before = this.files();
    const server = await CodexServer.start(this.box);
    await server.request("thread/resume", { threadId, excludeTurns: true });
    const { data } = await server.request("thread/turns/list", { threadId, sortDirection: "desc", limit: 1 });
    await server.request("thread/revert", { threadId, beforeTurnId: data[0].id });
    await server.request("turn/start", { threadId, input: [{ type: "text", text: prompt }] });
    await server.announces("turn/completed");
    await server.quit();
    const path = this.files().find((file) => !before.includes(file));
    assert.ok(path, "the edit made no new file");
    return { id: threadId, path };
  }

  /** Starts a thread with these options. The name of one of Codex's own models decides its tools. */
  async startWith(options: object, prompt: string, ...steps: Step[]): Promise<Session> {
    const server = await CodexServer.start(this.box);
    const { thread } = await server.request("thread/start", { ...options, cwd: this.folder });
    await server.request("turn/start", { threadId: thread.id, input: [{ type: "text", text: this.box.model.script(prompt, ...steps) }] });
    await server.announces("turn/completed", thread.id);
    await server.quit();
    return { id: thread.id, path: thread.path };
  }

  async compact({ id: threadId }: Session): Promise<void> {
    const server = await CodexServer.start(this.box);
    await server.request("thread/resume", { threadId, excludeTurns: true });
    await server.request("thread/compact/start", { threadId });
    await server.announces("turn/completed");
    await server.quit();
  }

  /** The answer to one of an editor's requests. */
  async request(method: string, params: object): Promise<any> {
    const server = await CodexServer.start(this.box);
    const result = await server.request(method, params);
    await server.quit();
    return result;
  }

  /** Leaves Codex with nothing but its rollouts to go by. */
  deleteDatabases(): void {
    for (const name of readdirSync(this.state).filter((it) => it.includes(".sqlite"))) rmSync(join(this.state, name));
  }

  /** Codex closes the thread, prints this, and then lingers for seconds. */
  protected override async quit(terminal: Tui): Promise<void> {
    await terminal.press("C-d");
    await terminal.shows(/To continue this session/);
    await terminal.kill();
  }

  protected override setUp(): void {
    this.box.write(join(this.state, "config.toml"), settings(this.box.model.url, this.folder));
  }

  protected override isSession(file: string): boolean {
    return basename(file).startsWith("rollout-");
  }

  protected headless(prompt: string, earlier?: Session, fork = false): string[] {
    // Without -C it goes on in the folder of the session's last turn, even if that was on another machine.
    return ["exec", "--json", "--skip-git-repo-check", "-C", this.folder, ...(earlier ? [fork ? "fork" : "resume", earlier.id] : []), prompt];
  }
}
