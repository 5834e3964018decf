import assert from "node:assert/strict";
import { join, resolve } from "node:path";

const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
assert.ok(major > 22 || (major === 22 && minor >= 19), `Pi needs Node 22.19 or later, and this is ${process.version}`);

/** The checkout, which is also the Pi package. */
export const ROOT = resolve(import.meta.dirname, "../../../../..");
export const TARGET = resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target");
export const CLI = join(TARGET, "debug/hoarder");
export const PI = join(ROOT, "node_modules/@earendil-works/pi-coding-agent/dist/bundle/cli.js");
/** Files that Pi and pi-session-hoarder wrote, which the repository does not hold. */
export const SAMPLES = resolve(ROOT, process.env.HOARDER_SAMPLES ?? "../shared");
/** An extension with commands for what RPC cannot do. */
export const PROBE = join(import.meta.dirname, "probe.ts");
/** The other agents' commands, once `npm ci` has run in `agents/`. */
export const AGENT_PROGRAMS = resolve(import.meta.dirname, "../agents/node_modules/.bin");
