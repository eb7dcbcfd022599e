import { createReadStream } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { type FileHints, type Files, FileStore, mediaTypeOf } from "./file-store.ts";
import { S3Object } from "./s3.ts";

/** Keeps files in S3, under the names that they would have in a folder. Each waits on disk until its hash is known. */
export class BucketStore implements Files {
  constructor(
    private readonly prefix: string,
    private readonly signal?: AbortSignal,
  ) {}

  check(): Promise<void> {
    return this.#object(`${this.prefix}/.sluice-check`).checkWritable();
  }

  async holds(address: string): Promise<boolean> {
    return address.startsWith(`${this.prefix}/`) && (await this.#object(address).size()) !== undefined;
  }

  /** Each download has a folder of its own, since another may have the same content and so the same name. */
  async save(body: AsyncIterable<Buffer>, hints: FileHints): Promise<string> {
    const folder = await mkdtemp(path.join(tmpdir(), "sluice-download-"));
    try {
      return await new FileStore(folder).save(body, hints);
    } catch (error) {
      await rm(folder, { recursive: true, force: true });
      throw error;
    }
  }

  async keep(file: string): Promise<string> {
    const object = this.objectNamed(path.basename(file));
    try {
      if ((await object.size()) === undefined) await object.write(createReadStream(file), mediaTypeOf(file));
      return object.address;
    } finally {
      await rm(path.resolve(file, "../.."), { recursive: true, force: true });
    }
  }

  read(address: string): Promise<Buffer> {
    return this.#object(address).read();
  }

  objectNamed(name: string): S3Object {
    return this.#object(`${this.prefix}/${name.slice(0, 2)}/${name}`);
  }

  #object(address: string): S3Object {
    return new S3Object(address, this.signal);
  }
}
