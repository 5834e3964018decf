import assert from "node:assert/strict";
import { once } from "node:events";
import { chmodSync, existsSync, readFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { test } from "node:test";

import { CLI, run } from "../../pi/tests/harness/index.ts";
import { serve, until, user, Viewer } from "./harness/index.ts";

async function ask(url: string, headers = {}, method = "GET") {
  const [response] = await once(request(url, { headers, method }).end(), "response");
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}

test("the first line is a loopback address with a token that is new at each start", async (t) => {
  const [one, other] = [await Viewer.of(t), await Viewer.of(t)];
  assert.match(one.address, /^http:\/\/127\.0\.0\.1:\d+\/\?token=[0-9a-f]{32}$/);
  assert.notEqual(new URL(one.address).search, new URL(other.address).search);
  const { status, headers } = await ask(one.address);
  assert.equal(status, 200);
  assert.match(headers["content-security-policy"], /^default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self';/);
  assert.deepEqual([headers["cache-control"], headers["set-cookie"]], ["no-store", undefined]);
  assert.equal(await one.stop(), 0);
});

test("nothing is served without the token, or to a foreign host or origin", async (t) => {
  const viewer = await Viewer.of(t, { a: [user("private words")] });
  const { port, origin } = new URL(viewer.address);
  for (const path of ["/", "/session?id=a", "/overview", "/imports", "/imports/export?name=a.zip", "/assets/style.css", "/nowhere"]) {
    const url = viewer.url(path);
    const answers = [
      await ask(origin + path),
      await ask(origin + path, {}, "POST"),
      await ask(url.slice(0, -1)),
      await ask(url, { host: `rebound.example:${port}` }),
      await ask(url, { host: "127.0.0.1:1" }),
      await ask(url, { origin: "http://127.0.0.1:1" }, "POST"),
      await ask(url, { origin: "null" }),
    ];
    assert.deepEqual(answers.map((it) => it.status), [401, 401, 401, 403, 403, 403, 403], path);
    assert.ok(answers.every(({ body }) => !body.includes("private") && !/[0-9a-f]{32}/.test(body)));
  }
  assert.match((await ask(viewer.address, { host: `localhost:${port}`, origin: `http://localhost:${port}` })).body, /private words/);
});

test("the browser is given an address that works once", { skip: process.platform !== "linux" }, async (t) => {
  const { box } = await Viewer.of(t);
  const [opener, opened] = [join(box.folder("bin"), "xdg-open"), join(box.home, "opened")];
  box.write(opener, `#!/bin/sh\necho "$1" > "${opened}"\n`);
  chmodSync(opener, 0o700);
  const { server, address } = await serve(box.place({ env: { PATH: box.folder("bin") } }), []);
  t.after(() => server.kill());
  const invitation = await until("the browser", () => existsSync(opened) && readFileSync(opened, "utf8").trim());
  assert.equal(new URL((await ask(invitation)).headers.location, invitation).href, address);
  assert.equal((await ask(invitation)).status, 401);
});

test("a port that is taken is a clear error", async (t) => {
  const viewer = await Viewer.of(t);
  const { port } = new URL(viewer.address);
  const ended = await run(CLI, ["serve", "--no-open", "--port", port], viewer.box.place());
  assert.deepEqual([ended.status, ended.stdout], [2, ""]);
  assert.match(ended.stderr, new RegExp(`cannot listen on port ${port}: .*Choose another`));
});
