import { existsSync } from "node:fs";
import { basename, join } from "node:path";

import { AGENT_PROGRAMS } from "../paths.ts";
import { GEMINI_MODEL } from "../protocols/gemini.ts";
import type { Sandbox } from "../sandbox.ts";
import type { Tui } from "../tui.ts";
import { Agent, type Session } from "./agent.ts";

const PROGRAM = join(AGENT_PROGRAMS, "gemini");

const SETTINGS = {
  general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
  model: { name: GEMINI_MODEL },
  privacy: { usageStatisticsEnabled: false },
  security: { auth: { selectedType: "gemini-api-key" } },
  tools: { allowed: ["run_shell_command"], useRipgrep: false },
};

export class Gemini extends Agent {
  static readonly title = "Gemini CLI";
  /** The options of a test that needs it. */
  static readonly needed = { skip: !existsSync(PROGRAM) && "not run: Gemini CLI is not installed in tests/agents" };

  protected readonly state = join(this.box.home, ".gemini");
  protected readonly printedId = /"session_id": "([^"]+)"/;
  protected override readonly question = /Allow execution of/;

  constructor(box: Sandbox, folder: string) {
    super(box, folder, "gemini", PROGRAM);
    Object.assign(box.env, {
      SHELL: "/bin/bash",
      GOOGLE_GEMINI_BASE_URL: box.model.origin,
      GEMINI_API_KEY: "dummy",
      GEMINI_CLI_TRUST_WORKSPACE: "true",
      // It would start itself a second time, with more memory.
      GEMINI_CLI_NO_RELAUNCH: "true",
    });
    this.setUp();
  }

  /** This holds for a project whose name is a word in lower case that no other has. */
  get listed(): string {
    return join(this.state, "tmp", basename(this.folder), "chats");
  }

  protected override setUp(): void {
    this.box.write(join(this.state, "settings.json"), SETTINGS);
  }

  protected override pathOf(id: string): string | undefined {
    return super.pathOf(id.slice(0, 8));
  }

  /** It has no forks. */
  protected headless(prompt: string, earlier?: Session): string[] {
    return ["--output-format", "json", ...(earlier ? ["--resume", earlier.id] : []), "--prompt", prompt];
  }

  /** The history that it loads can replace a prompt from `--prompt-interactive`. */
  protected override async enter(terminal: Tui, prompt: string): Promise<void> {
    await terminal.shows(/Reply to [^]*Type your message/);
    // It takes Enter right after a letter for part of a paste.
    await terminal.press(...prompt, "End");
    await terminal.answer(new RegExp(`> +${prompt}`));
  }

  protected override async quit(terminal: Tui): Promise<void> {
    await terminal.hides(/esc to cancel/);
    await terminal.press("C-d");
    await terminal.shows(/Ctrl\+D again/);
    await terminal.quit();
  }
}
