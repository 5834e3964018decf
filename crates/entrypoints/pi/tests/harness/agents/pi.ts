import { join } from "node:path";

import { PI } from "../paths.ts";
import type { Sandbox } from "../sandbox.ts";
import { Agent, type Session } from "./agent.ts";

/** Pi without the extension, so that only the command archives. */
export class Pi extends Agent {
  static readonly title = "Pi";
  static readonly needed = {};

  protected readonly state = join(this.box.agent, "sessions");
  protected readonly printedId = /"type":"session".*?"id":"([^"]+)"/;
  /** Asked when the folder in the session's header is not there. */
  protected override readonly question = /Continue in /;

  constructor(box: Sandbox, folder: string) {
    super(box, folder, "pi", PI);
  }

  get listed(): string {
    return join(this.state, `-${this.folder.replaceAll("/", "-")}--`);
  }

  protected headless(prompt: string, earlier?: Session, fork = false): string[] {
    return ["--mode", "json", ...(earlier ? [fork ? "--fork" : "--session", earlier.path] : []), "-p", prompt];
  }
}
