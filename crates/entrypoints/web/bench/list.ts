// How soon the list of sessions appears: `node list.ts HOARDER AGENT_DIR`, on an imported agent folder.

import { dirname, resolve } from "node:path";

import { report } from "../../pi/bench/report.ts";
import { launch, serve } from "../tests/harness/index.ts";

const [program, agent] = process.argv.slice(2).map((path) => resolve(path));
if (!program || !agent) throw new Error("usage: list.ts HOARDER AGENT_DIR");

const env = { PATH: process.env.PATH, HOME: dirname(agent), PI_CODING_AGENT_DIR: agent };
const { server, address } = await serve({ cwd: agent, env }, ["--no-open"], program);
const browser = await launch();
const page = await browser.newPage();

/** The median of nine times from the start of a navigation until the page, with its rows, is painted. */
async function painted(query: string): Promise<number> {
  const times: number[] = [];
  for (let run = 0; run < 9; run++) {
    await page.goto("about:blank");
    await page.goto(address + query);
    await page.locator("#list a.row").first().waitFor();
    const paint = await page.waitForFunction(() => performance.getEntriesByName("first-contentful-paint")[0]?.startTime);
    times.push(Number(await paint.jsonValue()));
  }
  return times.toSorted((a, b) => a - b)[4] ?? NaN;
}

report("the list", await painted(""), "ms", 200, "median of 9");
for (const query of ["q=error", "q=theme+color&sort=date", "sort=cost"]) {
  console.log(`  with ${query}: ${Math.round(await painted(`&${query}`))} ms`);
}
await browser.close();
server.kill();
