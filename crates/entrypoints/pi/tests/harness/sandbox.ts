import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import type { TestContext } from "node:test";

import { Archive } from "./archive.ts";
import { KEYS } from "./minio.ts";
import { Model } from "./model.ts";
import { CLI, PI, ROOT } from "./paths.ts";
import { type Ended, output, type Place, run, type Variables } from "./process.ts";
import { Rpc } from "./rpc.ts";
import { Tui } from "./tui.ts";
import { until } from "./until.ts";

/** How to start one Pi. */
export interface Launch {
  readonly args?: readonly string[];
  readonly cwd?: string;
  readonly env?: Variables;
  /** What `-e` loads. The default is this checkout. */
  readonly extensions?: readonly string[];
}

/** A debounce that no test outlasts, so that only an event can cause a checkpoint. */
const NEVER = 3_600_000;

/** A scratch home with a project, a scripted model, and an environment that holds nothing of the tester's. */
export class Sandbox {
  readonly home = realpathSync(mkdtempSync(join(tmpdir(), "hoarder-")));
  readonly agent = join(this.home, ".pi/agent");
  /** Where Hoarder puts a new recovery key. */
  readonly keyFile = join(this.agent, "session-hoarder.key");
  readonly project = this.folder("widget");
  readonly env: Variables = {
    PATH: [dirname(process.execPath), process.env.PATH].join(delimiter),
    HOME: this.home,
    TMPDIR: this.folder("temp"),
    PI_CODING_AGENT_DIR: this.agent,
    PI_OFFLINE: "1",
    PI_SKIP_VERSION_CHECK: "1",
    TERM: "xterm-256color",
    LANG: "C.UTF-8",
    GIT_CONFIG_NOSYSTEM: "1",
    ...KEYS,
    AWS_EC2_METADATA_DISABLED: "true",
  };
  readonly archive = new Archive(this.place());
  readonly model: Model;
  readonly #cleanups: (() => unknown)[] = [];

  private constructor(model: Model) {
    this.model = model;
    const models = [{ id: "scripted", contextWindow: 200_000, maxTokens: 4096 }];
    const mock = { baseUrl: model.url, api: "openai-completions", apiKey: "unused", models };
    this.write(join(this.agent, "models.json"), { providers: { mock } });
    this.configurePi({});
    this.configure({});
  }

  /** A sandbox that ends with the test, or else with `close`. */
  static async open(test?: TestContext): Promise<Sandbox> {
    const sandbox = new Sandbox(await Model.start());
    test?.after(() => sandbox.close());
    return sandbox;
  }

  /** Ends what was started here, and removes the folder. */
  async close(): Promise<void> {
    for (const cleanup of this.#cleanups.toReversed()) await cleanup();
    this.model.close();
    // A Pi whose terminal has just closed may still be writing its last checkpoint.
    await until("the folder's removal", () => rm(this.home, { recursive: true, force: true }).then(() => true, () => false));
  }

  /** Adds to what `close` does. */
  defer(cleanup: () => unknown): void {
    this.#cleanups.push(cleanup);
  }

  place({ cwd = this.project, env }: Launch = {}): Place {
    return { cwd, env: { ...this.env, ...env } };
  }

  folder(name: string): string {
    mkdirSync(join(this.home, name), { recursive: true });
    return join(this.home, name);
  }

  /** Writes text as it is, and anything else as JSON. */
  write(file: string, content: string | object): string {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, typeof content === "string" ? content : JSON.stringify(content));
    return file;
  }

  /** Writes the user's Hoarder settings. A busy machine must not cut the last checkpoint short. */
  configure(settings: object): string {
    return this.write(join(this.agent, "session-hoarder.json"), { debounceMs: NEVER, shutdownTimeoutMs: 30_000, ...settings });
  }

  /** The user's Hoarder settings as they now are. */
  settings(): any {
    return JSON.parse(readFileSync(join(this.agent, "session-hoarder.json"), "utf8"));
  }

  configurePi(settings: object): void {
    this.write(join(this.agent, "settings.json"), {
      defaultProvider: "mock",
      defaultModel: "scripted",
      enableInstallTelemetry: false,
      cacheWarming: "off",
      quietStartup: true,
      // In this mode a line that is too wide ends Pi, and is not just clipped.
      tuiMode: "regular",
      retry: { enabled: false },
      compaction: { keepRecentTokens: 20 },
      ...settings,
    });
  }

  /** Writes a session as an earlier Pi would have, by default in the project's session folder. */
  oldSession(id: string, folder = join(this.agent, "sessions", `-${this.project.replaceAll("/", "-")}--`)): string {
    const timestamp = "2026-03-01T10:00:00.000Z";
    const message = { role: "user", content: `Prompt of ${id}`, timestamp: 0 };
    const entries = [
      { type: "session", version: 3, id, timestamp, cwd: this.project },
      { type: "message", id: "00000001", parentId: null, timestamp, message },
    ];
    const text = entries.map((entry) => `${JSON.stringify(entry)}\n`).join("");
    return this.write(join(folder, `2026-03-01T10-00-00-000Z_${id}.jsonl`), text);
  }

  sessionFiles(folder = join(this.agent, "sessions")): string[] {
    const names = readdirSync(folder, { recursive: true, encoding: "utf8" });
    return names.filter((name) => name.endsWith(".jsonl")).map((name) => join(folder, name));
  }

  git(...args: string[]): Promise<string> {
    return output("git", ["-c", "user.name=Tester", "-c", "user.email=tester@example.com", ...args], this.place());
  }

  /** Runs the `hoarder` command, with no terminal. */
  hoarder(args: readonly string[], env: Variables = {}): Promise<Ended> {
    return run(CLI, args, this.place({ env }));
  }

  /** Its exit status and its JSON report. */
  async report(...args: string[]): Promise<[status: number | null, json: any]> {
    const { status, stdout } = await this.hoarder(["--json", ...args]);
    return [status, JSON.parse(stdout)];
  }

  /** Runs `pi -p`, which takes the prompts in turn. */
  print(prompts: readonly string[], launch: Launch = {}): Promise<Ended> {
    return run(process.execPath, [...piArguments(launch), "-p", ...prompts], this.place(launch));
  }

  /** Starts Pi in RPC mode, and waits until it answers. */
  async rpc(launch: Launch = {}): Promise<Rpc> {
    const pi = new Rpc([...piArguments(launch), "--mode", "rpc"], this.place(launch));
    this.defer(() => pi.kill());
    await pi.file();
    return pi;
  }

  /** Starts Pi in a terminal of its own. */
  tui(launch: Launch = {}): Promise<Tui> {
    return this.terminal([process.execPath, ...piArguments(launch)], launch);
  }

  /** The same for any program. */
  async terminal(command: readonly string[], launch: Launch = {}): Promise<Tui> {
    const terminal = new Tui(join(this.home, `tmux-${this.#cleanups.length}`), this.place(launch));
    this.defer(() => terminal.kill());
    await terminal.start(command);
    return terminal;
  }
}

function piArguments({ extensions = [ROOT], args = [] }: Launch): string[] {
  return [PI, ...extensions.flatMap((extension) => ["-e", extension]), ...args];
}
