/** The commands that search. */

import type { ExtensionAPI, ExtensionCommandContext } from "@earendil-works/pi-coding-agent";

import { runFresh } from "../commands/command.ts";
import type { Link } from "../link.ts";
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

export function run(name: Name, line: string, { pi, ctx, link }: Host): Promise<void> {
  const commands = { search, archive, "goose-search": gooseSearch, "goose-sessions": gooseSessions };
  return runFresh(line, ctx, link, (call) => (name === "search" && call.words[0] === "--deep" ? deep(call, pi) : commands[name](call)));
}
