import { existsSync, renameSync } from "node:fs";
import type { TestContext } from "node:test";

import { Bucket } from "../bucket.ts";
import { WITH_MINIO } from "../minio.ts";
import { Sandbox } from "../sandbox.ts";
import type { Agent } from "./agent.ts";

type Kind<T> = new (box: Sandbox, folder: string) => T;

/** A new home with one agent, which works at `path` below it, and from which Hoarder collects. */
export async function machine<T extends Agent>(test: TestContext, Kind: Kind<T>, path = "code/gadget"): Promise<T> {
  const box = await Sandbox.open(test);
  box.configure({ sources: "auto" });
  return new Kind(box, box.folder(path));
}

/** Makes the agent's folder a clone of the one repository that these tests know. Its origin is never asked. */
export async function cloneRepository({ box, folder }: Agent): Promise<void> {
  await box.git("-C", folder, "init");
  await box.git("-C", folder, "remote", "add", "origin", "https://git.invalid/acme/gadget.git");
}

/** The options of a test that needs an agent and MinIO. */
export function withMinio({ needed }: { needed: { skip?: string | false } }): { skip: string | false } {
  return { skip: needed.skip || WITH_MINIO.skip };
}

/** A bucket between machines. They share a disk, so the home of one that has sent its sessions is hidden until it fetches. */
export class SharedBucket {
  readonly #bucket: Bucket;

  private constructor(bucket: Bucket) {
    this.#bucket = bucket;
  }

  static async open(test: TestContext): Promise<SharedBucket> {
    return new SharedBucket(await Bucket.open(await Sandbox.open(test)));
  }

  /** Uploads the machine's sessions, and hides it. */
  async leave({ box }: Agent): Promise<void> {
    await box.archive.json(...this.#bucket.command, "--sources", "pi,claude,codex", "--yes");
    await box.archive.json("sync");
    renameSync(box.home, hidden(box));
    box.defer(() => show(box));
  }

  /** Pulls every session into the machine's archive. */
  async arrive({ box }: Agent): Promise<void> {
    show(box);
    await box.archive.json(...this.#bucket.command, "--sources", "pi,claude,codex", "--yes");
    await box.archive.json("pull");
  }

  async move(from: Agent, to: Agent): Promise<void> {
    await this.leave(from);
    await this.arrive(to);
  }
}

function hidden(box: Sandbox): string {
  return `${box.home}-away`;
}

function show(box: Sandbox): void {
  if (existsSync(hidden(box))) renameSync(hidden(box), box.home);
}
