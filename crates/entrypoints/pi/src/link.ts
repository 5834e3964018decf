/** Connects one Pi session to the Rust core. */

import { setTimeout as sleep } from "node:timers/promises";

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";

import { type Following, type Hoarder, type LiveEvent, type LiveSession, loadAddon, type OpenOptions, type Tool } from "./addon.ts";
import { Footer } from "./footer.ts";
import { messageOf, Screen, spelledForPi } from "./screen.ts";

/** How long learning may hold up the end of a session. */
const LEARNING_MS = 3000;

export interface Core {
  readonly hoarder: Hoarder;
  readonly live: LiveSession;
}

export class Link {
  // Loading takes some milliseconds, so it is done while Pi starts and not in an event handler.
  readonly #open = opener();
  #session: Session | undefined;
  #core: Promise<Core> | undefined;
  #learning: Promise<void> = Promise.resolve();

  start(ctx: ExtensionContext): void {
    // Pi can start the same session twice when it binds its extensions again.
    if (this.#session) void this.close();
    const screen = new Screen(ctx);
    const { cwd, sessionManager } = ctx;
    // For `--session <file>` Pi reports that file's folder, whose other files are not its sessions.
    const chosen = process.argv.some((argument): boolean => /^--session-dir(=|$)/.test(argument));
    this.#session = {
      screen,
      footer: new Footer(screen),
      options: { cwd, env: variables(), sessionDir: (chosen && sessionManager.getSessionDir()) || undefined },
      following: { cwd, file: sessionManager.getSessionFile(), trusted: ctx.isProjectTrusted() },
    };
    this.core().catch((error: unknown): void => screen.alert("error", messageOf(error)));
  }

  /** The core. If it could not be opened, each call tries again. */
  core(): Promise<Core> {
    const session = this.#session;
    if (!session) return Promise.reject(new Error("no session is open"));
    this.#core ??= this.#connect(session);
    return this.#core;
  }

  /** The core, once it has archived and indexed the latest messages. */
  async fresh(): Promise<Core> {
    const core = await this.core();
    await Promise.all([core.live.refresh(), this.#learning]);
    return core;
  }

  /** The tools that the agent is to have. If the addon fails there are none, and the error is shown when the session starts. */
  tools(): Tool[] {
    try {
      return loadAddon().tools({ cwd: process.cwd(), env: variables() });
    } catch {
      return [];
    }
  }

  /** The extensions that Hoarder replaces and that are still installed. */
  replacedTools(): string[] {
    try {
      return loadAddon().replacedTools({ cwd: process.cwd(), env: variables() });
    } catch {
      return [];
    }
  }

  /** Learns from the session in the background. A failure is only a warning. */
  learn(): void {
    const [session, core] = [this.#session, this.#core];
    const file = session?.following.file;
    if (!file || !core) return;
    const work = async (): Promise<void> => {
      const { hoarder, live } = await core;
      if ((await live.status()).state === "off") return;
      await live.sync();
      await hoarder.learn(file);
    };
    const warn = (error: unknown): void => session.screen.alert("warning", `the summary is kept, but no memories were learned: ${messageOf(error)}`);
    this.#learning = this.#learning.then(work).catch(warn);
  }

  /** Passes on an event without waiting for anything. */
  tell(event: "touch" | "save"): void {
    this.#core?.then(({ live }): void => live[event]()).catch(reportedAlready);
  }

  /** Waits for the last checkpoint, which the core cancels at the shutdown timeout. */
  async close(): Promise<void> {
    const [session, opening] = [this.#session, this.#core];
    this.#session = this.#core = undefined;
    const core = await opening?.catch(reportedAlready);
    // Print mode ends right after its last compaction.
    await Promise.race([this.#learning, sleep(LEARNING_MS, undefined, { ref: false })]);
    core?.hoarder.close();
    await core?.live.close().catch((error: unknown): void => session?.screen.alert("error", messageOf(error)));
    session?.footer.stop();
    session?.screen.close();
  }

  async #connect(session: Session): Promise<Core> {
    const { screen, footer, options, following } = session;
    const show = (event: LiveEvent): void => {
      if (event.type === "state") footer.show(event.state);
      else if (event.type === "damage") footer.showDamage(event.text);
      else screen.alert(event.level, spelledForPi(event.text));
    };
    try {
      const hoarder = await this.#open(options);
      return { hoarder, live: hoarder.follow(following, show) };
    } catch (error) {
      if (this.#session === session) this.#core = undefined;
      footer.show("failed");
      throw error;
    }
  }
}

/** All that is needed of a context, taken while it is fresh. */
interface Session {
  readonly screen: Screen;
  readonly footer: Footer;
  readonly options: OpenOptions;
  readonly following: Following;
}

/** Opens an archive, or rejects with the reason why the addon did not load. */
function opener(): (options: OpenOptions) => Promise<Hoarder> {
  try {
    const addon = loadAddon();
    return async (options): Promise<Hoarder> => addon.Hoarder.open(options);
  } catch (error) {
    return (): Promise<Hoarder> => Promise.reject(error);
  }
}

/** Under Bun, what Pi sets in `process.env` does not reach native code. */
function variables(): Record<string, string> {
  return Object.fromEntries(Object.keys(process.env).map((name): [string, string] => [name, process.env[name] ?? ""]));
}

function reportedAlready(): undefined {
  return undefined;
}
