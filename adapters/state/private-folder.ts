import { chmodSync, mkdirSync, statSync } from "node:fs";
import path from "node:path";

const STICKY = 0o1000;
const OF_OTHERS = 0o077;

/**
 * Closes a state folder to other users, also one that was made by hand. A folder that is in wider use, such as /tmp or
 * the working directory, stays as it is. Failures are left to whoever opens a file there, who can say more.
 */
export function keepPrivate(folder: string): void {
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const { mode } = statSync(folder);
    const holdsMore = (mode & STICKY) !== 0 || !path.relative(folder, process.cwd()).startsWith("..");
    if (mode & OF_OTHERS && !holdsMore) chmodSync(folder, 0o700);
  } catch {
    // See above.
  }
}
