import { BucketStore } from "../../adapters/files/bucket-store.ts";
import type { S3Object } from "../../adapters/files/s3.ts";
import { type Stored, storedPath } from "../../adapters/files/stored-files.ts";
import { writeWhole } from "../../adapters/files/write-whole.ts";

/** The downloads that tasks keep in S3. One is copied into a folder when someone first opens it. */
export class BucketFiles {
  constructor(
    private readonly prefixes: string[],
    private readonly folder: string,
  ) {}

  /** The size of each file that a bucket has, and where its copy will be. */
  async find(names: string[]): Promise<Map<string, Stored>> {
    const found = new Map<string, Stored>();
    for (const name of names) {
      const bytes = (await this.#locate(name))?.bytes;
      if (bytes !== undefined) found.set(name, { path: storedPath(this.folder, name), bytes });
    }
    return found;
  }

  async copy(name: string): Promise<void> {
    const object = (await this.#locate(name))?.object;
    if (object) await writeWhole(storedPath(this.folder, name), await object.read());
  }

  async #locate(name: string): Promise<{ object: S3Object; bytes: number } | undefined> {
    for (const prefix of this.prefixes) {
      const object = new BucketStore(prefix).objectNamed(name);
      const bytes = await object.size();
      if (bytes !== undefined) return { object, bytes };
    }
    return undefined;
  }
}
