/** `/goose-settings`. */

import { existsSync } from "node:fs";

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";

import type { Screen } from "../screen.ts";
import { fileOf, MOST_TURNS, type Scope, type Settings, type Values, writeSetting } from "./settings.ts";

interface Row {
  readonly scope: Scope;
  readonly key: keyof Values;
  readonly label: string;
}

const TITLE = "Compaction settings";
const DONE = "Done";
const NAMES: Record<keyof Values, string> = { turnsBeforeCompact: "Turns before compacting", replacePiCompaction: "Replace Pi's compaction" };
const UNSET: Record<Scope, string> = { global: "not set (off)", project: "as global" };

/** `load` reads the settings and puts them into effect. */
export async function editSettings(ctx: ExtensionContext, screen: Screen, load: () => Settings): Promise<void> {
  const trusted = ctx.isProjectTrusted();
  const scopes: Scope[] = trusted ? ["global", "project"] : ["global"];
  const caveat = trusted ? [] : ["Pi does not trust this project, so only the global settings apply"];
  for (;;) {
    const settings = load();
    const rows = scopes.flatMap((scope): Row[] => rowsOf(scope, settings));
    const labels = rows.map(({ label }): string => label);
    if (!ctx.hasUI) {
      const where = `Change them under "goosedump" in ${scopes.map((scope): string => fileOf(scope, ctx)).join(" or ")}`;
      return screen.answer("info", [...labels, ...caveat, where], settings);
    }
    const row = rows[labels.indexOf((await ctx.ui.select([TITLE, ...caveat].join("\n"), [...labels, DONE])) ?? DONE)];
    if (!row) return;
    const answer = await (row.key === "turnsBeforeCompact" ? askTurns(ctx, row) : askReplace(ctx, row));
    if (!answer) continue;
    const existed = existsSync(fileOf(row.scope, ctx));
    const file = await writeSetting(ctx, row.scope, row.key, answer.value);
    const asks = row.scope === "project" && !existed && existsSync(file);
    screen.answer("info", [`Saved in ${file}`, ...(asks ? ["That file is new, so Pi may ask at its next start whether you trust this project"] : [])]);
  }
}

function rowsOf(scope: Scope, { blocks }: Settings): Row[] {
  return (["turnsBeforeCompact", "replacePiCompaction"] as const).map((key): Row => {
    const value = blocks[scope]?.[key];
    const shown = value === undefined ? UNSET[scope] : value === true ? "on" : value || "off";
    return { scope, key, label: `${scope.padEnd(7)}  ${NAMES[key]}: ${shown}` };
  });
}

async function askTurns(ctx: ExtensionContext, row: Row, mistake = ""): Promise<{ value?: number } | undefined> {
  const title = `${mistake}${NAMES[row.key]} (${row.scope}): 1 to ${MOST_TURNS}, 0 for off, or leave empty to clear the setting`;
  const typed = (await ctx.ui.input(title))?.trim();
  if (typed === undefined) return undefined;
  if (typed === "") return {};
  return /^\d+$/.test(typed) && Number(typed) <= MOST_TURNS ? { value: Number(typed) } : askTurns(ctx, row, "That is not a valid number\n");
}

async function askReplace(ctx: ExtensionContext, { scope, key }: Row): Promise<{ value?: boolean } | undefined> {
  const choices: Record<string, { value?: boolean }> = {
    "off: Pi's model writes the summary": { value: false },
    "on: Hoarder writes it, with no model": { value: true },
    [UNSET[scope]]: {},
  };
  return choices[(await ctx.ui.select(`${NAMES[key]} (${scope}): for /compact and when the context is full`, Object.keys(choices))) ?? ""];
}
