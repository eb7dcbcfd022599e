import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { codeOf, messageOf, SluiceError, UnavailableError } from "../../engine/errors.ts";
import type { Remote } from "../../engine/processes/pool.ts";
import type { PreviewCache } from "./cache.ts";
import type { Converter } from "./converter.ts";
import { extensionOf, kindOf } from "./kinds.ts";
import type * as Operations from "./operations.ts";
import type { PreviewSettings } from "./settings.ts";

export const READING_TIMEOUT_MS = 30_000;
const CONVERSION_WAIT_MS = 1500;
/** Without ffmpeg there is no telling, but these usually play. */
const USUALLY_PLAYABLE = "mp3 m4a aac wav flac ogg oga opus mp4 m4v webm".split(" ");

const CELL = z.object({
  text: z.string(),
  isNumber: z.boolean().optional(),
  columns: z.number().optional().describe("How many a merged cell spans"),
  rows: z.number().optional(),
});

export const VIEW = z.object({
  shownAs: z
    .enum(["image", "pdf", "page", "sheets", "text", "audio", "video", "converting", "nothing"])
    .describe("While it is `converting`, ask again"),
  content: z.string().optional().describe("The text, or the sanitised page"),
  sheets: z.array(z.object({ name: z.string(), rows: z.array(z.array(CELL)), isCut: z.boolean() })).optional(),
  converted: z.string().optional().describe("The part to load in place of the file itself"),
  thumbnails: z.array(z.object({ name: z.string(), seconds: z.number() })).optional(),
  clip: z.string().optional(),
  problem: z
    .object({ code: z.string(), message: z.string() })
    .optional()
    .describe("Why it is not shown, or not in full"),
});
export type View = z.infer<typeof VIEW>;

export interface PreviewTools {
  cache: PreviewCache;
  converter: Converter;
  operations: Remote<typeof Operations>;
}

/** How a browser can show a file. It starts the conversion that this may take. */
export async function viewOf(file: string, settings: PreviewSettings, tools: PreviewTools): Promise<View> {
  const kind = kindOf(file);
  try {
    if (kind === "image" || kind === "pdf") return { shownAs: kind };
    if (/^[ct]sv$/.test(extensionOf(file))) return await readSheets(file, tools).catch(() => read("text", file, tools));
    if (kind === "page" || kind === "text") return await read(kind, file, tools);
    return kind === "other" ? { shownAs: "nothing" } : await converted(file, settings, tools);
  } catch (error) {
    if (!(error instanceof SluiceError) || error instanceof UnavailableError) throw error;
    const problem = { code: codeOf(error), message: messageOf(error) };
    const nothing = { shownAs: "nothing" } as const;
    const plain = extensionOf(file) === "xlsx" && (await readSheets(file, tools).catch(() => undefined));
    if (plain) return plain;
    if (kind === "office" || kind === "sheet")
      return { ...(await read("text", file, tools).catch(() => nothing)), problem };
    const mayPlay = problem.code === "missing-program" && USUALLY_PLAYABLE.includes(extensionOf(file));
    return { shownAs: mayPlay && (kind === "audio" || kind === "video") ? kind : "nothing", problem };
  }
}

async function read(shownAs: "page" | "text", file: string, { operations }: PreviewTools): Promise<View> {
  return {
    shownAs,
    content: await operations[`${shownAs}Of`](file, { timeoutMs: READING_TIMEOUT_MS }),
  };
}

async function readSheets(file: string, { operations }: PreviewTools): Promise<View> {
  return {
    shownAs: "sheets",
    sheets: await operations.sheetsOf(file, { timeoutMs: READING_TIMEOUT_MS }),
  };
}

async function converted(file: string, settings: PreviewSettings, tools: PreviewTools): Promise<View> {
  const made = await Promise.race([
    tools.converter.convert(file, settings),
    sleep(CONVERSION_WAIT_MS, undefined, { ref: false }),
  ]);
  if (!made) return { shownAs: "converting" };
  const { key, ...rendition } = made;
  return rendition.shownAs === "page"
    ? readSheets(tools.cache.fileOf(key, rendition.converted ?? ""), tools)
    : rendition;
}
