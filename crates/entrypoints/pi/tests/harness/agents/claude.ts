import { existsSync } from "node:fs";
import { join } from "node:path";

import { AGENT_PROGRAMS } from "../paths.ts";
import type { Sandbox } from "../sandbox.ts";
import type { Tui } from "../tui.ts";
import { Agent, type Session } from "./agent.ts";

const PROGRAM = join(AGENT_PROGRAMS, "claude");
const KEY = "dummy";

export class Claude extends Agent {
  static readonly title = "Claude Code";
  /** The options of a test that needs it. */
  static readonly needed = { skip: !existsSync(PROGRAM) && "not run: Claude Code is not installed in tests/agents" };

  readonly state = join(this.box.home, ".claude");
  protected readonly printedId = /"session_id":"([^"]+)"/;

  constructor(box: Sandbox, folder: string) {
    super(box, folder, "claude", PROGRAM);
    Object.assign(box.env, {
      SHELL: "/bin/bash",
      ANTHROPIC_BASE_URL: box.model.origin,
      ANTHROPIC_API_KEY: KEY,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DISABLE_AUTOUPDATER: "1",
      DISABLE_TELEMETRY: "1",
    });
    this.setUp();
  }

  get listed(): string {
    return join(this.state, "projects", this.folder.replace(/[^a-z\d]/gi, "-"));
  }

  protected override setUp(): void {
    const { box } = this;
    const projects = { [this.folder]: { hasTrustDialogAccepted: true } };
    box.write(join(box.home, ".claude.json"), { hasCompletedOnboarding: true, customApiKeyResponses: { approved: [KEY] }, projects });
    box.write(join(this.state, "settings.json"), { permissions: { allow: ["Bash"], disableAutoMode: "disable" } });
  }

  protected override isSession(file: string): boolean {
    return file.startsWith(join(this.state, "projects")) && super.isSession(file);
  }

  protected headless(prompt: string, earlier?: Session, fork = false): string[] {
    return ["-p", prompt, "--output-format", "json", ...(earlier ? ["--resume", earlier.id] : []), ...(fork ? ["--fork-session"] : [])];
  }

  protected override async quit(terminal: Tui): Promise<void> {
    await terminal.answer(/./, "/exit");
    await terminal.exits(0);
  }
}
