import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import path from "node:path";
import { gunzipSync } from "node:zlib";
import { findProgram } from "./needs.ts";

export const FFMPEG = { found: Boolean(findProgram("ffmpeg")), install: "ffmpeg (apt-get install ffmpeg)" };

export const PICTURE = ["-f", "lavfi", "-i", "testsrc=size=321x181:rate=5:duration=8"];
export const SOUND = ["-f", "lavfi", "-i", "sine=duration=8:sample_rate=16000"];

/** Makes a media file, whose extension chooses its format, and gives its bytes. */
export function makeMedia(file, ...args) {
  execFileSync("ffmpeg", ["-v", "error", "-y", ...args, `file:${file}`]);
  return readFileSync(file);
}

export function officeFile(name) {
  return gunzipSync(readFileSync(path.join(import.meta.dirname, "../filters/document/fixtures", `${name}.gz`)));
}
