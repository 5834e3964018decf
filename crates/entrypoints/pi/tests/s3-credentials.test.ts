import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { Bucket, type Ended, KEYS, Sandbox, WITH_MINIO } from "./harness/index.ts";

const WRONG = { AWS_ACCESS_KEY_ID: "dummy-wrong-id", AWS_SECRET_ACCESS_KEY: "dummy-wrong-secret" };
const NONE = { AWS_ACCESS_KEY_ID: undefined, AWS_SECRET_ACCESS_KEY: undefined };
const ANY_KEY = new RegExp([...Object.values(KEYS), ...Object.values(WRONG)].join("|"));

function assertNoKeyIsKept(box: Sandbox, ...runs: Ended[]): void {
  const files = readdirSync(box.agent, { recursive: true, withFileTypes: true }).filter((it) => it.isFile());
  const stored = files.map((it) => readFileSync(join(it.parentPath, it.name), "latin1"));
  for (const text of [...stored, ...runs.map(({ stdout, stderr }) => stdout + stderr)]) assert.doesNotMatch(text, ANY_KEY);
}

/** Gives the profile `work` a program that prints the server's keys and exits with `status`. */
function credentialProcess(box: Sandbox, status: number): void {
  const keys = JSON.stringify({ Version: 1, AccessKeyId: KEYS.AWS_ACCESS_KEY_ID, SecretAccessKey: KEYS.AWS_SECRET_ACCESS_KEY });
  const program = box.write(join(box.home, "keys.sh"), `echo '${keys}'; echo '${keys}' >&2; exit ${status}`);
  box.write(join(box.home, ".aws/config"), `[profile work]\ncredential_process = sh ${program}\n`);
}

function keysFile(box: Sandbox, profile: string): void {
  const lines = Object.entries(KEYS).map(([name, value]) => `${name.toLowerCase()} = ${value}\n`);
  box.write(join(box.home, ".aws/credentials"), `[${profile}]\n${lines.join("")}`);
}

const LOGIN = "arn:aws:iam::123456789012:user/tester";

function loginProfile(box: Sandbox): void {
  box.write(join(box.home, ".aws/config"), `[profile work]\nlogin_session = ${LOGIN}\n`);
}

/** Leaves what `aws login --profile work` does, with a token that needs no renewal. */
function logIn(box: Sandbox): void {
  loginProfile(box);
  const keys = { accessKeyId: KEYS.AWS_ACCESS_KEY_ID, secretAccessKey: KEYS.AWS_SECRET_ACCESS_KEY, sessionToken: "" };
  box.write(join(box.home, ".aws/login/cache", `${createHash("sha256").update(LOGIN).digest("hex")}.json`), {
    accessToken: { ...keys, accountId: "123456789012", expiresAt: "2099-01-01T00:00:00Z" },
    tokenType: "aws_sigv4",
    refreshToken: "unused",
    clientId: "unused",
    dpopKey: "unused",
  });
}

interface Source {
  readonly name: string;
  readonly env: Record<string, string | undefined>;
  readonly profile?: string;
  readonly prepare?: (box: Sandbox) => void;
}

const WORKING: readonly Source[] = [
  { name: "the environment", env: KEYS },
  { name: "the default profile", env: NONE, prepare: (box) => keysFile(box, "default") },
  { name: "a named profile, which beats the environment", env: WRONG, profile: "work", prepare: (box) => keysFile(box, "work") },
  { name: "credential_process", env: NONE, profile: "work", prepare: (box) => credentialProcess(box, 0) },
  { name: "`aws login`", env: NONE, profile: "work", prepare: logIn },
];

for (const { name, env, profile, prepare } of WORKING) {
  test(`credentials are neither stored nor printed when they come from ${name}`, WITH_MINIO, async (t) => {
    const box = await Sandbox.open(t);
    const bucket = await Bucket.open(box);
    prepare?.(box);
    box.oldSession("old");
    const setUp = await box.hoarder([...bucket.command, "--test", ...(profile ? ["--profile", profile] : [])], env);
    assert.equal(setUp.status, 0, setUp.stderr);
    const pi = await box.print(["hello", "/hoarder sync", "/hoarder status"], { env });
    assert.match(pi.stdout, /The whole session is in S3/);
    assertNoKeyIsKept(box, setUp, pi, await box.hoarder(["status", "--json"], env));
  });
}

