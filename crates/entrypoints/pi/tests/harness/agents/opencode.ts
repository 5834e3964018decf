import { existsSync } from "node:fs";
import { join } from "node:path";

import { AGENT_PROGRAMS } from "../paths.ts";
import { output } from "../process.ts";
import type { Sandbox } from "../sandbox.ts";
import type { Tui } from "../tui.ts";
import { Agent, type Session } from "./agent.ts";

const PROGRAM = join(AGENT_PROGRAMS, "opencode");

export class OpenCode extends Agent {
  static readonly title = "OpenCode";
  /** The options of a test that needs it. */
  static readonly needed = { skip: !existsSync(PROGRAM) && "not run: OpenCode is not installed in tests/agents" };

  readonly state = join(this.box.home, ".local/share/opencode");
  protected readonly printedId = /"sessionID":"([^"]+)"/;

  constructor(box: Sandbox, folder: string) {
    super(box, folder, "opencode", PROGRAM);
    const options = { baseURL: `${box.model.origin}/metered`, apiKey: "dummy" };
    const scripted = { npm: "@ai-sdk/openai-compatible", options, models: { scripted: {} } };
    Object.assign(box.env, {
      SHELL: "/bin/bash",
      OPENCODE_CONFIG_CONTENT: JSON.stringify({ model: "scripted/scripted", provider: { scripted }, share: "disabled" }),
      OPENCODE_DISABLE_AUTOUPDATE: "1",
      OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
      OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
      OPENCODE_DISABLE_MODELS_FETCH: "1",
      // It tries to install a package at each start.
      npm_config_offline: "true",
    });
  }

  /** Its database, which has the sessions of every project. */
  get listed(): string {
    return join(this.state, "opencode.db");
  }

  /** Runs statements on its database. */
  sql(statements: string): Promise<string> {
    return output("sqlite3", [this.listed, statements], this.box.place());
  }

  /** The database and its write-ahead log. */
  protected override isSession(file: string): boolean {
    return [this.listed, `${this.listed}-wal`].includes(file);
  }

  /** Hoarder names a session as if the database were its folder. */
  protected override pathOf(id: string): string {
    return join(this.listed, id);
  }

  protected headless(prompt: string, earlier?: Session, fork = false): string[] {
    return ["run", "--format", "json", ...(earlier ? ["--session", earlier.id] : []), ...(fork ? ["--fork"] : []), prompt];
  }

  /** It ignores `--prompt` in a session that it resumes. */
  protected override async enter(terminal: Tui, prompt: string): Promise<void> {
    await terminal.shows(/Reply to [^]*Build · scripted scripted/);
    await terminal.press(...prompt);
    await terminal.answer(new RegExp(`┃ +${prompt}`));
  }

  /** A reply's tokens are recorded after its text is drawn. */
  protected override async quit(terminal: Tui): Promise<void> {
    await terminal.hides(/esc interrupt/);
    await terminal.quit();
  }
}
