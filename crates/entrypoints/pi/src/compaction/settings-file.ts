/** Reads and edits one of Pi's `settings.json` files, in Pi's format and under its lock. */

import * as fs from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const BOM = "\uFEFF";
/** The age at which `proper-lockfile`, which Pi uses, takes a lock's holder for dead. */
const STALE_MS = 10_000;
const PATIENCE_MS = 2000;

type Json = Record<string, unknown>;

export function isObject(value: unknown): value is Json {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function readJson(file: string): Json {
  return parse(file, read(file));
}

/** A file that cannot be understood is left as it is, and none is made for nothing. */
export async function editJson(file: string, change: (settings: Json) => object): Promise<void> {
  if (!fs.existsSync(file) && JSON.stringify(change({})) === "{}") return;
  fs.mkdirSync(dirname(file), { recursive: true });
  const lock = `${file}.lock`;
  const deadline = Date.now() + PATIENCE_MS;
  while (!take(lock)) {
    if (Date.now() > deadline) throw new Error(`${file} is locked by another Pi. Try again`);
    await sleep(20);
  }
  try {
    const old = read(file);
    const text = JSON.stringify(change(parse(file, old)), null, /^[ \t]+(?=")/m.exec(old)?.[0] ?? 2);
    replace(file, `${old.startsWith(BOM) ? BOM : ""}${text}\n`);
  } finally {
    fs.rmdirSync(lock);
  }
}

function read(file: string): string {
  return fs.existsSync(file) ? fs.readFileSync(file, "utf8") : "";
}

function parse(file: string, text: string): Json {
  try {
    // Trimming also takes off a byte order mark.
    const value: unknown = JSON.parse(text.trim() || "{}");
    if (isObject(value)) return value;
  } catch {
    // The parser's message would quote the file.
  }
  throw new Error(`${file} is not a JSON object`);
}

function take(lock: string): boolean {
  try {
    fs.mkdirSync(lock);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
    const held = fs.statSync(lock, { throwIfNoEntry: false });
    if (held && Date.now() - held.mtimeMs > STALE_MS) fs.rmdirSync(lock);
    return false;
  }
}

/** A full disk must not cut the file short. A link stays a link, and a read-only file is refused. */
function replace(file: string, text: string): void {
  if (!fs.existsSync(file)) return fs.writeFileSync(file, text);
  const target = fs.realpathSync(file);
  fs.accessSync(target, fs.constants.W_OK);
  const work = `${target}.${process.pid}.tmp`;
  try {
    fs.writeFileSync(work, text, { mode: 0o600, flush: true });
    fs.chmodSync(work, fs.statSync(target).mode);
    fs.renameSync(work, target);
  } finally {
    fs.rmSync(work, { force: true });
  }
}
