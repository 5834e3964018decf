// For tests of a conversation's page.

import type { TestContext } from "node:test";

import type { BrowserContextOptions, Locator, Page } from "playwright-core";

import type { Entry } from "./sessions.ts";
import { Viewer } from "./viewer.ts";

/** Pictures in base64 that are one and two pixels wide. */
export const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
export const GIF = "R0lGODlhAgABAIAAAAAAAP///ywAAAAAAgABAAACAgQKADs=";

/** The page of a Pi session with these entries, whose id is `one`. */
export async function read(t: TestContext, entries: readonly Entry[], query = "", options: BrowserContextOptions = {}): Promise<Page> {
  return (await Viewer.of(t, { one: entries })).open(`/session?id=one${query}`, options);
}

/** Opens the first fold with these words on its line, and gives it once it is filled. */
export async function unfold(page: Page, words: string): Promise<Locator> {
  const fold = page.locator(".fold", { has: page.locator("summary", { hasText: words }) }).first();
  await fold.locator("summary").click();
  await fold.locator(".inside:not([data-load])").waitFor();
  return fold;
}

/** How wide each image is in its own pixels, once it has loaded. */
export function imageWidths(within: Locator): Promise<number[]> {
  return within.locator("img").evaluateAll((all: any[]) => Promise.all(all.map((it) => it.decode().then(() => it.naturalWidth))));
}

/** The number in the file and the text of each row of a diff. */
export function diffRows(fold: Locator): Promise<string[]> {
  return fold.locator(".diff > *").evaluateAll((all: any[]) => all.map((it) => `${it.dataset.line ?? ""}|${it.textContent}`));
}

/** Whether the middle of an element is in the window, with nothing over it. */
export function isInSight(element: Locator): Promise<boolean> {
  return element.evaluate((it: any) => {
    const { x, y, width, height } = it.getBoundingClientRect();
    return it.contains(it.ownerDocument.elementFromPoint(x + width / 2, y + height / 2));
  });
}
