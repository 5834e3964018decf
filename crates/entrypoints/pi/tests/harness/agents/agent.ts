import assert from "node:assert/strict";
import { renameSync, rmSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";

import type { Step } from "../model.ts";
import { CLI } from "../paths.ts";
import { output } from "../process.ts";
import type { Sandbox } from "../sandbox.ts";
import type { Tui } from "../tui.ts";
import { until } from "../until.ts";
import { filesIn } from "./files.ts";

/** What the model learned in one turn, in which it ran `pwd`. */
export interface Turn {
  /** The prompts and replies that came before this turn's prompt. */
  readonly earlier: string[];
  /** Where the command ran. */
  readonly folder: string;
}

/** A session, as its agent is told of it. */
export interface Session {
  readonly id: string;
  readonly path: string;
}

/** What `Turn.earlier` is after turns with these prompts. */
export function turns(...prompts: string[]): string[] {
  return prompts.flatMap((prompt) => [prompt, `Reply to ${prompt}`]);
}

/** A real agent in a sandbox, whose `PATH` it is put on. It talks only to the sandbox's model. */
export abstract class Agent {
  readonly box: Sandbox;
  /** Its command, and its name as a source. */
  readonly name: string;
  /** The project that it works in. Hoarder's commands run elsewhere, unless a test says so. */
  folder: string;

  protected constructor(box: Sandbox, folder: string, name: string, program: string) {
    this.box = box;
    this.folder = folder;
    this.name = name;
    symlinkSync(program, join(box.folder("bin"), name));
    box.env.PATH = [box.folder("bin"), box.env.PATH].join(delimiter);
  }

  /** The folder that holds all that it knows of its sessions. */
  protected abstract readonly state: string;

  /** Where it looks for its project's sessions. */
  abstract get listed(): string;

  /** The arguments of one turn with no terminal: in a new session, in `earlier`, or in a fork of that. */
  protected abstract headless(prompt: string, earlier?: Session, fork?: boolean): string[];

  /** Finds the session's id in what such a turn prints. */
  protected abstract readonly printedId: RegExp;

  /** What it may ask in a terminal, where Enter goes on in the current folder. */
  protected readonly question: RegExp | undefined;

  /** Types the prompt in a terminal, if a resumed session cannot take it as an argument. */
  protected enter?(terminal: Tui, prompt: string): Promise<void>;

  /** Writes its settings, which trust its project. */
  protected setUp(): void {}

  /** Its session files, in order. */
  files(): string[] {
    return filesIn(this.state).filter((file) => this.isSession(file));
  }

  protected isSession(file: string): boolean {
    return file.endsWith(".jsonl");
  }

  protected pathOf(id: string): string | undefined {
    return this.files().find((file) => file.endsWith(`${id}.jsonl`));
  }

  /** Deletes its sessions and databases. */
  wipe(): void {
    rmSync(this.state, { recursive: true, force: true });
    this.setUp();
  }

  /** Renames its project to `path` below the home, and gives the new folder. */
  moveProject(path: string): string {
    renameSync(this.folder, join(this.box.home, path));
    this.folder = join(this.box.home, path);
    this.setUp();
    return this.folder;
  }

  /** The output of a command of its own, which must succeed. */
  command(args: readonly string[]): Promise<string> {
    return output(this.name, args, this.box.place({ cwd: this.folder }));
  }

  /** Starts a session, in which the model takes these steps. */
  start(prompt: string, step: Step = { bash: "pwd" }, ...more: Step[]): Promise<Session> {
    return this.#create(this.headless(this.box.model.script(prompt, step, ...more)));
  }

  fork(parent: Session, prompt: string): Promise<Session> {
    return this.#create(this.headless(prompt, parent, true));
  }

  /** Takes a turn by its own command, with no terminal. */
  async resume(session: Session, prompt: string): Promise<Turn> {
    const printed = await this.command(this.headless(this.#scripted(prompt), session));
    assert.equal(this.printedId.exec(printed)?.[1], session.id, printed);
    return this.#turn(prompt);
  }

  /** Takes a turn in a terminal, through `hoarder resume` with these arguments. */
  resumeByHoarder(args: readonly string[], prompt: string, cwd = this.box.home): Promise<Turn> {
    return this.inTerminal([CLI, "resume", ...args, ...(this.enter ? [] : ["--", prompt])], prompt, cwd);
  }

  /** Runs a command that starts it, with `prompt` unless that is typed, and quits after the reply. */
  async inTerminal(command: readonly string[], prompt: string, cwd = this.box.home): Promise<Turn> {
    this.#scripted(prompt);
    const terminal = await this.box.terminal(command, { cwd });
    await this.enter?.(terminal, prompt);
    await this.#awaitReply(terminal, prompt);
    await this.quit(terminal);
    return this.#turn(prompt);
  }

  protected quit(terminal: Tui): Promise<void> {
    return terminal.quit();
  }

  async #awaitReply(terminal: Tui, prompt: string): Promise<void> {
    let screen = "";
    await until(() => `the reply to ${prompt} on this screen:\n${screen}`, async () => {
      screen = await terminal.screen();
      assert.ok(!screen.includes("Exited with"), screen.trimEnd());
      if (!this.question?.test(screen)) return screen.includes(`Reply to ${prompt}`);
      await terminal.press("Enter");
      await terminal.hides(this.question);
      return false;
    });
  }

  async #create(args: readonly string[]): Promise<Session> {
    const printed = await this.command(args);
    const id = this.printedId.exec(printed)?.[1];
    const path = id && this.pathOf(id);
    assert.ok(id && path, printed);
    return { id, path };
  }

  #scripted(prompt: string): string {
    return this.box.model.script(prompt, { bash: 'echo "Ran in $(pwd)"' });
  }

  #turn(prompt: string): Turn {
    const messages = this.box.model.conversation(prompt);
    const at = messages.findLastIndex(({ role }) => role === "user");
    assert.ok(at >= 0, `the model never received ${prompt}`);
    const result = messages.slice(at).find(({ role }) => role === "tool")?.text ?? "";
    const spoken = messages.slice(0, at).filter(({ role, text }) => text && ["user", "assistant"].includes(role));
    return { earlier: spoken.map(({ text }) => text), folder: /^Ran in (.*)/m.exec(result)?.[1] ?? result };
  }
}
