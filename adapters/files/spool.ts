import { randomUUID } from "node:crypto";
import { type FileHandle, open, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { diskError } from "../../engine/errors.ts";

/** Texts that wait on disk for their turn, so that memory does not grow with an export. */
export class Spool {
  readonly #lengths: number[] = [];
  #file: FileHandle | undefined;

  async add(text: string): Promise<void> {
    const bytes = Buffer.from(text);
    try {
      if (!this.#file) {
        const name = path.join(tmpdir(), `sluice-${randomUUID()}`);
        this.#file = await open(name, "wx+", 0o600);
        // Without a name, it goes with the process, however that ends.
        await rm(name);
      }
      await this.#file.appendFile(bytes);
    } catch (error) {
      throw diskError(error, `the folder for temporary files, ${tmpdir()}`) ?? error;
    }
    this.#lengths.push(bytes.length);
  }

  async *read(): AsyncGenerator<string> {
    let position = 0;
    for (const length of this.#lengths) {
      const buffer = Buffer.allocUnsafe(length);
      await this.#file?.read(buffer, 0, length, position);
      position += length;
      yield buffer.toString();
    }
  }

  async close(): Promise<void> {
    await this.#file?.close();
  }
}
