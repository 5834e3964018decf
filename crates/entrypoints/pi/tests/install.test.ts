import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

import { platform } from "../../node/platform.cjs";
import { ADDON, MANIFEST, output, PI, ROOT, run, Sandbox, TARGET } from "./harness/index.ts";

const BUILD_MS = 1_200_000;

/** No registry is asked: the package has no dependency, and the checkout's build has fetched the crates. */
const OFFLINE = { npm_config_offline: "true", npm_config_audit: "false", CARGO_NET_OFFLINE: "true" };

/**
 * A home that keeps cargo's clones out of the tester's, and shares the crates. Its path is always
 * the same, since cargo compiles a crate again if the path of its source changes.
 */
function cargoHome(): string {
  const [testers, own] = [process.env.CARGO_HOME ?? join(homedir(), ".cargo"), join(TARGET, "installs/cargo")];
  rmSync(own, { recursive: true, force: true });
  mkdirSync(own, { recursive: true });
  for (const name of ["registry", "config.toml"]) {
    if (existsSync(join(testers, name))) symlinkSync(join(testers, name), join(own, name));
  }
  return own;
}

const RUST = {
  CARGO_HOME: cargoHome(),
  RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), ".rustup"),
  RUSTUP_TOOLCHAIN: process.env.RUSTUP_TOOLCHAIN,
  HOARDER_PROFILE: "dev",
  CARGO_INCREMENTAL: "0",
  // Kept between runs, and apart from the checkout's own addon and generated types.
  CARGO_TARGET_DIR: join(TARGET, "installs"),
};

async function install(box: Sandbox, source: string, env: object = {}): Promise<void> {
  await output(process.execPath, [PI, "install", source], { ...box.place({ env: { ...OFFLINE, ...env } }), timeout: BUILD_MS });
}

async function assertArchives(box: Sandbox): Promise<void> {
  const ended = await box.print(["hello"], { extensions: [] });
  assert.deepEqual(ended, { status: 0, stdout: "Reply to hello\n", stderr: "" });
  assert.ok(await box.archive.holds(box.sessionFiles()[0] ?? ""));
}

async function assertImports(box: Sandbox, command: string): Promise<void> {
  const file = box.oldSession("old");
  await output(command, ["import"], box.place({ cwd: box.home }));
  assert.ok(await box.archive.holds(file));
}

