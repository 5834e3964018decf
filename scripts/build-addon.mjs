// Builds the addon with cargo and puts it beside its loader. A Git install of the package runs this
// without dev dependencies, so it uses none.
//
// HOARDER_PROFILE=dev makes a quick, unoptimised build.

import { spawnSync } from "node:child_process";
import { copyFileSync, mkdirSync, renameSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

import { addonFile } from "../crates/entrypoints/node/platform.cjs";

const root = fileURLToPath(new URL("..", import.meta.url));
const profile = process.env.HOARDER_PROFILE ?? "release";

// napi's macros write the addon's types here, for `npm run types`.
const types = join(resolve(root, process.env.CARGO_TARGET_DIR ?? "target"), "napi-types");
mkdirSync(types, { recursive: true });

const flags = ["--locked", "--profile", profile, "--message-format", "json-render-diagnostics"];
const cargo = spawnSync("cargo", ["build", "--package", "hoarder-node", ...flags], {
  cwd: root,
  env: { ...process.env, NAPI_TYPE_DEF_TMP_FOLDER: types },
  stdio: ["ignore", "pipe", "inherit"],
  encoding: "utf8",
  maxBuffer: Infinity,
});
if (cargo.status !== 0) {
  const cause = cargo.error ? `cargo did not start (${cargo.error.message})` : "cargo failed";
  console.error(`Cannot build Session Hoarder: ${cause}. It needs Rust 1.95 or later, from https://rustup.rs`);
  process.exit(1);
}

/** @type {{ target?: { name: string }, filenames?: string[] }[]} */
const messages = cargo.stdout.trim().split("\n").map((line) => JSON.parse(line));
const built = messages.flatMap((message) => (message.target?.name === "hoarder_node" && message.filenames) || []);
const library = built.find((file) => /\.(so|dylib|dll)$/.test(file));
if (!library) throw new Error("cargo built no library");

// A running Pi has the old file mapped, and would crash if that were written over in place.
const addon = join(root, "crates/entrypoints/node", addonFile);
copyFileSync(library, `${addon}.tmp`);
renameSync(`${addon}.tmp`, addon);
