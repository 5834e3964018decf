// Writes the addon's index.d.cts from its last build. With --check, fails if that would change it.

import { readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

import { generateTypeDef } from "@napi-rs/cli";

const root = fileURLToPath(new URL("..", import.meta.url));
const file = join(root, "crates/entrypoints/node/index.d.cts");
const { dts } = await generateTypeDef({
  typeDefDir: join(resolve(root, process.env.CARGO_TARGET_DIR ?? "target"), "napi-types"),
  dtsHeader: "// Generated from the Rust source by `npm run types`.\n\n",
  cwd: root,
});
if (!dts) throw new Error("the last build left no types; run `cargo clean -p hoarder-node` and `npm run prepare`");

if (!process.argv.includes("--check")) {
  writeFileSync(file, dts);
} else if (readFileSync(file, "utf8") !== dts) {
  console.error(`${file} is out of date; run \`npm run types\``);
  process.exit(1);
}
