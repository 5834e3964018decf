// Builds the addon and the command with cargo, and puts them in the package. A Git install of the
// package runs this without dev dependencies, so it uses none.
//
// HOARDER_PROFILE=dev makes a quick, unoptimised build.

import { spawnSync } from "node:child_process";
import { copyFileSync, mkdirSync, renameSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

import { addonFile, commandFile } from "../crates/entrypoints/node/platform.cjs";

const root = fileURLToPath(new URL("..", import.meta.url));
const profile = process.env.HOARDER_PROFILE ?? "release";

// napi's macros write the addon's types here, for `npm run types`.
const types = join(resolve(root, process.env.CARGO_TARGET_DIR ?? "target"), "napi-types");
mkdirSync(types, { recursive: true });

const flags = ["--locked", "--profile", profile, "--message-format", "json-render-diagnostics"];
const cargo = spawnSync("cargo", ["build", "--package", "hoarder-cli", "--package", "hoarder-node", ...flags], {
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

/** @type {{ target?: { name: string }, filenames?: string[], executable?: string | null }[]} */
const messages = cargo.stdout.trim().split("\n").map((line) => JSON.parse(line));
const made = (/** @type {string} */ name) => messages.find((message) => message.target?.name === name);
const built = {
  [addonFile]: made("hoarder_node")?.filenames?.find((file) => /\.(so|dylib|dll)$/.test(file)),
  [commandFile]: made("hoarder")?.executable,
};

for (const [name, file] of Object.entries(built)) {
  if (!file) throw new Error(`cargo built no ${name}`);
  // A running Pi or watcher has the old file mapped, so it must not be written over in place.
  const place = join(root, "crates/entrypoints/node", name);
  copyFileSync(file, `${place}.tmp`);
  renameSync(`${place}.tmp`, place);
}
