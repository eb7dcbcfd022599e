import { closeSync } from "node:fs";
import { append, openTemporaryFile, readAt } from "../../engine/temporary-file.ts";

/** Texts that wait on disk for their turn, so that memory does not grow with an export. */
export class Spool {
  readonly #lengths: number[] = [];
  #fd: number | undefined;

  add(text: string): void {
    const bytes = Buffer.from(text);
    append((this.#fd ??= openTemporaryFile()), bytes);
    this.#lengths.push(bytes.length);
  }

  *read(): Generator<string> {
    let position = 0;
    for (const length of this.#lengths) {
      yield readAt(this.#fd as number, position, length).toString();
      position += length;
    }
  }

  close(): void {
    if (this.#fd !== undefined) closeSync(this.#fd);
    this.#fd = undefined;
  }
}
