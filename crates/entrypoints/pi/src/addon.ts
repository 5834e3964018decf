/** Loads the Rust core. */

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

import type * as Addon from "../../node/index.cjs";
import { messageOf } from "./screen.ts";

export type * from "../../node/index.cjs";

/** Throws an error that says what to do, if the addon is missing or is not this version's. */
export function loadAddon(): typeof Addon {
  let addon: typeof Addon;
  try {
    addon = createRequire(import.meta.url)("../../node/index.cjs");
  } catch (cause) {
    const advice = "Run `npm install` in the package's folder, which needs Rust, and restart Pi";
    throw new Error(`nothing is archived, because the addon did not load: ${messageOf(cause)}. ${advice}`, { cause });
  }
  // `/reload` reads this file again, but keeps the addon that is already loaded.
  const manifest: { version: string } = JSON.parse(readFileSync(new URL("../../../../package.json", import.meta.url), "utf8"));
  if (addon.version() !== manifest.version) {
    throw new Error(`version ${manifest.version} is installed, but ${addon.version()} is running. Restart Pi`);
  }
  return addon;
}
