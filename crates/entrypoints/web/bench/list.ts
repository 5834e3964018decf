// How soon the list of sessions and the charts appear: `node list.ts HOARDER AGENT_DIR`, on an imported agent folder.

import { dirname, resolve } from "node:path";

import { report } from "../../pi/bench/report.ts";
import { launch, serve } from "../tests/harness/index.ts";

const [program, agent] = process.argv.slice(2).map((path) => resolve(path));
if (!program || !agent) throw new Error("usage: list.ts HOARDER AGENT_DIR");

const env = { PATH: process.env.PATH, HOME: dirname(agent), PI_CODING_AGENT_DIR: agent };
const { server, address } = await serve({ cwd: agent, env }, ["--no-open"], program);
const browser = await launch();
const page = await browser.newPage();

// Notes when the frame that has what is wanted has been painted.
await page.addInitScript(() => {
  const look = (): void => {
    if (!document.querySelector("#list a.row, .timeline .column")) return void requestAnimationFrame(look);
    setTimeout(() => performance.mark("shown"));
  };
  requestAnimationFrame(look);
});

/** The median of nine times from the start of a navigation until the rows or the charts are painted. */
async function painted(path: string, query = ""): Promise<number> {
  const times: number[] = [];
  for (let run = 0; run < 9; run++) {
    await page.goto("about:blank");
    await page.goto(`${address.replace("/?", `${path}?`)}&${query}`, { waitUntil: "networkidle" });
    const shown = await page.waitForFunction(() => performance.getEntriesByName("shown")[0]?.startTime);
    times.push(Number(await shown.jsonValue()));
  }
  return times.toSorted((a, b) => a - b)[4] ?? NaN;
}

for (const query of ["", "sort=cost", "q=error", "q=error&sort=cost", "q=theme+color", "q=theme+color&sort=date", "days=3650&source=pi&model=claude-opus-4-5"]) {
  report(query ? `the list with ${query}` : "the list", await painted("/", query), "ms", 200, "median of 9");
}
report("the overview's charts", await painted("/overview"), "ms", 200, "median of 9");
report("a project's charts", await painted("/project", "name=project1"), "ms", 200, "median of 9");
await browser.close();
server.kill();
