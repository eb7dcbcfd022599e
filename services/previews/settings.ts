import path from "node:path";
import * as z from "zod";

const MOST_THUMBNAILS = 24;
const time = z
  .string()
  .regex(/^(\d+(\.\d+)?%|(\d+:){0,2}\d+(\.\d+)?)$/, "write seconds, m:ss, h:mm:ss or a share such as 25%");

export const PREVIEW_SETTINGS = z.object({
  previewFolders: z
    .array(z.string().refine((folder) => path.isAbsolute(folder), "write the folder's whole path"))
    .max(100)
    .describe("Folders whose indexed files may be previewed and downloaded, beside those that tasks have stored"),
  previewCacheMb: z.number().int().min(1).describe("Beyond this, the conversions viewed longest ago are deleted"),
  mediaQuality: z.enum(["low", "medium", "high"]),
  thumbnailCount: z.number().int().min(0).max(MOST_THUMBNAILS).describe("Spread evenly over a video"),
  thumbnailTimes: z.array(time).max(MOST_THUMBNAILS).describe("If there are any, they replace the count"),
  clipStart: time,
  clipSeconds: z.number().min(0).max(120).describe("0 makes no clip"),
});
export type PreviewSettings = z.infer<typeof PREVIEW_SETTINGS>;

export const PREVIEW_DEFAULTS: PreviewSettings = {
  previewFolders: [],
  previewCacheMb: 5000,
  mediaQuality: "medium",
  thumbnailCount: 4,
  thumbnailTimes: [],
  clipStart: "10%",
  clipSeconds: 6,
};

export function secondsOf(time: string, length: number): number {
  if (time.endsWith("%")) return (length * parseFloat(time)) / 100;
  return time.split(":").reduce((seconds, part) => seconds * 60 + Number(part), 0);
}

/** A time beyond the end is left out. */
export function thumbnailSeconds({ thumbnailCount, thumbnailTimes }: PreviewSettings, length: number): number[] {
  const spread = Array.from({ length: thumbnailCount }, (_, index) => (length * (index + 0.5)) / thumbnailCount);
  const times = thumbnailTimes.length > 0 ? thumbnailTimes.map((each) => secondsOf(each, length)) : spread;
  return [...new Set(times)].filter((seconds) => seconds === 0 || seconds < length).sort((a, b) => a - b);
}
