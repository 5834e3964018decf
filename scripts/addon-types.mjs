// Writes the addon's index.d.cts from its last build. With --check, fails if that would change it.
//
// napi describes the classes, functions and options. The reports come from their JSON Schemas.

import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

import { generateTypeDef } from "@napi-rs/cli";

import { addonFile } from "../crates/entrypoints/node/platform.cjs";

/**
 * The part of JSON Schema that the reports use.
 * @typedef {object} Schema
 * @property {string} [$ref]
 * @property {string | string[]} [type]
 * @property {string} [description]
 * @property {string} [const]
 * @property {(string | null)[]} [enum]
 * @property {Schema[]} [oneOf]
 * @property {Schema[]} [anyOf]
 * @property {Schema} [items]
 * @property {Record<string, Schema>} [properties]
 * @property {Schema | boolean} [additionalProperties]
 * @property {string[]} [required]
 */

const root = fileURLToPath(new URL("..", import.meta.url));
const file = join(root, "crates/entrypoints/node/index.d.cts");
const { dts } = await generateTypeDef({
  typeDefDir: join(resolve(root, process.env.CARGO_TARGET_DIR ?? "target"), "napi-types"),
  dtsHeader: "// Generated from the Rust source by `npm run types`.\n\n",
  cwd: root,
});
if (!dts) throw new Error("the last build left no types; run `cargo clean -p hoarder-node` and `npm run prepare`");

/** @type {Record<string, Schema>} */
const schemas = JSON.parse(createRequire(import.meta.url)(join(root, "crates/entrypoints/node", addonFile)).schemas());

/** Strings, and choices of strings, are spelled out where they are used. @type {(schema: Schema) => boolean} */
const isText = (schema) => schema.type === "string" || (schema.oneOf?.every(isText) ?? false);

/** @type {(schema: Schema, indent?: string) => string} */
function comment({ description }, indent = "") {
  return description ? `${indent}/** ${description.replaceAll("\n", " ")} */\n` : "";
}

/** @type {(schema: Schema, name: string, value: Schema) => string} */
const field = ({ required }, name, value) => `${name}${required?.includes(name) ? "" : "?"}: ${typeOf(value)}`;

/** The addon leaves out a field that is null, so no type includes null. @type {(schema: Schema) => string} */
function typeOf(schema) {
  const name = schema.$ref?.split("/").at(-1);
  const named = name && schemas[name];
  if (named) return isText(named) ? typeOf(named) : name;
  const values = schema.const ? [schema.const] : schema.enum;
  if (values) return values.flatMap((value) => (value === null ? [] : `'${value}'`)).join(" | ");
  const choices = schema.oneOf ?? schema.anyOf;
  if (choices) return choices.flatMap((choice) => (choice.type === "null" ? [] : typeOf(choice))).join(" | ");
  const [type] = [schema.type].flat();
  const { items, properties, additionalProperties: rest } = schema;
  if (type === "string" || type === "boolean") return type;
  if (type === "integer" || type === "number") return "number";
  if (type === "array" && items) return `Array<${typeOf(items)}>`;
  if (properties) return `{ ${Object.entries(properties).map(([key, value]) => field(schema, key, value)).join("; ")} }`;
  if (type === "object") return `Record<string, ${typeof rest === "object" ? typeOf(rest) : "unknown"}>`;
  throw new Error(`no TypeScript type for ${JSON.stringify(schema)}`);
}

/** @type {(name: string, schema: Schema) => string} */
function declaration(name, schema) {
  if (schema.oneOf) return `export type ${name} =\n${schema.oneOf.map((choice) => `  | ${typeOf(choice)}\n`).join("")}`;
  const fields = Object.entries(schema.properties ?? {}).map(([key, value]) => `${comment(value, "  ")}  ${field(schema, key, value)}\n`);
  return `export interface ${name} {\n${fields.join("")}}\n`;
}

const reports = Object.entries(schemas).filter(([, schema]) => !isText(schema)).toSorted(([a], [b]) => (a < b ? -1 : 1));
const types = [
  dts.replaceAll(/\bJson<(\w+|Array<\w+>)>/g, "$1"),
  ...reports.map(([name, schema]) => comment(schema) + declaration(name, schema)),
].join("\n");

if (!process.argv.includes("--check")) {
  writeFileSync(file, types);
} else if (readFileSync(file, "utf8") !== types) {
  console.error(`${file} is out of date; run \`npm run types\``);
  process.exit(1);
}
