// Packs a release's npm tarballs into a folder. It builds nothing and publishes nothing.
//
//   node scripts/pack.mjs platform OUT   pi-hoarder-<platform>, with the addon and the command that were last built here
//   node scripts/pack.mjs root OUT       pi-hoarder, with neither and no script, which depends on those

import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

import { addonFile, commandFile, platform } from "../crates/entrypoints/node/platform.cjs";

/** Those that .github/workflows/release.yml builds. */
const PLATFORMS = ["darwin-arm64", "darwin-x64", "linux-arm64", "linux-x64", "win32-x64"];

const root = fileURLToPath(new URL("..", import.meta.url));
const manifest = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
const { name, version, license } = manifest;

/** @param {string} stage */
function platformPackage(stage) {
  if (!PLATFORMS.includes(platform)) throw new Error(`no release is made for ${platform}`);
  for (const file of [addonFile, commandFile]) cpSync(join(root, "crates/entrypoints/node", file), join(stage, file));
  return {
    name: `${name}-${platform}`,
    version,
    description: `The addon and the command of ${name} for ${platform}`,
    license,
    os: [process.platform],
    cpu: [process.arch],
    libc: process.platform === "linux" ? ["glibc"] : undefined,
  };
}

/** @param {string} stage */
function rootPackage(stage) {
  const bin = { hoarder: "crates/entrypoints/node/launch.cjs" };
  /** @type {string[]} */
  const files = [...manifest.files.filter((/** @type {string} */ file) => !/\.(exe|node)$/.test(file)), bin.hoarder];
  for (const file of [...files, "README.md"]) cpSync(join(root, file), join(stage, file), { recursive: true });
  const optionalDependencies = Object.fromEntries(PLATFORMS.map((it) => [`${name}-${it}`, version]));
  return { ...manifest, bin, files, optionalDependencies, scripts: undefined, devDependencies: undefined, allowScripts: undefined };
}

const [kind, out] = process.argv.slice(2);
if ((kind !== "platform" && kind !== "root") || !out) {
  console.error("Usage: node scripts/pack.mjs platform|root OUT");
  process.exit(2);
}

const stage = mkdtempSync(join(tmpdir(), "hoarder-pack-"));
try {
  const packed = kind === "root" ? rootPackage(stage) : platformPackage(stage);
  writeFileSync(join(stage, "package.json"), `${JSON.stringify(packed, null, 2)}\n`);
  cpSync(join(root, "LICENSE"), join(stage, "LICENSE"));
  // On Windows npm is a batch file, which needs a shell.
  const said = execFileSync("npm", ["pack", "--silent"], { cwd: stage, encoding: "utf8", shell: process.platform === "win32" });
  const tarball = basename(said.trim());
  mkdirSync(out, { recursive: true });
  cpSync(join(stage, tarball), join(out, tarball));
  console.log(resolve(out, tarball));
} finally {
  rmSync(stage, { recursive: true });
}
