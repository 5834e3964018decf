/** `/hoarder`: finds the subcommand, and turns whatever goes wrong into an answer. */

import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";

import { gitDisable, gitEnable } from "../archive/git.ts";
import { restore, restoreAll } from "../archive/restore.ts";
import { status } from "../archive/status.ts";
import { repair, verify } from "../archive/verify.ts";
import type { Link } from "../link.ts";
import { prune } from "../replica/prune.ts";
import { pull } from "../replica/pull.ts";
import { storageLocal, storageS3 } from "../replica/storage.ts";
import { sync } from "../replica/sync.ts";
import { messageOf, plain, Screen } from "../screen.ts";
import type { Command, Completion } from "./command.ts";

const COMMANDS: readonly Command[] = [status, sync, restore, restoreAll, verify, repair, storageS3, storageLocal, pull, prune, gitEnable, gitDisable];

export async function run(line: string, ctx: ExtensionCommandContext, link: Link): Promise<void> {
  const screen = new Screen(ctx);
  // The core's hints spell a repair as the `hoarder` command does.
  const typed = line.trim().split(/\s+/).join(" ").replace(/^verify --repair$/, repair.name) || status.name;
  const command = COMMANDS.find((it): boolean => typed === it.name) ?? COMMANDS.find((it): boolean => follows(typed, it));
  if (!command) return screen.answer(typed === "help" ? "info" : "error", usage(typed));
  try {
    const words = typed.slice(command.name.length).split(" ").filter(Boolean);
    await command.run({ ...(await link.core()), ctx, screen, words });
  } catch (error) {
    // The core ends a command in this way when the user declines a download.
    if (messageOf(error) === "cancelled") screen.answer("info", ["Cancelled"]);
    else screen.answer("error", [`hoarder: ${spelledForPi(messageOf(error))}`]);
  }
}

export async function complete(typed: string, link: Link): Promise<(Completion & { label: string })[] | null> {
  const parent = COMMANDS.find((it): boolean => follows(typed, it));
  const choices = parent
    ? await ownChoices(parent, link)
    : COMMANDS.map(({ name, description }): Completion => ({ value: name, description }));
  // With nothing left to add, Enter must send the line and not take the completion.
  const matches = choices.filter(({ value }): boolean => value.startsWith(typed));
  if (matches.length === 0 || matches.some(({ value }): boolean => value === typed)) return null;
  return matches.map(({ value, description }) => ({ value, label: plain(value), description: plain(description) }));
}

/** The core's hints name the `hoarder` command, which a user of the extension need not have. These do the same here. */
function spelledForPi(message: string): string {
  return message.replace(/`(hoarder (?:storage s3|pull|verify --repair))`/g, "`/$1`");
}

function follows(typed: string, command: Command): boolean {
  return command.takes !== undefined && typed.startsWith(`${command.name} `);
}

async function ownChoices(command: Command, link: Link): Promise<Completion[]> {
  try {
    const choices = (await command.complete?.(await link.core())) ?? [];
    return choices.map((choice): Completion => ({ ...choice, value: `${command.name} ${plain(choice.value)}` }));
  } catch {
    // Running the command will say why.
    return [];
  }
}

function usage(typed: string): string[] {
  const rows = COMMANDS.map(
    ({ name, takes, description }): string => `/hoarder ${`${name} ${takes ?? ""}`.padEnd(30)}${description}`,
  );
  return typed === "help" ? rows : [`There is no /hoarder ${typed}. These exist:`, ...rows];
}
