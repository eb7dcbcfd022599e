import { createHash } from "node:crypto";
import { open } from "node:fs/promises";
import path from "node:path";
import * as z from "zod";
import { findStored, storedNameIn, storedPath } from "../../adapters/files/stored-files.ts";
import { writeWhole } from "../../adapters/files/write-whole.ts";
import { messageOf, SluiceError, UnavailableError } from "../../engine/errors.ts";
import type { ClusterNode } from "./node.ts";
import { checkPeerVersion, peerMessage } from "./peer-messages.ts";

const PIECE_BYTES = 2 * 1024 * 1024;
const MOST_NAMES = 1000;
const ROLL_CALL_MS = 3000;
const PIECE_MS = 30_000;

/** Only the name of a downloaded file, which is the hash of its content, and never a path. */
const name = z.string().refine((text) => storedNameIn(text) === text);
const requestSchema = z.union([
  z.object({ names: z.array(name).max(MOST_NAMES) }),
  z.object({ name, offset: z.int().nonnegative() }),
]);
const sizesSchema = z.array(z.int().nonnegative().nullable());

interface Holding {
  node: string;
  bytes: number;
}

/** The downloaded files of the other nodes. One is copied here when someone first opens it. */
export class PeerFiles {
  readonly #copying = new Map<string, Promise<void>>();

  constructor(
    private readonly node: ClusterNode,
    /** Where this node keeps downloads. Copies go into the first. */
    private readonly folders: () => string[],
  ) {
    node.answer("file", (request) => this.#answer(request));
  }

  /** The size of each file that another node has, and where its copy will be. */
  async find(names: string[]): Promise<Map<string, { path: string; bytes: number }>> {
    const holdings = await this.#holdings(names.slice(0, MOST_NAMES));
    return new Map(
      [...holdings].map(([each, [first]]) => [each, { path: this.#pathOf(each), bytes: first?.bytes ?? 0 }]),
    );
  }

  copy(stored: string): Promise<void> {
    const copying = this.#copying.get(stored) ?? this.#copy(stored).finally(() => this.#copying.delete(stored));
    this.#copying.set(stored, copying);
    return copying;
  }

  async #copy(stored: string): Promise<void> {
    let reason = "the node that has it does not answer";
    for (const holding of (await this.#holdings([stored])).get(stored) ?? []) {
      try {
        return await writeWhole(this.#pathOf(stored), this.#piecesOf(stored, holding));
      } catch (error) {
        reason = messageOf(error);
      }
    }
    throw new UnavailableError("file-elsewhere", `the file is on another node, and could not be copied: ${reason}`);
  }

  async *#piecesOf(stored: string, { node, bytes }: Holding): AsyncGenerator<Buffer> {
    const hash = createHash("sha256");
    for (let offset = 0; offset < bytes; offset += PIECE_BYTES) {
      const answer = await this.node.ask(node, peerMessage("file", { name: stored, offset }), PIECE_MS);
      const piece = Buffer.from(z.string().parse(answer), "base64");
      hash.update(piece);
      yield piece;
    }
    if (!hash.digest("hex").startsWith(path.parse(stored).name)) throw new Error(`its content on ${node} has changed`);
  }

  async #holdings(names: string[]): Promise<Map<string, Holding[]>> {
    const holdings = new Map<string, Holding[]>();
    const ask = async (node: string): Promise<void> => {
      const sizes = sizesSchema.parse(await this.node.ask(node, peerMessage("file", { names }), ROLL_CALL_MS));
      for (const [index, each] of names.entries()) {
        const bytes = sizes[index];
        if (typeof bytes === "number") holdings.set(each, [...(holdings.get(each) ?? []), { node, bytes }]);
      }
    };
    await Promise.allSettled(this.node.members.slice(1).map(({ id }) => ask(id)));
    return holdings;
  }

  async #answer(message: Record<string, unknown>): Promise<unknown> {
    checkPeerVersion(message);
    const { data: request } = requestSchema.safeParse(message);
    if (!request) throw new SluiceError("bad-request", "a request for files names them by their stored names");
    if ("names" in request)
      return Promise.all(request.names.map(async (each) => (await findStored(each, this.folders()))?.bytes ?? null));
    const found = await findStored(request.name, this.folders());
    if (!found) throw new SluiceError("unknown-file", "this node no longer has the file");
    const handle = await open(found.path);
    const { buffer, bytesRead } = await handle
      .read(Buffer.alloc(PIECE_BYTES), 0, PIECE_BYTES, request.offset)
      .finally(() => handle.close());
    return buffer.toString("base64", 0, bytesRead);
  }

  #pathOf(stored: string): string {
    return storedPath(this.folders()[0] ?? "", stored);
  }
}
