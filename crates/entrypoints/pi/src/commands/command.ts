/** What a subcommand of `/hoarder` is, and what it gets. */

import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";

import type { Core } from "../link.ts";
import type { Screen } from "../screen.ts";

export interface Call extends Core {
  readonly ctx: ExtensionCommandContext;
  readonly screen: Screen;
  /** The words after the subcommand's name. */
  readonly words: readonly string[];
}

export interface Completion {
  readonly value: string;
  readonly description: string;
}

export interface Command {
  /** The words that it starts with, such as `git enable`. */
  readonly name: string;
  readonly description: string;
  /** What may follow the name. A command without this takes nothing more. */
  readonly takes?: string;
  readonly run: (call: Call) => Promise<void>;
  readonly complete?: (core: Core) => Promise<Completion[]>;
}
