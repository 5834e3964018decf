/** `/goose-forget` and `/goose-memory-status`. */

import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";

import type { Memory } from "../addon.ts";
import { type Call, runFresh } from "../commands/command.ts";
import { pick } from "../commands/pick.ts";
import type { Link } from "../link.ts";
import { plain } from "../screen.ts";
import { clipped, firstFaults } from "../words.ts";

const LISTED = 100;
const LABEL_LENGTH = 70;

export function run(name: "forget" | "status", line: string, ctx: ExtensionCommandContext, link: Link): Promise<void> {
  return runFresh(line, ctx, link, { forget, status }[name]);
}

async function forget(call: Call): Promise<void> {
  const target = call.words.join(" ") || (await choose(call));
  if (!target) return;
  const forgetting = await call.hoarder.forget(target);
  call.screen.answer("info", [forgetting.text], forgetting);
}

/** The hash of one of this project's latest memories, if the user picks and confirms one. */
async function choose(call: Call): Promise<string | undefined> {
  const { ctx, hoarder, screen } = call;
  if (!ctx.hasUI) throw new Error("say what to forget: /goose-forget <HASH|SOURCE:ID>");
  const memories = await hoarder.recall("", ctx.cwd, LISTED);
  if (memories.length === 0) return void screen.answer("info", ["Nothing is remembered about this project"]);
  const picked = await pick(call, "This project's latest memories; choose one to forget it", memories.map((memory) => ({ ...memory, label: label(memory) })));
  if (!picked) return undefined;
  return (await ctx.ui.confirm("Forget this permanently?", picked.text.split("\n").map(plain).join("\n"))) ? picked.hash : undefined;
}

function label({ hash, kind, text }: Memory): string {
  return `${hash.slice(0, 8)} ${kind}: ${clipped(text, LABEL_LENGTH)}`;
}

async function status({ ctx, hoarder, screen }: Call): Promise<void> {
  const report = await hoarder.memoryStatus(ctx.cwd);
  const rows = report.lines.map(([name = "", text]): string => `${name.padEnd(14)}${text}`);
  screen.answer(report.faults.length > 0 ? "warning" : "info", [...rows, ...firstFaults(report.faults)], report);
}
