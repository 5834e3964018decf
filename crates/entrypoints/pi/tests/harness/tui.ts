import assert from "node:assert/strict";

import { output, type Place, run } from "./process.ts";
import { until } from "./until.ts";

/** Pi or another program in a terminal, on a tmux server of its own. */
export class Tui {
  readonly #server: readonly string[];
  readonly #place: Place;

  constructor(socket: string, place: Place) {
    this.#server = ["-u", "-S", socket, "-f", "/dev/null"];
    this.#place = place;
  }

  async start(command: readonly string[]): Promise<void> {
    // The shell outlives it, so that the last screen and the exit status can be read.
    const shell = ["sh", "-c", '"$@"; echo "Exited with $?"; read -r _', "sh"];
    await this.#tmux("new-session", "-d", "-x", "100", "-y", "50", ...shell, ...command);
  }

  screen(): Promise<string> {
    return this.#tmux("capture-pane", "-p");
  }

  /** The screen with its colours' codes. */
  painted(): Promise<string> {
    return this.#tmux("capture-pane", "-p", "-e");
  }

  /** Waits until the screen matches, and gives the match. */
  async shows(pattern: RegExp): Promise<RegExpExecArray> {
    let screen = "";
    return until(() => `${pattern} on this screen:\n${screen}`, async () => pattern.exec((screen = await this.screen())));
  }

  /** Types on an empty line, and waits until Pi has drawn the text. */
  async type(text: string): Promise<void> {
    await this.#tmux("send-keys", "-l", text);
    await this.shows(new RegExp(`─\\n\\s*${text.trim().replace(/[^\w ]/g, "\\$&")}\\s*\\n─`));
  }

  /** Presses keys by tmux's names, such as `Enter`, `Tab` and `C-u`. */
  async press(...keys: string[]): Promise<void> {
    await this.#tmux("send-keys", ...keys);
  }

  /** Waits until the screen no longer matches. */
  async hides(pattern: RegExp): Promise<void> {
    let screen = "";
    await until(() => `no ${pattern} on this screen:\n${screen}`, async () => !pattern.test((screen = await this.screen())));
  }

  async resize(columns: number, rows: number): Promise<void> {
    await this.#tmux("resize-window", "-x", String(columns), "-y", String(rows));
  }

  async submit(line: string): Promise<void> {
    await this.type(line);
    await this.press("Enter");
  }

  /** Waits for a question, and answers it with a line. */
  async answer(question: RegExp, text = ""): Promise<void> {
    await this.shows(question);
    if (text) await this.#tmux("send-keys", "-l", text);
    await this.press("Enter");
  }

  async quit(): Promise<void> {
    await this.press("C-d");
    await this.exits(0);
  }

  async exits(expected: number): Promise<void> {
    const { 1: status, input: screen } = await this.shows(/Exited with (\d+)/);
    assert.equal(Number(status), expected, screen);
  }

  async kill(): Promise<void> {
    await run("tmux", [...this.#server, "kill-server"], this.#place);
  }

  #tmux(...args: string[]): Promise<string> {
    return output("tmux", [...this.#server, ...args], this.#place);
  }
}
