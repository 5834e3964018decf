import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";

import { addonFile } from "../../../node/platform.cjs";
import { ROOT } from "./paths.ts";

export const MANIFEST: { version: string; bin: { hoarder: string }; files: string[] } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));

/** The addon, from the package's folder. */
export const ADDON = join("crates/entrypoints/node", addonFile);

/** Copies the built package to `folder`, and gives that. */
export function copyPackage(folder: string): string {
  for (const file of ["package.json", ADDON, ...MANIFEST.files.filter((it) => !it.includes("*"))]) {
    cpSync(join(ROOT, file), join(folder, file), { recursive: true });
  }
  return folder;
}
