// The bodies that wait for their filters: in the memory of the thread that fetched them or, if they are large, on disk.
import { closeSync, openSync } from "node:fs";
import { threadId } from "node:worker_threads";
import type { HeldBody } from "../contracts/fetcher.ts";
import { messageOf, PageError } from "../errors.ts";
import { append, openTemporaryFile, readAt } from "../temporary-file.ts";

/** No larger body waits in memory. */
export const LARGE_BYTES = 2 * 1024 * 1024;
const MOST_IN_MEMORY = 32 * 1024 * 1024;

/** The size is kept apart, since a buffer that has been released has none. */
const bodies = new Map<number, { owner: object; bytes: Buffer; size: number }>();
let [lastId, bytesInMemory] = [0, 0];

export function holdOnDisk(bytes: Uint8Array): HeldBody {
  const fd = openTemporaryFile();
  try {
    append(fd, bytes);
  } catch (error) {
    closeSync(fd);
    throw error;
  }
  return { size: bytes.length, fd };
}

export function holdOnThread(owner: object, bytes: Buffer): HeldBody {
  if (bytesInMemory + bytes.length > MOST_IN_MEMORY) return holdOnDisk(bytes);
  bodies.set(++lastId, { owner, bytes, size: bytes.length });
  bytesInMemory += bytes.length;
  return { size: bytes.length, thread: threadId, id: lastId };
}

/** A body in memory can be read only on its own thread. */
export function bytesOf(held: HeldBody, from = 0, length = held.size - from): Buffer {
  if ("id" in held) return (bodies.get(held.id)?.bytes ?? Buffer.alloc(0)).subarray(from, from + length);
  if ("fd" in held) return readAt(held.fd, from, length);
  let fd: number | undefined;
  try {
    return readAt((fd = openSync(held.path, "r")), from, length);
  } catch (error) {
    throw new PageError("file", `the file cannot be read: ${messageOf(error)}`, { cause: error });
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}

export function dropFromMemory(id: number): void {
  bytesInMemory -= bodies.get(id)?.size ?? 0;
  bodies.delete(id);
}

/** For the bodies that a run fetched as it was stopped. */
export function dropAllOf(owner: object): void {
  for (const [id, body] of bodies) if (body.owner === owner) dropFromMemory(id);
}
