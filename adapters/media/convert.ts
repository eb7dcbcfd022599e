import { inputOf, localName, runProgram } from "./ffmpeg.ts";
import type { MediaFacts } from "./probe.ts";

const QUALITIES = {
  low: { height: 480, crf: 30, audio: "64k", thumbnailHeight: 120, jpeg: 8 },
  medium: { height: 720, crf: 25, audio: "128k", thumbnailHeight: 180, jpeg: 5 },
  high: { height: 1080, crf: 20, audio: "192k", thumbnailHeight: 360, jpeg: 2 },
};

export interface Conversion {
  from: string;
  to: string;
  quality: keyof typeof QUALITIES;
  signal: AbortSignal;
}

/** Never enlarges, and keeps both sides even, as H.264 needs. */
const scaledTo = (height: number): string[] => [
  "-vf",
  `scale=trunc(oh*dar/2)*2:'trunc(min(${height},ih)/2)*2',setsar=1`,
];

function h264({ quality }: Conversion): string[] {
  const { height, crf } = QUALITIES[quality];
  return [...scaledTo(height), "-c:v", "libx264", "-preset", "veryfast", "-crf", `${crf}`, "-pix_fmt", "yuv420p"];
}

async function toMp4({ from, to, quality, signal }: Conversion, before: string[], video: string[]): Promise<void> {
  const streams = ["-map", "0:V:0?", "-map", "0:a:0?", ...video, "-c:a", "aac", "-b:a", QUALITIES[quality].audio];
  // With its index in front, the file can be played and sought in before it has all arrived.
  const container = ["-movflags", "+faststart", "-f", "mp4", localName(to)];
  await runProgram("ffmpeg", ["-y", ...before, ...inputOf(from), ...streams, ...container], signal);
}

export function makePlayable(conversion: Conversion, { hasVideo, isVideoPlayable }: MediaFacts): Promise<void> {
  return toMp4(conversion, [], !hasVideo ? [] : isVideoPlayable ? ["-c:v", "copy"] : h264(conversion));
}

export function makeClip(conversion: Conversion, startSeconds: number, seconds: number): Promise<void> {
  return toMp4(conversion, ["-ss", startSeconds.toFixed(3), "-t", `${seconds}`], h264(conversion));
}

/** Writes nothing if there is no frame at that time. */
export async function makeThumbnail({ from, to, quality, signal }: Conversion, atSeconds: number): Promise<void> {
  const { thumbnailHeight, jpeg } = QUALITIES[quality];
  const frame = ["-map", "0:V:0", "-frames:v", "1", ...scaledTo(thumbnailHeight), "-q:v", `${jpeg}`];
  const image = ["-pix_fmt", "yuvj420p", "-f", "mjpeg", localName(to)];
  await runProgram("ffmpeg", ["-y", "-ss", atSeconds.toFixed(3), ...inputOf(from), ...frame, ...image], signal);
}
