import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, type IncomingHttpHeaders, type IncomingMessage, request, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import type { TestContext } from "node:test";

import { Minio, REGION } from "./minio.ts";
import { ROOT } from "./paths.ts";
import type { Variables } from "./process.ts";
import { Sandbox } from "./sandbox.ts";
import { until } from "./until.ts";

export interface Request {
  readonly method: string;
  readonly url: string;
  readonly headers: IncomingHttpHeaders;
  /** The length of its body. */
  bytes: number;
  /** Whether its connection still waits for the answer. */
  open: boolean;
}

/** A new bucket in MinIO, behind a proxy on loopback that records each request and can fail. */
export class Bucket {
  readonly name = `bucket-${randomUUID().slice(0, 8)}`;
  /** What went through the proxy. The methods here go around it. */
  readonly requests: Request[] = [];
  /** A dead server drops each connection, and a hung one never answers. */
  server: "up" | "dead" | "hung" = "up";
  readonly #minio: Minio;
  readonly #proxy = createServer((incoming, response) => this.#forward(incoming, response));

  private constructor(minio: Minio) {
    this.#minio = minio;
  }

  /** A bucket whose proxy ends with the sandbox. */
  static async open(box: Sandbox): Promise<Bucket> {
    const bucket = new Bucket(await Minio.shared());
    await bucket.#minio.request("PUT", `/${bucket.name}`);
    await once(bucket.#proxy.listen(0, "127.0.0.1"), "listening");
    box.defer(() => bucket.#proxy.close().closeAllConnections());
    return bucket;
  }

  get endpoint(): string {
    return `http://127.0.0.1:${(this.#proxy.address() as AddressInfo).port}`;
  }

  /** Settings that select it, as written by hand or by pi-session-hoarder. */
  settings(more: object = {}): { storageTarget: string; s3: object } {
    const s3 = { targetId: "backup", bucket: this.name, region: REGION, prefix: "session-hoarder", endpoint: this.endpoint };
    return { storageTarget: "s3", s3: { ...s3, forcePathStyle: true, ...more } };
  }

  /** The command that selects it. */
  get command(): string[] {
    return ["storage", "s3", "--endpoint", this.endpoint, "--bucket", this.name, "--region", REGION];
  }

  async keys(like = /./): Promise<string[]> {
    const listing = String(await this.#minio.request("GET", `/${this.name}`));
    return [...listing.matchAll(/<Key>(.*?)<\/Key>/g)].map(([, key = ""]) => key).filter((key) => like.test(key));
  }

  get(key: string): Promise<Buffer> {
    return this.#minio.request("GET", `/${this.name}/${key}`);
  }

  async put(key: string, content: string | Buffer): Promise<void> {
    await this.#minio.request("PUT", `/${this.name}/${key}`, Buffer.from(content));
  }

  async delete(key: string): Promise<void> {
    await this.#minio.request("DELETE", `/${this.name}/${key}`);
  }

  async enableVersioning(): Promise<void> {
    const enabled = "<VersioningConfiguration><Status>Enabled</Status></VersioningConfiguration>";
    await this.#minio.request("PUT", `/${this.name}?versioning=`, Buffer.from(enabled));
  }

  /** Keys that can do what the policy in the manual allows, and these `more` things to the objects. */
  keysOfDocumentedPolicy(...more: string[]): Promise<Variables> {
    const [, text = ""] = /## IAM policy.*?```json\n(.*?)```/s.exec(readFileSync(join(ROOT, "docs/s3.md"), "utf8")) ?? [];
    const policy = JSON.parse(text.replaceAll("BUCKET", this.name));
    policy.Statement[0].Action.push(...more);
    return this.#minio.keysLimitedTo(JSON.stringify(policy));
  }

  /** A new sandbox that has selected it with `flags`, and that other machines know by `name`. */
  async machine(test: TestContext, name: string, settings: object = {}, ...flags: string[]): Promise<Sandbox> {
    const box = await Sandbox.open(test);
    box.configure({ machineName: name, ...settings });
    await box.archive.json(...this.command, "--yes", ...flags);
    return box;
  }

  /** The ids of the sessions that have a record. */
  async ids(): Promise<string[]> {
    return [...new Set((await this.keys(/\/revisions\//)).map((key) => key.split("/").at(-2) ?? ""))].toSorted();
  }

  /** Whether a machine with nothing but the bucket, and its recovery key if it has one, gets the file as it is now. */
  async holds(file: string, keyFile?: string): Promise<boolean> {
    const text = readFileSync(file, "utf8");
    const other = await Sandbox.open();
    try {
      other.configure(this.settings({ endpoint: `http://127.0.0.1:${this.#minio.port}`, keyFile }));
      await other.hoarder(["pull"]);
      return (await other.archive.cat(JSON.parse(text.slice(0, text.indexOf("\n"))).id)) === text;
    } finally {
      await other.close();
    }
  }

  async catchesUpWith(file: string): Promise<void> {
    await until(`the bucket to hold ${file}`, () => this.holds(file));
  }

  /** The requests that arrive while `work` runs. */
  async during(work: () => Promise<unknown>): Promise<Request[]> {
    const from = this.requests.length;
    await work();
    return this.requests.slice(from);
  }

  #forward(incoming: IncomingMessage, response: ServerResponse): void {
    const { method = "", url = "", headers } = incoming;
    const seen = { method, url, headers, bytes: 0, open: true };
    this.requests.push(seen);
    incoming.on("data", (piece: Buffer) => (seen.bytes += piece.length));
    response.on("close", () => (seen.open = false));
    // Only after the body, so that the client meets the same error each time.
    if (this.server === "dead") incoming.on("end", () => response.destroy());
    if (this.server !== "up") return;
    // The Host header stays, since it is signed.
    const onward = request({ host: "127.0.0.1", port: this.#minio.port, method, path: url, headers, agent: false }, (reply) => {
      reply.pipe(response.writeHead(reply.statusCode ?? 502, reply.headers));
    });
    incoming.pipe(onward.on("error", () => response.destroy()));
  }
}
