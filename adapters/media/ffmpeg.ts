import { execFile } from "node:child_process";
import { constants, setPriority } from "node:os";
import path from "node:path";
import { promisify } from "node:util";
import { codeOf, SluiceError } from "../../engine/errors.ts";

/** Containers that hold their own content. A playlist, under whatever name, could send ffmpeg to other files. */
const CONTAINERS = "mov,matroska,avi,flv,asf,mpeg,mpegts,mpegvideo,rm,ogg,wav,mp3,flac,aac,ac3,amr,ape,aiff,au,caf,wv";
const TIMEOUT_MS = { ffprobe: 30_000, ffmpeg: 6 * 3_600_000 };

export function inputOf(file: string): string[] {
  return ["-protocol_whitelist", "file", "-format_whitelist", CONTAINERS, "-i", localName(file)];
}

/** So that no name, whatever it starts with, is taken for an option or an address. */
export function localName(file: string): string {
  return `file:${path.resolve(file)}`;
}

/** Gives what the program printed. */
export async function runProgram(program: "ffmpeg" | "ffprobe", args: string[], signal: AbortSignal): Promise<string> {
  const limits = { signal, timeout: TIMEOUT_MS[program], killSignal: "SIGKILL", maxBuffer: 64 * 1024 * 1024 } as const;
  const running = promisify(execFile)(program, ["-v", "fatal", ...args], limits);
  running.child.stdin?.end();
  try {
    if (running.child.pid) setPriority(running.child.pid, constants.priority.PRIORITY_BELOW_NORMAL);
  } catch {
    // It has ended already, or this process is lower still.
  }
  try {
    return (await running).stdout;
  } catch (cause) {
    signal.throwIfAborted();
    if (codeOf(cause) === "ENOENT")
      throw new SluiceError(
        "missing-program",
        `this needs the program ${program} on PATH; install ffmpeg (Debian: apt install ffmpeg)`,
      );
    throw new SluiceError("broken-media", "ffmpeg could not read it: it is damaged, or is no audio or video", {
      cause,
    });
  }
}
