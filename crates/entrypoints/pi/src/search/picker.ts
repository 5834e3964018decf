/** The session picker: its keys, and its searches as the user types. */

import type { Theme } from "@earendil-works/pi-coding-agent";
import { type Component, type Focusable, Input, type KeyId, matchesKey, type TUI } from "@earendil-works/pi-tui";

import type { Hit, Hoarder } from "../addon.ts";
import { messageOf } from "../screen.ts";
import { draw, type PickerState } from "./picker-view.ts";

const LIMIT = 50;
/** Searching tool output and searching by meaning are slower, so they wait for a pause in the typing. */
const PAUSE_MS = 150;
/** How often the search is repeated while the index is being built. */
const REFRESH_MS = 1000;

export interface Choice {
  readonly hit: Hit;
  /** Go to the matched round, and not to where the session ended. */
  readonly jump: boolean;
}

interface Options {
  readonly tui: TUI;
  readonly theme: Theme;
  readonly hoarder: Hoarder;
  readonly cwd: string;
  readonly query: string;
  readonly done: (choice: Choice | undefined) => void;
}

export class Picker implements Component, Focusable {
  readonly #options: Options;
  readonly #input = new Input({ placeholder: "words, a path, error text or a question" });
  readonly #state: PickerState = { selected: 0, here: false, extraRoots: true, byDate: false, previewing: false };
  /** Counts the searches. Only the latest one's answer is shown. */
  #searches = 0;
  /** Ends when the list belongs to what is typed. */
  #current: Promise<void> = Promise.resolve();
  #timer: NodeJS.Timeout | undefined;

  constructor(options: Options) {
    this.#options = options;
    this.#input.handleInput(options.query);
    this.#restart();
  }

  get focused(): boolean {
    return this.#input.focused;
  }

  set focused(value: boolean) {
    this.#input.focused = value;
  }

  render(width: number): string[] {
    const { theme, tui } = this.#options;
    return draw(this.#state, this.#input.render(Math.max(width, 4)), { theme, width, height: tui.terminal.rows });
  }

  invalidate(): void {
    this.#input.invalidate();
  }

  dispose(): void {
    this.#searches++;
    clearTimeout(this.#timer);
  }

  handleInput(data: string): void {
    const keys: [KeyId, () => void][] = [
      ["escape", (): void => this.#options.done(undefined)],
      ["ctrl+c", (): void => this.#options.done(undefined)],
      ["enter", (): void => void this.#choose(false)],
      ["alt+j", (): void => void this.#choose(true)],
      ["up", (): void => this.#move(-1)],
      ["down", (): void => this.#move(1)],
      ["alt+p", (): void => this.#togglePreview()],
      ["tab", (): void => this.#toggle("here")],
      ["alt+r", (): void => this.#toggle("extraRoots")],
      ["ctrl+s", (): void => this.#toggle("byDate")],
    ];
    const action = keys.find(([key]): boolean => matchesKey(data, key))?.[1] ?? ((): void => this.#type(data));
    action();
    this.#options.tui.requestRender();
  }

  #type(data: string): void {
    const before = this.#input.getValue();
    this.#input.handleInput(data);
    if (this.#input.getValue() !== before) this.#restart();
  }

  #toggle(option: "here" | "extraRoots" | "byDate"): void {
    this.#state[option] = !this.#state[option];
    this.#restart();
  }

  #togglePreview(): void {
    this.#state.previewing = !this.#state.previewing;
    void this.#preview();
  }

  #move(step: number): void {
    const count = this.#state.found?.hits.length || 1;
    this.#state.selected = (this.#state.selected + step + count) % count;
    void this.#preview();
  }

  /** A fast typist's Enter is meant for the results of all that was typed. */
  async #choose(jump: boolean): Promise<void> {
    await this.#current;
    const hit = this.#selected();
    if (hit) this.#options.done({ hit, jump });
  }

  #selected(): Hit | undefined {
    return this.#state.found?.hits[this.#state.selected];
  }

  #restart(): void {
    this.#state.selected = 0;
    this.#current = this.#search(true);
  }

  async #search(conversationOnly: boolean): Promise<void> {
    const [state, own, query] = [this.#state, ++this.#searches, this.#input.getValue()];
    const { hoarder, cwd, tui } = this.#options;
    clearTimeout(this.#timer);
    try {
      const scope = { cwd: state.here ? cwd : undefined, ownOnly: !state.extraRoots, byDate: state.byDate };
      const found = await hoarder.search({ query, sessions: true, typing: true, limit: LIMIT, conversationOnly, semantic: !conversationOnly, ...scope });
      if (own !== this.#searches) return;
      // The cursor stays on the session that the user has moved it to.
      const moved = state.selected > 0 ? this.#selected()?.handle : undefined;
      const selected = Math.max(0, found.hits.findIndex(({ handle }): boolean => handle === moved));
      const wider = conversationOnly && query.trim() !== "";
      const searching = wider && (!found.more || found.hits.some((hit): boolean => hit.partial));
      Object.assign(state, { found, selected, searching, error: undefined });
      if (wider || found.incomplete) {
        this.#timer = setTimeout((): void => void this.#search(false), wider ? PAUSE_MS : REFRESH_MS).unref();
      }
      void this.#preview();
    } catch (error) {
      if (own === this.#searches) Object.assign(state, { found: undefined, searching: false, error: messageOf(error) });
    }
    tui.requestRender();
  }

  async #preview(): Promise<void> {
    const [state, hit] = [this.#state, this.#selected()];
    state.preview = undefined;
    if (!state.previewing || !hit) return;
    const round = hit.entryId ? this.#options.hoarder.round(hit.handle, hit.entryId) : Promise.resolve("Type to find a passage");
    const preview = await round.catch(messageOf);
    if (hit !== this.#selected()) return;
    state.preview = preview;
    this.#options.tui.requestRender();
  }
}
