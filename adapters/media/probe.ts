import { SluiceError } from "../../engine/errors.ts";
import { inputOf, runProgram } from "./ffmpeg.ts";

export interface MediaFacts {
  /** 0 if the file does not say. */
  seconds: number;
  hasVideo: boolean;
  /** Whether every browser plays the file as it is. */
  isPlayable: boolean;
  /** Whether the video only needs another container. */
  isVideoPlayable: boolean;
}

interface Report {
  format?: { format_name?: string; duration?: string };
  streams?: { codec_type?: string; codec_name?: string; pix_fmt?: string; disposition?: { attached_pic?: number } }[];
}

/** The codecs that browsers play, by ffprobe's first name for the container. */
const PLAYABLE: Record<string, string[]> = {
  mov: ["h264", "aac", "mp3"],
  matroska: ["vp8", "vp9", "opus", "vorbis"],
  ogg: ["opus", "vorbis"],
  mp3: ["mp3"],
  flac: ["flac"],
  wav: ["pcm_s16le"],
};

export async function probe(file: string, signal: AbortSignal): Promise<MediaFacts> {
  const printed = await runProgram(
    "ffprobe",
    ["-of", "json", "-show_format", "-show_streams", ...inputOf(file)],
    signal,
  );
  const { format, streams = [] } = JSON.parse(printed) as Report;
  // An album's cover is a video stream too.
  const video = streams.find(({ codec_type, disposition }) => codec_type === "video" && !disposition?.attached_pic);
  const audio = streams.find(({ codec_type }) => codec_type === "audio");
  if (!video && !audio) throw new SluiceError("broken-media", "it holds neither audio nor video");
  const codecs = PLAYABLE[format?.format_name?.split(",")[0] ?? ""] ?? [];
  const hasCommonColours = !video || /^yuvj?420p$/.test(video.pix_fmt ?? "");
  return {
    seconds: Number(format?.duration) || 0,
    hasVideo: video !== undefined,
    isPlayable:
      hasCommonColours && [video, audio].every((stream) => !stream || codecs.includes(stream.codec_name ?? "")),
    isVideoPlayable: hasCommonColours && video?.codec_name === "h264",
  };
}
