/** The mark in Pi's footer. */

import type { LiveStatus } from "./addon.ts";
import { type Colour, plain, type Screen, spelledForPi } from "./screen.ts";

type State = LiveStatus["state"];

const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const FRAME_MS = 100;

const MARKS: Record<State, readonly [text: string, colour: Colour]> = {
  current: ["◇hoard", "dim"],
  pending: ["↑1 hoard", "warning"],
  running: [`${SPINNER.charAt(0)}hoard`, "accent"],
  failed: ["!hoard", "error"],
  off: ["○hoard off", "dim"],
};

export class Footer {
  readonly #screen: Screen;
  #spinner: NodeJS.Timeout | undefined;
  #stopped = false;
  #state: State | undefined;
  #damage = "";

  constructor(screen: Screen) {
    this.#screen = screen;
  }

  /** Names what is damaged beside the mark of a failure, or stops doing so. */
  showDamage(text: string | undefined): void {
    this.#damage = text ? ` ${plain(spelledForPi(text))}` : "";
    if (this.#state === "failed") this.show(this.#state);
  }

  show(state: State): void {
    this.#state = state;
    clearInterval(this.#spinner);
    if (this.#stopped) return;
    const [text, colour] = MARKS[state];
    this.#screen.status(state === "failed" ? text + this.#damage : text, colour);
    if (state === "running" && this.#screen.mode === "tui") {
      let frame = 0;
      const turn = (): void => this.#screen.status(`${SPINNER.charAt(++frame % SPINNER.length)}hoard`, colour);
      this.#spinner = setInterval(turn, FRAME_MS).unref();
    }
  }

  stop(): void {
    this.#stopped = true;
    clearInterval(this.#spinner);
  }
}
