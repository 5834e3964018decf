/** Draws the picker. No line is wider than the terminal, since that would end Pi. */

import type { Theme } from "@earendil-works/pi-coding-agent";
import { truncateToWidth, visibleWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";

import type { Found, Hit, Round } from "../addon.ts";
import { plain } from "../screen.ts";
import { about, caveats, gaps, snippet, title } from "./rows.ts";

/** The lines that Pi's own footer and a little of the conversation keep. */
const RESERVED = 6;
const MOST_SHOWN = 10;
const NARROW = 60;

export interface PickerState {
  found?: Found;
  error?: string;
  /** More results may yet come from tool output. */
  searching?: boolean;
  selected: number;
  here: boolean;
  extraRoots: boolean;
  byDate: boolean;
  previewing: boolean;
  /** The selected round, or why there is none. */
  preview?: Round | string;
}

interface Canvas {
  readonly theme: Theme;
  readonly width: number;
  readonly height: number;
}

export function draw(state: PickerState, input: readonly string[], canvas: Canvas): string[] {
  const { theme, width, height } = canvas;
  const rule = theme.fg("border", "─".repeat(width));
  const modes = [state.here ? "this directory" : "all sessions", state.byDate ? "by date" : "by relevance", ...(state.extraRoots ? [] : ["no extra roots"])];
  const top = [rule, `${theme.bold("Search")}  ${theme.fg("muted", modes.join(" · "))}`, ...input];
  const caveat = (state.found ? gaps(state.found) : []).map((gap): string => theme.fg("warning", gap));
  const bottom = [...caveat, ...help(state, canvas), rule];

  const room = Math.max(height - RESERVED - top.length - bottom.length, 2);
  const previewRoom = state.previewing ? Math.max(Math.floor(room / 2), 2) : 0;
  const middle = [...list(state, Math.min(Math.max(Math.floor((room - previewRoom - 1) / 2), 1), MOST_SHOWN), canvas), ...preview(state, previewRoom, canvas)];
  return [...top, ...middle, ...bottom].map((line): string => truncateToWidth(line, width, "…"));
}

function help({ found, selected }: PickerState, { theme, width }: Canvas): string[] {
  const foreign = (found?.hits[selected]?.provider ?? "pi") !== "pi";
  const keys = [...(foreign ? ["enter continue"] : ["enter resume", "alt+j jump"]), "alt+p preview", "tab scope", "alt+r roots", "ctrl+s sort", "esc close"];
  const rows: string[] = [];
  for (const key of keys) {
    const joined = `${rows.at(-1)} · ${key}`;
    if (rows.length > 0 && joined.length <= width) rows[rows.length - 1] = joined;
    else rows.push(key);
  }
  return rows.slice(0, 4).map((text): string => theme.fg("dim", text));
}

function list({ found, error, searching, selected, here }: PickerState, shown: number, canvas: Canvas): string[] {
  const { theme } = canvas;
  if (error) return wrapTextWithAnsi(theme.fg("error", plain(error)), canvas.width).slice(0, 4);
  if (!found || (found.hits.length === 0 && searching)) return [theme.fg("muted", "  Searching…")];
  if (found.hits.length === 0) return [theme.fg("muted", `  Nothing matches${here ? " in this directory; tab searches all" : ""}`)];
  const first = Math.max(Math.min(selected - Math.floor(shown / 2), found.hits.length - shown), 0);
  const mixed = found.hits.some(({ provider }): boolean => provider !== "pi");
  const rows = found.hits.slice(first, first + shown).flatMap((hit, index): string[] => row(hit, first + index === selected, mixed, canvas));
  return [...rows, theme.fg("dim", `  ${selected + 1}/${found.hits.length}${found.more ? "+" : ""}`)];
}

function row(hit: Hit, selected: boolean, mixed: boolean, { theme, width }: Canvas): string[] {
  // On a narrow terminal, the date gives way to the title.
  const right = truncateToWidth(plain(about(width < NARROW ? { ...hit, at: undefined } : hit, mixed)), Math.floor(width / 2), "…");
  const left = truncateToWidth(plain(title(hit)), Math.max(width - visibleWidth(right) - 4, 1), "…", true);
  const heading = `${selected ? theme.fg("accent", `→ ${theme.bold(left)}`) : `  ${left}`}  ${theme.fg("dim", right)}`;
  if (!hit.role) return [heading];

  const label = `    ${plain(hit.role)}${caveats(hit)}: `;
  // On a narrow terminal, the text before the first match gives way to it.
  const [before = "", ...rest] = hit.snippet;
  const lead = Array.from(before).slice(-Math.max(Math.floor((width - label.length) / 4), 1)).join("");
  const fitted = { ...hit, snippet: [rest.length === 0 || lead === before ? before : `…${lead}`, ...rest] };
  const match = (text: string): string => theme.bold(theme.fg("warning", plain(text)));
  return [heading, theme.fg("dim", label) + snippet(fitted, match, (text): string => theme.fg("muted", plain(text)))];
}

function preview(state: PickerState, room: number, { theme, width }: Canvas): string[] {
  const hit = state.found?.hits[state.selected];
  if (room === 0 || !hit) return [];
  const rule = theme.fg("borderMuted", "╌".repeat(width));
  const round = state.preview ?? "Reading…";
  if (typeof round === "string") return [rule, theme.fg("muted", plain(round))];

  const own = round.text.trim();
  const parts = [
    ["you", round.prompt?.trim() === own ? undefined : round.prompt],
    [hit.speaker === "person" ? "you" : (hit.role ?? ""), fromMatch(own, hit.snippet[1])],
    ["answer", own.startsWith(round.answer?.trim() ?? "") ? undefined : round.answer],
  ].filter((part): part is [string, string] => Boolean(part[1]));
  const share = Math.max(Math.floor((room - 1) / Math.max(parts.length, 1)), 1);
  const paragraph = ([who, text]: [string, string]): string[] =>
    wrapTextWithAnsi(`${theme.fg("accent", `${plain(who)}:`)} ${plain(text.slice(0, share * width * 2).replace(/\s+/g, " "))}`, width).slice(0, share);
  return [rule, ...parts.flatMap(paragraph)].slice(0, room);
}

/** A long text from a little before its match. */
function fromMatch(text: string, match: string | undefined): string {
  const start = text.lastIndexOf(" ", text.indexOf(match ?? "") - 60);
  return start > 0 ? `…${text.slice(start + 1)}` : text;
}
