/** Results as plain text, for where there is no picker. */

import type { Found, Hit } from "../addon.ts";
import { when } from "../words.ts";

export const INCOMPLETE = "The index is still being built, so these results are incomplete";

/** Pi is named as the source only among other agents. */
export function about(hit: Hit, mixed = hit.provider !== "pi"): string {
  const place = [...(mixed ? [`${hit.provider} ·`] : []), hit.project ?? "no project", ...(hit.root ? [`in ${hit.root}`] : [])].join(" ");
  return hit.at ? `${place}  ${when(hit.at)}` : place;
}

export function nameOf({ provider, id }: Hit): string {
  return provider === "pi" ? id : `${provider}:${id}`;
}

/** A match in a subagent goes by the title of the session that it is folded under. */
export function title(hit: Hit): string {
  return (hit.under ?? hit).title ?? "(no title)";
}

/** The snippet, with `mark` around each match. */
export function snippet(hit: Hit, mark: (match: string) => string, rest: (text: string) => string = String): string {
  return hit.snippet.map((piece, index): string => (index % 2 === 1 ? mark(piece) : rest(piece))).join("");
}

export function marked(hit: Hit): string {
  return snippet(hit, (match): string => `«${match}»`);
}

export function caveats({ under, partial, byMeaning, abandoned }: Hit): string {
  return (under ? " (in a subagent)" : "") + (partial ? " (some words)" : "") + (byMeaning ? " (similar meaning)" : "") + (abandoned ? " (other branch)" : "");
}

/** What a search could not look at. */
export function gaps({ incomplete, semanticGap }: Found): string[] {
  return [...(incomplete ? [INCOMPLETE] : []), ...(semanticGap ? [`Note: ${semanticGap}`] : [])];
}

export function listing(found: Found): string[] {
  return [...(found.hits.length > 0 ? found.hits.flatMap(row) : ["Nothing matches"]), ...gaps(found)];
}

function row(hit: Hit): string[] {
  return [`${title(hit)}  ${about(hit)}  ${hit.id}`, ...(hit.role ? [`  ${hit.role}${caveats(hit)}: ${marked(hit)}`] : [])];
}
