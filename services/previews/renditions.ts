import { readFile, realpath, stat, writeFile } from "node:fs/promises";
import path from "node:path";
import { makeClip, makePlayable, makeThumbnail } from "../../adapters/media/convert.ts";
import { probe } from "../../adapters/media/probe.ts";
import { digestOf } from "../../engine/values.ts";
import { convertWithLibreOffice } from "../../filters/document/libreoffice.ts";
import { extensionOf, kindOf } from "./kinds.ts";
import { type PreviewSettings, secondsOf, thumbnailSeconds } from "./settings.ts";

/** Part of every key, so that a change in what is made leaves the old behind to be pruned. */
const FORMAT = 1;
const OFFICE_TIMEOUT_MS = 120_000;

/** What was made of a file so that a browser can show it. Each name is a file beside the manifest. */
export interface Rendition {
  shownAs: "audio" | "video" | "pdf" | "page";
  /** None if the file is shown as it is. */
  converted?: string;
  thumbnails: { name: string; seconds: number }[];
  clip?: string;
}

export function isMedia(file: string): boolean {
  return kindOf(file) === "audio" || kindOf(file) === "video";
}

/** Differs if the file has changed, or a setting that bears on it. */
export async function renditionKey(file: string, settings: PreviewSettings): Promise<string> {
  const { size, mtimeMs } = await stat(file);
  const { mediaQuality, thumbnailCount, thumbnailTimes, clipStart, clipSeconds } = settings;
  const recipe = isMedia(file) ? [mediaQuality, thumbnailCount, thumbnailTimes, clipStart, clipSeconds] : [];
  return digestOf([FORMAT, await realpath(file), size, mtimeMs, recipe]);
}

export function render(
  file: string,
  folder: string,
  settings: PreviewSettings,
  signal: AbortSignal,
): Promise<Rendition> {
  return isMedia(file) ? renderMedia(file, folder, settings, signal) : renderOffice(file, folder, signal);
}

async function renderOffice(file: string, folder: string, signal: AbortSignal): Promise<Rendition> {
  // A sheet that is printed falls apart into pages.
  const [shownAs, extension] = kindOf(file) === "sheet" ? (["page", "html"] as const) : (["pdf", "pdf"] as const);
  const converted = `converted.${extension}`;
  const limits = { timeoutMs: OFFICE_TIMEOUT_MS, signal };
  await writeFile(
    path.join(folder, converted),
    await convertWithLibreOffice(await readFile(file), extensionOf(file), extension, limits),
  );
  return { shownAs, converted, thumbnails: [] };
}

async function renderMedia(
  from: string,
  folder: string,
  settings: PreviewSettings,
  signal: AbortSignal,
): Promise<Rendition> {
  const facts = await probe(from, signal);
  const into = (name: string): Parameters<typeof makeClip>[0] => ({
    from,
    to: path.join(folder, name),
    quality: settings.mediaQuality,
    signal,
  });
  const rendition: Rendition = { shownAs: facts.hasVideo ? "video" : "audio", thumbnails: [] };
  if (!facts.isPlayable)
    await makePlayable(into((rendition.converted = `converted.${facts.hasVideo ? "mp4" : "m4a"}`)), facts);
  if (!facts.hasVideo) return rendition;

  for (const [index, seconds] of thumbnailSeconds(settings, facts.seconds).entries()) {
    const name = `thumbnail-${index}.jpg`;
    // The sound may go on after the last frame, which is no reason not to play the video.
    const size = await makeThumbnail(into(name), seconds)
      .then(async () => (await stat(into(name).to)).size)
      .catch(() => 0);
    if (size > 0) rendition.thumbnails.push({ name, seconds });
  }
  signal.throwIfAborted();
  const { clipStart, clipSeconds } = settings;
  const start = Math.max(0, Math.min(secondsOf(clipStart, facts.seconds), facts.seconds - clipSeconds));
  if (clipSeconds > 0) await makeClip(into((rendition.clip = "clip.mp4")), start, clipSeconds);
  return rendition;
}
