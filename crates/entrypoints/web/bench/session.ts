// How soon a session of 5,000 entries can be read: `node session.ts HOARDER`. It makes up its own.

import { statSync } from "node:fs";
import { join, resolve } from "node:path";

import { report } from "../../pi/bench/report.ts";
import { output, Sandbox } from "../../pi/tests/harness/index.ts";
import { call, type Entry, launch, reply, result, serve, sessionText, user } from "../tests/harness/index.ts";

const ENTRIES = 5000;
const RUNS = 5;

const [program] = process.argv.slice(2).map((path) => resolve(path));
if (!program) throw new Error("usage: session.ts HOARDER");

let seed = 1;
function word(): string {
  seed = (seed * 48_271) % 2_147_483_647;
  return (seed % 50_000).toString(36);
}

function prose(words: number): string {
  return Array.from({ length: words }, word).join(" ");
}

function code(lines: number): string {
  return Array.from({ length: lines }, () => `  const v${word()} = await f${word()}("${word()}", options); // ${prose(2)}`).join("\n");
}

/** Ten entries, with about the bytes that real ones have. */
function turn(number: number): Entry[] {
  const [path, old] = [`src/${word()}.ts`, code(15)];
  const step = (name: string, args: object, text: string) => [
    reply([{ type: "thinking", thinking: prose(80) }, call(`${name}${number}`, name, args)]),
    result(`${name}${number}`, text),
  ];
  return [
    user(prose(40)),
    ...step("read", { path }, code(180)),
    ...step("edit", { path, oldText: old, newText: `${code(4)}\n${old}` }, "Done"),
    ...step("write", { path, content: code(40) }, "Done"),
    ...step("bash", { command: "npm test" }, code(50)),
    reply(`## ${prose(3)}\n\n${prose(100)}\n\n\`\`\`ts\n${code(12)}\n\`\`\`\n\n- ${prose(12)}\n- ${prose(12)}`),
  ];
}

const box = await Sandbox.open();
const browser = await launch();
try {
  const entries = Array.from({ length: ENTRIES / 10 }, (_, number) => turn(number)).flat();
  const file = box.write(join(box.agent, "sessions/--long--/long.jsonl"), sessionText("long", box.project, entries));
  await output(program, ["import"], box.place());
  const page = await browser.newPage();

  /** From the start of a navigation until the entries are painted and the page's script has run. */
  const readable = async (url: string, wanted: string): Promise<number> => {
    await page.goto("about:blank");
    await page.goto(url);
    await page.locator(wanted).first().waitFor();
    const time = await page.waitForFunction(() => {
      const [visit] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
      const [paint] = performance.getEntriesByName("first-contentful-paint");
      return paint && visit && Math.max(paint.startTime, visit.domContentLoadedEventEnd);
    });
    return Number(await time.jsonValue());
  };

  /** Medians for a viewer that has not read the session, and then for one that has. */
  const measure = async (query: string, wanted: string): Promise<number[]> => {
    const times: [number[], number[]] = [[], []];
    for (let run = 0; run < RUNS; run++) {
      const { server, address } = await serve(box.place(), ["--no-open"], program);
      try {
        await page.goto(address);
        for (const list of times) list.push(await readable(`${address.replace("/?", "/session?")}&id=long${query}`, wanted));
      } finally {
        server.kill();
      }
    }
    return times.map((list) => Math.round(list.toSorted((a, b) => a - b)[RUNS >> 1] ?? NaN));
  };

  const what = `${ENTRIES} entries, ${Math.round(statSync(file).size / 1e6)} MB; median of ${RUNS} first reads`;
  for (const [name, query, wanted] of [["from its start", "", ".prose"], ["at a late entry", "&entry=e4503", ".target .output"]] as const) {
    const [first = NaN, again] = await measure(query, wanted);
    report(`a session ${name}`, first, "ms", 500, `${what}; ${again} ms once it has been read`);
  }
} finally {
  await browser.close();
  await box.close();
}