const FAILING: readonly (Source & { said: RegExp })[] = [
  { name: "keys that are refused", env: WRONG, said: /access is denied/ },
  { name: "no keys", env: NONE, said: /the AWS credential chain has no credentials/ },
  { name: "a missing profile, for which the environment does not stand in", env: KEYS, profile: "work", said: /AWS profile work/ },
  { name: "a failing credential_process", env: NONE, profile: "work", prepare: (box) => credentialProcess(box, 1), said: /AWS profile work failed/ },
  { name: "a profile that is logged out", env: NONE, profile: "work", prepare: loginProfile, said: /AWS profile work[^]*`aws login`/ },
];

for (const { name, env, profile, prepare, said } of FAILING) {
  test(`a sync gives the cause and no key when it meets ${name}`, WITH_MINIO, async (t) => {
    const box = await Sandbox.open(t);
    const bucket = await Bucket.open(box);
    prepare?.(box);
    box.configure(bucket.settings({ profile }));
    box.oldSession("old");
    const sync = await box.hoarder(["sync"], env);
    assert.match(sync.stderr, said);
    assert.deepEqual([sync.status, await bucket.keys()], [2, []]);
    assertNoKeyIsKept(box, sync, await box.hoarder(["status"], env));
  });
}

test("the environment can neither redirect uploads nor add an encryption header", WITH_MINIO, async (t) => {
  const box = await Sandbox.open(t);
  const [bucket, elsewhere] = [await Bucket.open(box), await Bucket.open(box)];
  const env = {
    AWS_ENDPOINT: elsewhere.endpoint,
    AWS_ENDPOINT_URL: elsewhere.endpoint,
    AWS_ENDPOINT_URL_S3: elsewhere.endpoint,
    AWS_BUCKET: elsewhere.name,
    AWS_SERVER_SIDE_ENCRYPTION: "aws:kms",
    AWS_SSE_KMS_KEY_ID: "dummy-kms-key",
    AWS_SSE_BUCKET_KEY_ENABLED: "true",
    AWS_SSE_CUSTOMER_KEY_BASE64: Buffer.alloc(32).toString("base64"),
  };
  box.oldSession("old");
  assert.equal((await box.hoarder([...bucket.command, "--test"], env)).status, 0);
  await box.print(["hello"], { env });
  assert.equal((await bucket.ids()).length, 2);
  assert.deepEqual(elsewhere.requests, []);
  assert.deepEqual(bucket.requests.flatMap(({ headers }) => Object.keys(headers).filter((it) => /encryption/.test(it))), []);
  for (const { headers } of bucket.requests.filter(({ method }) => method === "PUT")) {
    assert.ok(headers["if-none-match"] === "*" && headers["x-amz-checksum-sha256"]);
  }
});

test("the documented IAM policy is enough for every command that deletes nothing", WITH_MINIO, async (t) => {
  const [box, other] = [await Sandbox.open(t), await Sandbox.open(t)];
  const bucket = await Bucket.open(box);
  const env = await bucket.keysOfDocumentedPolicy();
  const expect = async (status: number, machine: Sandbox, ...args: string[]): Promise<void> => {
    const ended = await machine.hoarder(args, env);
    assert.equal(ended.status, status, `${args.join(" ")}\n${ended.stderr}`);
  };
  box.oldSession("old");
  await expect(2, box, ...bucket.command, "--test", "--prefix", "outside-the-policy");
  await expect(0, box, ...bucket.command, "--test");
  const [key = ""] = await bucket.keys(/objects/);
  await bucket.delete(key);
  await expect(1, box, "verify", "--remote");
  await expect(0, box, "sync");
  await bucket.put(key, "rubbish");
  await expect(0, box, "verify", "--remote", "--repair");
  await expect(0, box, "prune", "--yes");
  await expect(0, box, "cat", "old");
  await expect(0, other, ...bucket.command, "--test");
  await expect(0, other, "pull");
});
