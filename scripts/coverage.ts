// Reports the Rust lines that the tests ran, and fails below a floor. scripts/test calls it once
// the tests have run on an instrumented build, and gives it that build's environment.

import { execFileSync } from "node:child_process";
import { linkSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, relative, resolve } from "node:path";

import { addonFile } from "../crates/entrypoints/node/platform.cjs";

/** The least share of lines, in percent, of the files whose path starts so. */
const FLOORS = { "crates/domain/": 90, "crates/application/": 90, "": 85 };
const LEAST_COVERED_SHOWN = 15;

interface Count {
  readonly file: string;
  readonly lines: number;
  readonly run: number;
}

const root = resolve(import.meta.dirname, "..");
const { HOARDER_COVERAGE: folder = "", LLVM_BIN: llvm = "" } = process.env;
if (!folder) throw new Error("coverage is measured by scripts/test --all");

function output(program: string, args: readonly string[]): string {
  return execFileSync(program, args, { cwd: root, encoding: "utf8", maxBuffer: Infinity, stdio: ["ignore", "pipe", "inherit"] });
}

/** Every program that the tests ran. Both builds make a `hoarder`, so each is linked to a name of its own. */
function programs(): string[] {
  const [links, kept] = [join(folder, "programs"), [join(root, "crates/entrypoints/node", addonFile)]];
  rmSync(links, { recursive: true, force: true });
  mkdirSync(links);
  for (const build of ["test --workspace --tests --no-run", "build --package hoarder-cli"]) {
    for (const line of output("cargo", [...build.split(" "), "--locked", "--quiet", "--message-format=json"]).trim().split("\n")) {
      const { executable }: { executable?: string | null } = JSON.parse(line);
      if (!executable) continue;
      const link = join(links, String(kept.length));
      linkSync(executable, link);
      kept.push(link);
    }
  }
  return kept;
}

function lcov(): string {
  const [profiles, merged] = [join(folder, "profiles"), join(folder, "merged.profdata")];
  const files = readdirSync(profiles).map((name) => join(profiles, name));
  // A profile is cut short if its first writer was killed or had a limit. That only lowers the figures.
  output(join(llvm, "llvm-profdata"), ["merge", "--sparse", "--failure-mode=all", "--output", merged, ...files]);
  const objects = programs().map((program) => `--object=${program}`);
  return output(join(llvm, "llvm-cov"), ["export", "--format=lcov", "--skip-functions", "--skip-branches", `--instr-profile=${merged}`, ...objects]);
}

function isProduct(file: string): boolean {
  return /^(crates\/.*|failpoints)\/src\//.test(file) && !/\/tests(\/|\.rs$)/.test(file);
}

/** The numbers of the lines in a file's modules of unit tests. */
function testLines(file: string): Set<number> {
  const [source, numbers] = [readFileSync(join(root, file), "utf8"), new Set<number>()];
  for (const { index, 0: text } of source.matchAll(/^#\[cfg\(test\)\]\nmod \w+ \{$[^]*?^\}$/gm)) {
    const first = source.slice(0, index).split("\n").length;
    text.split("\n").forEach((_, offset) => numbers.add(first + offset));
  }
  return numbers;
}

function count(record: string): Count[] {
  const file = relative(root, /^SF:(.*)$/m.exec(record)?.[1] ?? root);
  if (!isProduct(file)) return [];
  const tests = testLines(file);
  const lines = [...record.matchAll(/^DA:(\d+),(\d+)/gm)].filter(([, number]) => !tests.has(Number(number)));
  return [{ file, lines: lines.length, run: lines.filter(([, , times]) => times !== "0").length }];
}

function sum(counts: readonly Count[], start: string): Count {
  const within = counts.filter(({ file }) => file.startsWith(start));
  const total = (field: "lines" | "run"): number => within.reduce((before, it) => before + it[field], 0);
  return { file: start || "all", lines: total("lines"), run: total("run") };
}

const percent = ({ lines, run }: Count): number => (lines === 0 ? 0 : (100 * run) / lines);
const row = (it: Count): string => `${percent(it).toFixed(1).padStart(6)}% ${`${it.run}/${it.lines}`.padStart(12)}  ${it.file}`;

const report = lcov();
writeFileSync(join(folder, "lcov.info"), report);
const counts = report.split("end_of_record").flatMap(count);

console.log("Files with the most lines that never ran:");
for (const it of counts.toSorted((a, b) => b.lines - b.run - (a.lines - a.run)).slice(0, LEAST_COVERED_SHOWN)) console.log(row(it));
console.log("Crates:");
for (const crate of [...new Set(counts.map(({ file }) => file.replace(/src\/.*/, ""))), ""]) console.log(row(sum(counts, crate)));

for (const [start, floor] of Object.entries(FLOORS)) {
  const total = sum(counts, start);
  if (percent(total) < floor) {
    console.error(`Below the floor of ${floor}%: ${row(total).trim()}`);
    process.exitCode = 1;
  }
}
