// Fails if an inner crate exports an item that no other crate needs. The compiler cannot tell that
// such an item is dead, and can as soon as it is `pub(crate)`.
//
// It reads the source as rustfmt lays it out and goes by names, so a namesake can hide an item.

import { existsSync, globSync, readFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";

/** Innermost first. */
const INNER = ["crates/domain", "crates/application", "crates/adapters", "crates/entrypoints/mcp", "crates/entrypoints/web"];
const LIBRARY = "crates/entrypoints/library/src/lib.rs";

interface Item {
  readonly crate: string;
  readonly file: string;
  readonly line: number;
  readonly name: string;
  /** The type of which it is a method or a constant. */
  readonly owner: string | undefined;
  /** The names that it makes public. */
  readonly signature: ReadonlySet<string>;
}

const root = resolve(import.meta.dirname, "..");
const files = globSync(["crates/**/*.rs", "{failpoints,test-contracts,fuzz/src,fuzz/targets}/**/*.rs"], { cwd: root });
const sources = new Map(files.map((file) => [file, readFileSync(join(root, file), "utf8").replace(/^ *\/\/.*/gm, "")]));

const source = (file: string): string => sources.get(file) ?? "";
const matches = (text: string, pattern: RegExp): string[] => text.match(pattern) ?? [];
const names = (text: string): Set<string> => new Set(matches(text, /\w+/g));
const reexports = (file: string): string => matches(source(file), /^ *pub use [^;]*;/gm).join("\n");
const moduleName = (file: string): string => (basename(file) === "mod.rs" ? basename(dirname(file)) : basename(file, ".rs"));

/** The file that declares this one as a module. */
function parent(file: string): string | undefined {
  const folder = dirname(basename(file) === "mod.rs" ? dirname(file) : file);
  const candidates = [join(folder, "mod.rs"), join(folder, "lib.rs"), `${folder}.rs`];
  return candidates.find((it) => it !== file && existsSync(join(root, it)));
}

/** Whether another crate can name the items of this file, or at least the one that is called `name`. */
function isExported(file: string, name: string): boolean {
  const [above, module] = [parent(file), moduleName(file)];
  if (!above) return true;
  if (source(above).includes(`pub mod ${module};`) && isExported(above, module)) return true;
  for (let it: string | undefined = above; it; it = parent(it)) {
    if ((names(reexports(it)).has(name) || reexports(it).includes(`${module}::*`)) && isExported(it, name)) return true;
  }
  return false;
}

/** The part of a declaration that other crates see. `rest` starts with it. */
function visible(kind: string, rest: string): string {
  const head = /^[^]*?(\{|;$)/m.exec(rest)?.[0] ?? "";
  if (!["struct", "enum", "trait"].includes(kind) || !head.endsWith("{") || rest[head.length] === "}") return head;
  const body = /^[^]*?^\}/m.exec(rest)?.[0] ?? "";
  return kind === "struct" ? head + matches(body, /^ +pub [^]*?,$/gm).join() : body;
}

function itemsOf(crate: string, file: string): Item[] {
  const text = source(file);
  const declarations = text.matchAll(/^( *)pub (?:async |const (?=fn))*(fn|struct|enum|trait|type|const|static) (\w+)/gm);
  return Array.from(declarations, ({ index, 1: indent, 2: kind = "", 3: name = "" }) => {
    const before = text.slice(0, index);
    const block = indent ? matches(before, /^\w.*/gm).at(-1) : undefined;
    const owner = /^impl(?:<.*?>)? (?:dyn )?(\w+)/.exec(block ?? "")?.[1];
    const traits = matches(text, new RegExp(`^impl.* for ${name}\\b.*\\n( +type .*\\n)*`, "gm"));
    const signature = names(visible(kind, text.slice(index)) + traits.join());
    return { crate, file, line: before.split("\n").length, name, owner, signature };
  });
}

/** `roots`, all that their signatures show, and of those types the members that `isUsed`. */
function closure(items: readonly Item[], roots: readonly Item[], isUsed: (member: Item) => boolean): Set<Item> {
  const found = new Set(roots);
  for (const { crate, name, owner, signature } of found) {
    const isShown = (it: Item): boolean => /^[A-Z]/.test(it.name) && signature.has(it.name) && INNER.indexOf(it.crate) <= INNER.indexOf(crate);
    const isMember = (it: Item): boolean => !owner && it.crate === crate && it.owner === name;
    for (const it of items) if (it.owner ? isMember(it) && isUsed(it) : isShown(it)) found.add(it);
  }
  return found;
}

/** What the code outside a crate names: after a dot or a path, and in the files that import the crate. */
function namedOutside(crate: string): { members: Set<string>; items: Set<string> } {
  const outside = files.filter((file) => !file.startsWith(`${crate}/src/`)).map(source);
  return {
    members: new Set(matches(outside.join("\n"), /(?<=\.)\w+(?=\(|::<)|(?<=::)\w+/g)),
    items: names(outside.filter((text) => text.includes(`hoarder_${basename(crate)}`)).join("\n")),
  };
}

const items = INNER.flatMap((crate) => files.filter((file) => file.startsWith(`${crate}/src/`)).flatMap((file) => itemsOf(crate, file)));
const exported = items.filter((it) => !it.owner && isExported(it.file, it.name));
const outside = new Map(INNER.map((crate) => [crate, namedOutside(crate)]));
const offered = new Set(matches(reexports(LIBRARY), /\b\w+\b(?!::)/g));

const api = closure(items, exported.filter((it) => offered.has(it.name) || offered.has(moduleName(it.file))), () => true);
const named = exported.filter((it) => outside.get(it.crate)?.items.has(it.name));
const needed = closure(items, [...api, ...named], (it) => outside.get(it.crate)?.members.has(it.name) === true);
const members = items.filter((it) => exported.some((type) => needed.has(type) && type.crate === it.crate && type.name === it.owner));

for (const { file, line, owner, name } of [...exported, ...members].filter((it) => !needed.has(it))) {
  console.error(`${file}:${line}: no other crate needs ${owner ? `${owner}::` : ""}${name}`);
  process.exitCode = 1;
}
