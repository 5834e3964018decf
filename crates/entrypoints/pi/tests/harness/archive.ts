import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

import { CLI } from "./paths.ts";
import { output, type Place, run } from "./process.ts";
import { until } from "./until.ts";

/** The archive as the `hoarder` command sees it. */
export class Archive {
  readonly #place: Place;

  constructor(place: Place) {
    this.#place = place;
  }

  /** The JSON report of a command that must succeed. */
  async json<T = any>(...args: string[]): Promise<T> {
    return JSON.parse(await output(CLI, ["--json", ...args], this.#place));
  }

  /** The ids of the archived sessions, in order. */
  async ids(): Promise<string[]> {
    const { stdout } = await run(CLI, ["--json", "sessions"], this.#place);
    return (JSON.parse(stdout) as { id: string }[]).map(({ id }) => id).toSorted();
  }

  /** The newest revision's text, or none. */
  async cat(session: string): Promise<string> {
    return (await run(CLI, ["cat", session], this.#place)).stdout;
  }

  /** Whether the archive has the file as it is now. */
  async holds(file: string): Promise<boolean> {
    return (await this.cat(file)) === readFileSync(file, "utf8");
  }

  async catchesUpWith(file: string): Promise<void> {
    await until(`the archive to hold ${file}`, () => this.holds(file));
  }

  async assertSound(): Promise<void> {
    assert.equal((await this.json("verify")).ok, true);
  }
}
