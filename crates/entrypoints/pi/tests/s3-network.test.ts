import assert from "node:assert/strict";
import { createServer } from "node:http";
import { join } from "node:path";
import { test, type TestContext } from "node:test";

import { Bucket, type Ended, KEYS, Sandbox, WITH_MINIO } from "./harness/index.ts";
import { behindTls, forwardProxy, listen } from "./harness/network.ts";

/** A machine with one session to upload. */
async function setUp(t: TestContext): Promise<[Sandbox, Bucket]> {
  const box = await Sandbox.open(t);
  const bucket = await Bucket.open(box);
  box.configure(bucket.settings());
  box.oldSession("old");
  return [box, bucket];
}

/** A service that gives out the server's keys, as a container's does. */
async function credentialService(box: Sandbox): Promise<string> {
  const { AWS_ACCESS_KEY_ID: AccessKeyId, AWS_SECRET_ACCESS_KEY: SecretAccessKey } = KEYS;
  const keys = JSON.stringify({ AccessKeyId, SecretAccessKey, Token: "", Expiration: "2099-01-01T00:00:00Z" });
  return `http://${await listen(box, createServer((_, response) => response.end(keys)))}`;
}

function keysFrom(service: string): Record<string, string | undefined> {
  return { AWS_ACCESS_KEY_ID: undefined, AWS_SECRET_ACCESS_KEY: undefined, AWS_CONTAINER_CREDENTIALS_FULL_URI: `${service}/keys` };
}

async function assertUploaded({ status, stderr }: Ended, bucket: Bucket): Promise<void> {
  assert.equal(status, 0, stderr);
  assert.deepEqual(await bucket.ids(), ["old"]);
}

function assertFailed({ status, stderr }: Ended, said: RegExp): void {
  assert.match(stderr, said);
  assert.equal(status, 2);
}

test("a server with a private certificate is trusted only through AWS_CA_BUNDLE", WITH_MINIO, async (t) => {
  const [box, bucket] = await setUp(t);
  const { endpoint, bundle } = await behindTls(box, bucket.endpoint);
  box.configure(bucket.settings({ endpoint }));
  for (const unset of [undefined, ""]) {
    assertFailed(await box.hoarder(["sync"], { AWS_CA_BUNDLE: unset }), /certificate of the server is not trusted[^]*set AWS_CA_BUNDLE/);
  }
  assert.deepEqual(bucket.requests, []);
  await assertUploaded(await box.hoarder(["sync"], { AWS_CA_BUNDLE: bundle }), bucket);
});

test("a bundle that cannot be used is named, with the reason", WITH_MINIO, async (t) => {
  const [box] = await setUp(t);
  const garbled = "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n";
  for (const [bundle, said] of [
    [join(box.home, "absent.pem"), /AWS_CA_BUNDLE names .*absent.pem, which cannot be read/],
    [box.write(join(box.home, "empty.pem"), ""), /AWS_CA_BUNDLE names .*empty.pem, which has no PEM certificate/],
    [box.write(join(box.home, "garbled.pem"), garbled), /AWS_CA_BUNDLE names .*garbled.pem, which has a certificate that is not valid/],
  ] as const) {
    assertFailed(await box.hoarder(["sync"], { AWS_CA_BUNDLE: bundle }), said);
  }
});

test("the credential chain uses AWS_CA_BUNDLE and HTTPS_PROXY", WITH_MINIO, async (t) => {
  const [box, bucket] = await setUp(t);
  const [{ endpoint, bundle }, proxy] = [await behindTls(box, await credentialService(box)), await forwardProxy(box)];
  assertFailed(await box.hoarder(["sync"], keysFrom(endpoint)), /certificate of the credential service is not trusted[^]*set AWS_CA_BUNDLE/);
  await assertUploaded(await box.hoarder(["sync"], { ...keysFrom(endpoint), AWS_CA_BUNDLE: bundle, HTTPS_PROXY: proxy.url }), bucket);
  assert.deepEqual([...proxy.hosts], [new URL(endpoint).host]);
});

test("HTTP_PROXY carries the uploads, but not a container's credentials", WITH_MINIO, async (t) => {
  const [box, bucket] = await setUp(t);
  const [service, proxy] = [await credentialService(box), await forwardProxy(box)];
  await assertUploaded(await box.hoarder(["sync"], { ...keysFrom(service), HTTP_PROXY: proxy.url }), bucket);
  assert.deepEqual([...proxy.hosts], [new URL(bucket.endpoint).host]);
});

test("HTTPS_PROXY carries the requests, unless NO_PROXY names the server", WITH_MINIO, async (t) => {
  const [box, bucket] = await setUp(t);
  const [{ endpoint, bundle }, proxy] = [await behindTls(box, bucket.endpoint), await forwardProxy(box)];
  box.configure(bucket.settings({ endpoint }));
  const env = { AWS_CA_BUNDLE: bundle, HTTPS_PROXY: proxy.url };
  await assertUploaded(await box.hoarder(["sync"], { ...env, NO_PROXY: "127.0.0.1" }), bucket);
  assert.deepEqual([...proxy.hosts], []);
  assert.equal((await box.hoarder(["verify", "--remote"], env)).status, 0);
  assert.deepEqual([...proxy.hosts], [new URL(endpoint).host]);
});