/** Checks the command that npm has linked, with only it and Node on `PATH`. */
async function assertLinkedCommandWorks(box: Sandbox): Promise<void> {
  const links = join(box.agent, "npm/node_modules/.bin");
  const place = box.place({ env: { PATH: [links, dirname(process.execPath)].join(delimiter) } });
  await assertImports(box, join(links, "hoarder"));
  const { status, stderr } = await run("hoarder", ["show"], place);
  assert.equal(status, 2);
  assert.match(stderr, /^Usage: hoarder show/m);

  const server = spawn("hoarder", ["mcp"], place);
  box.defer(() => server.kill("SIGKILL"));
  server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: 7, method: "ping" })}\n`);
  assert.equal(JSON.parse((await once(server.stdout, "data"))[0]).id, 7);
  server.kill("SIGINT");
  assert.deepEqual(await once(server, "exit"), [130, null]);

  // An agent or a service manager may have no Node on its PATH.
  const settings = box.write(join(box.home, ".cursor/mcp.json"), {});
  await output("hoarder", ["setup", "--yes", "--no-service"], place);
  const { command } = JSON.parse(readFileSync(settings, "utf8")).mcpServers.hoarder;
  assert.equal(await output(command, ["--version"], box.place({ env: { PATH: box.folder("empty") } })), `hoarder ${MANIFEST.version}\n`);
}

/** Makes the sandbox's project a repository with the checkout's files as they are now, and gives its URL. */
async function publishSource(box: Sandbox): Promise<string> {
  const list = ["-c", `safe.directory=${ROOT}`, "ls-files", "-z", "--cached", "--others", "--exclude-standard"];
  const files = (await output("git", list, box.place({ cwd: ROOT }))).split("\0");
  for (const file of files.filter((it) => it && existsSync(join(ROOT, it)))) cpSync(join(ROOT, file), join(box.project, file), { recursive: true, verbatimSymlinks: true });
  for (const step of [["init"], ["add", "--all"], ["commit", "--message=Source"]]) await box.git(...step);
  return pathToFileURL(box.project).href;
}

test("pi install works from a built local path", async (t) => {
  const box = await Sandbox.open(t);
  await install(box, ROOT);
  await assertArchives(box);
});

test("pi install works from a packed tarball, which holds the addon and the command and needs no script", async (t) => {
  const box = await Sandbox.open(t);
  // Packing runs `prepare`, which in the tester's own environment finds both already built.
  await output("npm", ["pack", "--pack-destination", box.home], { cwd: ROOT, env: process.env, timeout: BUILD_MS });
  const tarball = join(box.home, `pi-hoarder-${MANIFEST.version}.tgz`);
  assert.doesNotMatch(await output("tar", ["-tzf", tarball], box.place()), /\/(tests|scripts)\/|\.rs$/m);

  // With no scripts/ in it, any script that did run would fail.
  await install(box, `npm:pi-hoarder@file:${tarball}`);
  assert.ok(existsSync(join(box.agent, "npm/node_modules/pi-hoarder", ADDON)));
  await assertArchives(box);
  await assertLinkedCommandWorks(box);
});

test("a release's root package finds the addon and the command in this platform's package", async (t) => {
  const box = await Sandbox.open(t);
  const place = { ...box.place({ env: OFFLINE }), timeout: BUILD_MS };
  const pack = async (kind: string): Promise<string> => (await output(process.execPath, [join(ROOT, "scripts/pack.mjs"), kind, box.home], place)).trim();
  const [own, root] = await Promise.all([pack("platform"), pack("root")]);
  // This stands in for the registry, from which npm would take the optional dependency.
  const overrides = { [`pi-hoarder-${platform}`]: `file:${own}` };
  box.write(join(box.agent, "npm/package.json"), { private: true, overrides });
  await install(box, `npm:pi-hoarder@file:${root}`);

  const folder = join(box.agent, "npm/node_modules/pi-hoarder");
  assert.ok(!existsSync(join(folder, ADDON)));
  await assertArchives(box);
  await assertLinkedCommandWorks(box);

  const { optionalDependencies, scripts } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const built = readFileSync(join(ROOT, ".github/workflows/release.yml"), "utf8").matchAll(/\{ platform: ([\w-]+),/g);
  assert.deepEqual(optionalDependencies, Object.fromEntries(Array.from(built, ([, it]) => [`pi-hoarder-${it}`, MANIFEST.version])));
  assert.equal(scripts, undefined);
});

test("pi install from a Git URL builds the addon and the command without dev dependencies", async (t) => {
  const box = await Sandbox.open(t);
  const url = await publishSource(box);
  // Pi takes no file: URL, so Git is told where this one leads.
  await box.git("config", "--global", `url.${url}.insteadOf`, "https://localhost/acme/hoarder");
  await install(box, "git:localhost/acme/hoarder", RUST);

  const clone = join(box.agent, "git/localhost/acme/hoarder");
  assert.ok(existsSync(join(clone, ADDON)));
  assert.ok(!existsSync(join(clone, "node_modules/typescript")));
  await assertArchives(box);
  await assertImports(box, join(clone, MANIFEST.bin.hoarder));
});

test("cargo install from a Git URL gives a command that works outside the checkout", async (t) => {
  const box = await Sandbox.open(t);
  const url = await publishSource(box);
  // Offline, cargo refuses even a file: URL.
  const env = { ...RUST, SSL_CERT_FILE: process.env.SSL_CERT_FILE };

  const args = ["install", "--locked", "--debug", "--git", url, "--root", box.folder("tools"), "hoarder-cli"];
  await output("cargo", args, { ...box.place({ cwd: box.home, env }), timeout: BUILD_MS });
  await assertImports(box, join(box.home, "tools/bin/hoarder"));
});
