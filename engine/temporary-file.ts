import { randomUUID } from "node:crypto";
import { openSync, readSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { diskError } from "./errors.ts";

/** Gives the descriptor of a file without a name, which goes with the process, however that ends. Any thread can use it. */
export function openTemporaryFile(): number {
  return explained(() => {
    const name = path.join(tmpdir(), `sluice-${randomUUID()}`);
    const fd = openSync(name, "wx+", 0o600);
    rmSync(name);
    return fd;
  });
}

export function append(fd: number, bytes: Uint8Array): void {
  explained(() => writeFileSync(fd, bytes));
}

/** Gives fewer bytes only at the file's end. */
export function readAt(fd: number, position: number, length: number): Buffer {
  const buffer = Buffer.allocUnsafeSlow(length);
  let filled = 0;
  for (let read = 1; read > 0 && filled < length; filled += read)
    read = readSync(fd, buffer, filled, length - filled, position + filled);
  return buffer.subarray(0, filled);
}

function explained<Result>(action: () => Result): Result {
  try {
    return action();
  } catch (error) {
    throw diskError(error, `the folder for temporary files, ${tmpdir()}`) ?? error;
  }
}
