// For tests of the panel beside a conversation.

import { readFileSync } from "node:fs";
import { join } from "node:path";

import type { Page } from "playwright-core";

import { call, type Entry, reply, result, user } from "./sessions.ts";
import type { Viewer } from "./viewer.ts";

/** What the link with this name saves. */
export async function downloaded(page: Page, name: string): Promise<Buffer> {
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByRole("link", { name }).click()]);
  return readFileSync(await download.path());
}

/** The badges of the revisions, latest first. */
export async function places(page: Page): Promise<string[]> {
  await page.locator(".revision").first().waitFor();
  return page.locator(".revision .badge").allTextContents();
}

/** Three entries, the last of which has this full output in a sidecar. */
export function withOutput(viewer: Viewer, output: string): Entry[] {
  const fullOutputPath = viewer.box.write(join(viewer.box.folder("temp"), "pi-bash-0123456789abcdef.log"), output);
  return [user("Go"), reply([call("a", "bash", { command: "make" })]), result("a", "the tail", { toolName: "bash", details: { fullOutputPath } })];
}
