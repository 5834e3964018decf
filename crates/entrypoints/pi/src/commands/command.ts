/** The types of `/hoarder`'s subcommands, and of what they are called with. */

import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";

import type { Core, Link } from "../link.ts";
import { answering, type Screen } from "../screen.ts";

export interface Call extends Core {
  readonly ctx: ExtensionCommandContext;
  readonly screen: Screen;
  /** The words after the command's name. */
  readonly words: readonly string[];
}

export interface Completion {
  readonly value: string;
  readonly description: string;
}

export interface Command {
  /** The words that invoke the command, such as `git enable`. */
  readonly name: string;
  readonly description: string;
  /** The arguments, as shown in the usage. A command without this takes none. */
  readonly takes?: string;
  readonly run: (call: Call) => Promise<void>;
  readonly complete?: (core: Core) => Promise<Completion[]>;
}

/** Runs a command once the latest messages are archived and indexed. */
export function runFresh(line: string, ctx: ExtensionCommandContext, link: Link, run: Command["run"]): Promise<void> {
  const words = line.split(/\s+/).filter(Boolean);
  return answering(ctx, async (screen): Promise<void> => run({ ...(await link.fresh()), ctx, screen, words }));
}
