/** Choosing from a list of any length, in Pi's own dialog. */

import { plain } from "../screen.ts";
import type { Call } from "./command.ts";

/** The items on each page. Pi's list does not scroll. */
const PAGE = 10;

export async function pick<T extends { label: string }>(call: Call, title: string, items: readonly T[]): Promise<T | undefined> {
  const [page, rest] = [items.slice(0, PAGE), items.slice(PAGE)];
  const labels = page.map(({ label }): string => plain(label));
  const more = `${rest.length} more…`;
  const picked = await call.ctx.ui.select(plain(title), rest.length > 0 ? [...labels, more] : labels);
  return picked === more ? pick(call, title, rest) : page[labels.indexOf(picked ?? "")];
}
