import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { createHash, createHmac } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { until } from "./until.ts";

/** The server's own keys, which every sandbox has in its environment. */
export const KEYS = { AWS_ACCESS_KEY_ID: "dummy-key-id", AWS_SECRET_ACCESS_KEY: "dummy-secret-key" };
export const REGION = "us-east-1";

const installed = (): boolean => spawnSync("sh", ["-c", "command -v minio"]).status === 0;

/** The options of a test that needs the server. In CI it runs without one, and so fails. */
export const WITH_MINIO = { skip: process.env.CI !== "true" && !installed() && "not run: `minio` is not on PATH" };

/** A real MinIO on loopback. One serves all the tests of a process, and ends with it. */
export class Minio {
  static #shared: Promise<Minio> | undefined;
  readonly port: number;

  private constructor(port: number) {
    this.port = port;
  }

  static shared(): Promise<Minio> {
    return (Minio.#shared ??= Minio.#start());
  }

  static async #start(): Promise<Minio> {
    assert.ok(installed(), "`minio` is not on PATH");
    const [home, port] = [mkdtempSync(join(tmpdir(), "hoarder-minio-")), await freePort()];
    const env = {
      PATH: process.env.PATH,
      HOME: home,
      MINIO_ROOT_USER: KEYS.AWS_ACCESS_KEY_ID,
      MINIO_ROOT_PASSWORD: KEYS.AWS_SECRET_ACCESS_KEY,
      MINIO_UPDATE: "off",
      MINIO_BROWSER: "off",
    };
    const server = spawn("minio", ["server", "--address", `127.0.0.1:${port}`, join(home, "data")], { env, stdio: "ignore" });
    server.unref();
    process.on("exit", () => {
      server.kill("SIGKILL");
      rmSync(home, { recursive: true, force: true, maxRetries: 5 });
    });
    const minio = new Minio(port);
    await until("MinIO to start", () => {
      assert.equal(server.exitCode, null, "MinIO ended as it started");
      return minio.request("GET", "/").catch(() => undefined);
    });
    return minio;
  }

  /** Temporary keys that can do no more than `policy` allows. */
  async keysLimitedTo(policy: string): Promise<Record<string, string | undefined>> {
    const form = new URLSearchParams({ Action: "AssumeRole", Version: "2011-06-15", Policy: policy });
    const reply = String(await this.request("POST", "/", Buffer.from(form.toString()), "sts"));
    const field = (name: string): string | undefined => new RegExp(`<${name}>(.*?)</`).exec(reply)?.[1];
    return {
      AWS_ACCESS_KEY_ID: field("AccessKeyId"),
      AWS_SECRET_ACCESS_KEY: field("SecretAccessKey"),
      AWS_SESSION_TOKEN: field("SessionToken"),
    };
  }

  /** A signed request that must succeed. The path must need no escaping, and may end in one `?name=value`. */
  async request(method: string, path: string, body?: Buffer<ArrayBuffer>, service = "s3"): Promise<Buffer> {
    const [host, time] = [`127.0.0.1:${this.port}`, new Date().toISOString().replace(/[-:]|\.\d+/g, "")];
    const [scope, payload] = [[time.slice(0, 8), REGION, service, "aws4_request"], sha256(body ?? "")];
    const signed = { host, "x-amz-content-sha256": payload, "x-amz-date": time };
    const names = Object.keys(signed).join(";");
    const [resource, query = ""] = path.split("?");
    const canonical = [method, resource, query, ...Object.entries(signed).map((pair) => pair.join(":")), "", names, payload];
    const text = ["AWS4-HMAC-SHA256", time, scope.join("/"), sha256(canonical.join("\n"))].join("\n");
    const signature = [...scope, text].reduce(hmac, Buffer.from(`AWS4${KEYS.AWS_SECRET_ACCESS_KEY}`)).toString("hex");
    const credential = [KEYS.AWS_ACCESS_KEY_ID, ...scope].join("/");
    const headers = {
      ...signed,
      authorization: `AWS4-HMAC-SHA256 Credential=${credential}, SignedHeaders=${names}, Signature=${signature}`,
      "content-type": service === "sts" ? "application/x-www-form-urlencoded" : "application/octet-stream",
    };
    const response = await fetch(`http://${host}${path}`, { method, headers, ...(body && { body }) });
    const reply = Buffer.from(await response.arrayBuffer());
    assert.ok(response.ok, `${method} ${path}: ${reply}`);
    return reply;
  }
}

function sha256(data: Buffer | string): string {
  return createHash("sha256").update(data).digest("hex");
}

function hmac(key: Buffer, data: string): Buffer {
  return createHmac("sha256", key).update(data).digest();
}

async function freePort(): Promise<number> {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}
