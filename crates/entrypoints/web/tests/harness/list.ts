// For tests of the list and the overview.

import { isDeepStrictEqual } from "node:util";

import type { Page } from "playwright-core";

import { until } from "../../../pi/tests/harness/index.ts";

/** Waits until the list has sessions whose titles begin with these words. */
export async function lists(page: Page, ...wanted: string[]): Promise<void> {
  let shown: string[] = [];
  await until(
    () => `${wanted}, not ${shown}`,
    async () => {
      shown = (await page.locator("#list .title").allTextContents().catch(() => [])).map((title) => title.split(" ")[0] ?? "");
      return isDeepStrictEqual(shown, wanted);
    },
  );
}

/** The texts of what `selector` finds, once every part has loaded. */
export async function texts(page: Page, selector: string): Promise<string[]> {
  await page.locator(".waiting, [aria-busy]").first().waitFor({ state: "detached" });
  return (await page.locator(selector).allInnerTexts()).map((text) => text.replaceAll(/\s+/g, " ").trim());
}
