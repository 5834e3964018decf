/** `/hoarder`: finds the subcommand, and shows any error to the user. */

import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";

import { gitDisable, gitEnable } from "../archive/git.ts";
import { restore, restoreAll } from "../archive/restore.ts";
import { status } from "../archive/status.ts";
import { repair, verify } from "../archive/verify.ts";
import type { Link } from "../link.ts";
import { prune } from "../replica/prune.ts";
import { pull } from "../replica/pull.ts";
import { storageAllow, storageDeny, storageLocal, storageS3 } from "../replica/storage.ts";
import { sync } from "../replica/sync.ts";
import { answering, plain, Screen } from "../screen.ts";
import type { Command, Completion } from "./command.ts";

const COMMANDS: readonly Command[] = [status, sync, restore, restoreAll, verify, repair, storageS3, storageLocal, storageAllow, storageDeny, pull, prune, gitEnable, gitDisable];

export async function run(line: string, ctx: ExtensionCommandContext, link: Link): Promise<void> {
  // Accept `verify --repair` too, because the core's hints use the CLI's spelling.
  const typed = line.trim().split(/\s+/).join(" ").replace(/^verify --repair$/, repair.name) || status.name;
  const command = COMMANDS.find((known): boolean => typed === known.name) ?? COMMANDS.find((known): boolean => follows(typed, known));
  if (!command) return new Screen(ctx).answer(typed === "help" ? "info" : "error", usage(typed));
  const words = typed.slice(command.name.length).split(" ").filter(Boolean);
  return answering(ctx, async (screen): Promise<void> => command.run({ ...(await link.core()), ctx, screen, words }));
}

export async function complete(typed: string, link: Link): Promise<(Completion & { label: string })[] | null> {
  const parent = COMMANDS.find((known): boolean => follows(typed, known));
  const choices = parent
    ? await ownChoices(parent, link)
    : COMMANDS.map(({ name, description }): Completion => ({ value: name, description }));
  // If the line is already complete, offer nothing, so that Enter sends it.
  const matches = choices.filter(({ value }): boolean => value.startsWith(typed));
  if (matches.length === 0 || matches.some(({ value }): boolean => value === typed)) return null;
  return matches.map(({ value, description }) => ({ value, label: plain(value), description: plain(description) }));
}

function follows(typed: string, command: Command): boolean {
  return command.takes !== undefined && typed.startsWith(`${command.name} `);
}

async function ownChoices(command: Command, link: Link): Promise<Completion[]> {
  try {
    const choices = (await command.complete?.(await link.core())) ?? [];
    return choices.map((choice): Completion => ({ ...choice, value: `${command.name} ${plain(choice.value)}` }));
  } catch {
    // Offer no completions. Running the command reports the error.
    return [];
  }
}

function usage(typed: string): string[] {
  const rows = COMMANDS.map(
    ({ name, takes, description }): string => `/hoarder ${`${name} ${takes ?? ""}`.padEnd(30)}${description}`,
  );
  return typed === "help" ? rows : [`There is no /hoarder ${typed}. The commands are:`, ...rows];
}
