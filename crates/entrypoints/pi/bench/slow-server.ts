/** A real MinIO behind a proxy that delays each request, and machines that use it with the release build. */

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { Agent, createServer, type IncomingMessage, request, type Server, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";

import { Sandbox } from "../tests/harness/index.ts";
import { Minio, REGION } from "../tests/harness/minio.ts";
import { run, type Variables } from "../tests/harness/process.ts";

export class SlowServer {
  delayMs = 50;
  requests = 0;
  /** The length of all request bodies. */
  bytes = 0;
  readonly #minio: Minio;
  readonly #agent = new Agent({ keepAlive: true });
  readonly #proxy: Server = createServer((incoming, response): void => {
    this.requests++;
    this.bytes += Number(incoming.headers["content-length"] ?? 0);
    setTimeout((): void => this.#forward(incoming, response), this.delayMs);
  });

  private constructor(minio: Minio) {
    this.#minio = minio;
  }

  static async start(): Promise<SlowServer> {
    const server = new SlowServer(await Minio.shared());
    await once(server.#proxy.listen(0, "127.0.0.1").unref(), "listening");
    return server;
  }

  get endpoint(): string {
    return `http://127.0.0.1:${(this.#proxy.address() as AddressInfo).port}`;
  }

  async newBucket(): Promise<string> {
    const name = `bench-${randomUUID().slice(0, 8)}`;
    await this.#minio.request("PUT", `/${name}`);
    return name;
  }

  /** An empty machine on which `hoarder` has selected `bucket`. */
  async machine(hoarder: string, bucket: string, flags: readonly string[] = []): Promise<Sandbox> {
    const box = await Sandbox.open();
    box.write(`${box.agent}/session-hoarder.json`, {});
    await this.measure(box, hoarder, ["storage", "s3", "--yes", "--endpoint", this.endpoint, "--bucket", bucket, "--region", REGION, ...flags]);
    return box;
  }

  /** Runs a program that must succeed. */
  async measure(box: Sandbox, program: string, args: readonly string[], env: Variables = {}): Promise<Cost> {
    const [start, { requests, bytes }] = [performance.now(), this];
    const { status, stderr } = await run("bash", ["-c", 'TIMEFORMAT="%U %S"; time "$@"', "-", program, ...args], { ...box.place({ env }), timeout: 0 });
    assert.equal(status, 0, `${program} ${args.join(" ")}: ${stderr}`);
    const [user = 0, system = 0] = stderr.trim().split(/\s/).slice(-2).map(Number);
    return { seconds: (performance.now() - start) / 1000, cpu: user + system, requests: this.requests - requests, bytes: this.bytes - bytes };
  }

  #forward(incoming: IncomingMessage, response: ServerResponse): void {
    const { method, url: path, headers } = incoming;
    const onward = request({ host: "127.0.0.1", port: this.#minio.port, method, path, headers, agent: this.#agent }, (reply): void => {
      reply.pipe(response.writeHead(reply.statusCode ?? 502, reply.headers));
    });
    incoming.pipe(onward.on("error", (): unknown => response.destroy()));
  }
}

export interface Cost {
  readonly seconds: number;
  readonly cpu: number;
  readonly requests: number;
  readonly bytes: number;
}
