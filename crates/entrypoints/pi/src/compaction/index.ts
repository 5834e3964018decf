/** Compaction's events and commands. Until the user asks for something, Pi compacts as it always has. */

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";

import { answering, Screen } from "../screen.ts";
import type { Compactor } from "./compactor.ts";
import { mark, turnsLeft } from "./countdown.ts";
import { DEFAULTS, readSettings, type Settings } from "./settings.ts";

export function addCompaction(pi: ExtensionAPI, compactor: Compactor): void {
  let settings = DEFAULTS;
  let drawn: string | undefined;

  const draw = (ctx: ExtensionContext): void => {
    const now = mark(settings, ctx.sessionManager.getBranch());
    if (JSON.stringify(now) !== drawn) new Screen(ctx).countdown(now);
    drawn = JSON.stringify(now);
  };
  const load = (ctx: ExtensionContext): Settings => {
    const known = settings.problems;
    settings = readSettings(ctx);
    for (const problem of settings.problems) if (!known.includes(problem)) new Screen(ctx).alert("warning", problem);
    draw(ctx);
    return settings;
  };
  const moved = (_event: unknown, ctx: ExtensionContext): void => {
    compactor.dropRequest();
    draw(ctx);
  };

  pi.on("session_start", (_event, ctx): void => {
    drawn = undefined;
    load(ctx);
  });
  pi.on("session_tree", moved);
  pi.on("session_compact", moved);
  // The prompt is in the session by the time that a reply starts.
  pi.on("message_start", ({ message }, ctx): void => (message.role === "assistant" ? draw(ctx) : undefined));
  pi.on("session_before_compact", (event, ctx) => compactor.serve(event, ctx, settings.replacePiCompaction));
  pi.on("agent_start", (): void => compactor.agentStarted());
  pi.on("agent_before_settle", (event, ctx) => compactor.beforeSettle(event, ctx, turnsLeft(settings, ctx.sessionManager.getBranch()) === 0));
  pi.on("agent_settled", ({ aborted }, ctx): Promise<void> => {
    draw(ctx);
    return compactor.settled(ctx, aborted);
  });

  pi.registerCommand("goose-compact", {
    description: "Compact now, with no model; keep:N keeps the last N turns as they are",
    handler: (line, ctx): Promise<void> => answering(ctx, (screen) => compact(line.trim(), ctx, screen, compactor)),
  });
  pi.registerCommand("goose-settings", {
    description: "Edit the global and project settings of compaction",
    handler: (_line, ctx): Promise<void> =>
      answering(ctx, async (screen) => (await import("./settings-dialog.ts")).editSettings(ctx, screen, (): Settings => load(ctx))),
  });
}

async function compact(line: string, ctx: ExtensionContext, screen: Screen, compactor: Compactor): Promise<void> {
  const keep = /^keep:\s*(\d{1,9})$/.exec(line)?.[1];
  if (line && !keep) throw new Error("/goose-compact takes only keep:N, the number of turns to keep. To give instructions, use /compact");
  const { outcome, text } = await compactor.compact(ctx, keep ? Number(keep) : undefined);
  if (text) screen.answer("info", [text], { outcome });
}
