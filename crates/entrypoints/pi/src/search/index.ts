/** The commands that search, each of which turns whatever goes wrong into an answer. */

import type { ExtensionAPI, ExtensionCommandContext } from "@earendil-works/pi-coding-agent";

import type { Call } from "../commands/command.ts";
import type { Link } from "../link.ts";
import { messageOf, Screen } from "../screen.ts";
import { archive } from "./archive.ts";
import { deep } from "./deep.ts";
import { gooseSearch, gooseSessions } from "./goose.ts";
import { search } from "./search.ts";

type Name = "search" | "archive" | "goose-search" | "goose-sessions";

interface Host {
  readonly pi: ExtensionAPI;
  readonly ctx: ExtensionCommandContext;
  readonly link: Link;
}

export async function run(name: Name, line: string, { pi, ctx, link }: Host): Promise<void> {
  const screen = new Screen(ctx);
  try {
    const call: Call = { ...(await link.fresh()), ctx, screen, words: line.split(/\s+/).filter(Boolean) };
    if (name === "search" && call.words[0] === "--deep") return await deep(call, pi);
    await { search, archive, "goose-search": gooseSearch, "goose-sessions": gooseSessions }[name](call);
  } catch (error) {
    screen.answer("error", [`hoarder: ${messageOf(error)}`]);
  }
}
