/** The turns until a scheduled compaction. They are counted in the session, so a resume needs no state. */

import type { SessionEntry } from "@earendil-works/pi-coding-agent";

import type { Colour } from "../screen.ts";
import type { Settings } from "./settings.ts";

/** A turn is one prompt of the user's, as in `keep:N`. Without a schedule there is no answer. */
export function turnsLeft({ turnsBeforeCompact }: Settings, branch: readonly SessionEntry[]): number | undefined {
  if (turnsBeforeCompact === 0) return undefined;
  const since = branch.slice(branch.findLastIndex(({ type }): boolean => type === "compaction") + 1);
  const turns = since.filter((entry): boolean => entry.type === "message" && entry.message.role === "user");
  return Math.max(turnsBeforeCompact - turns.length, 0);
}

/** What follows the footer's dot, and the dot's colour. Without compaction settings there is no mark. */
export function mark(settings: Settings, branch: readonly SessionEntry[]): { text: string; colour: Colour } | undefined {
  const left = turnsLeft(settings, branch);
  if (left === undefined) return (settings.blocks.global ?? settings.blocks.project) && { text: "GD: --", colour: "dim" };
  const share = left / settings.turnsBeforeCompact;
  const colour = share > 0.25 ? "success" : share > 0.125 ? "warning" : "error";
  return { text: `GD: ${left.toString(16).toUpperCase().padStart(2, "0")}`, colour };
}
