import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

/** Longer than the 30 days for which Claude Code keeps a session. */
const AGE_MS = 45 * 24 * 60 * 60 * 1000;

/** Every file below a folder, in order. */
export function filesIn(folder: string): string[] {
  const entries = existsSync(folder) ? readdirSync(folder, { recursive: true, withFileTypes: true }) : [];
  return entries.filter((entry) => entry.isFile()).map(({ parentPath, name }) => join(parentPath, name)).toSorted();
}

/** The files' texts, by path. */
export function contents(files: readonly string[]): Record<string, string> {
  return Object.fromEntries(files.map((file) => [file, readFileSync(file, "utf8")]));
}

/** Says that a file was last written 45 days ago. */
export function backdate(file: string): void {
  const then = new Date(Date.now() - AGE_MS);
  utimesSync(file, then, then);
}

/** Moves a session 45 days back: its mtime, and the dates in its lines and its path. Gives the new path. */
export function makeOld(file: string): string {
  const [path, text] = [earlier(file), earlier(readFileSync(file, "utf8"))];
  rmSync(file);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
  backdate(path);
  return path;
}

function earlier(text: string): string {
  return text.replace(/\b(20\d\d)([-/])(\d\d)\2(\d\d)(?=[T/])/g, (_, year, mark, month, day) =>
    new Date(Date.UTC(year, month - 1, day) - AGE_MS).toISOString().slice(0, 10).replaceAll("-", mark),
  );
}
