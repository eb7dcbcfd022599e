import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { gunzipSync } from "node:zlib";
import type { ParentNode } from "domhandler";
import { getPublicSuffix } from "tough-cookie";
import * as z from "zod";
import { decodeText } from "../../../engine/web/charset.ts";
import { type Survey, surveyOf } from "../../article/survey.ts";
import { inputFor } from "../../page/class-input.ts";
import { OpenPage } from "../../page/open-page.ts";
import { layoutOf } from "../features/layout.ts";
import { type Sample, sampleOf } from "../features/sample.ts";
import { type Kind, KINDS } from "../model/model.ts";
import { labelLines, wordsOf } from "./labels.ts";

const Label = z.object({
  page: z.string(),
  url: z.string().nullish(),
  charset: z.string().nullish(),
  kind: z.enum(KINDS).default("article"),
  body: z.string().nullish(),
});

export interface LabelledPage {
  /** The name of its folder. */
  set: string;
  name: string;
  /** A hash of its site, by which pages are dealt into folds. */
  site: number;
  kind: Kind;
  /** Parses it again. Thousands of trees would not fit in memory. */
  open: () => Survey;
  sample: Sample;
  expected: string[];
  /** For each line, its words and the share of them that is content. */
  words: string[][];
  labels: number[];
}

/** A file that may be gzipped. */
function readEither(file: string): Buffer {
  return existsSync(`${file}.gz`) ? gunzipSync(readFileSync(`${file}.gz`)) : readFileSync(file);
}

/** Reads `gold.jsonl`, and the page that each of its lines names from `pages/`. */
export function readLabelledPages(folder: string): LabelledPage[] {
  const file = path.join(folder, "gold.jsonl");
  const rows = decodeText(readEither(file)).split("\n");
  return rows.flatMap((row, index) => {
    if (!row.trim()) return [];
    try {
      return readPage(folder, Label.parse(JSON.parse(row)));
    } catch (cause) {
      const reason = cause instanceof z.ZodError ? z.prettifyError(cause) : (cause as Error).message;
      throw new Error(`${file}:${index + 1}: ${reason}`, { cause });
    }
  });
}

function surveyFile(file: string, url: string, charset: string | undefined): Survey {
  const page = new OpenPage({ url, contentType: "text/html", charset, bytes: readEither(file) });
  return surveyOf(inputFor(page, undefined, { now: 0 }).$.root()[0] as ParentNode);
}

function readPage(folder: string, { page: name, url, charset, kind, body }: z.infer<typeof Label>): LabelledPage {
  const open = surveyFile.bind(undefined, path.join(folder, "pages", `${name}.html`), url ?? "", charset ?? undefined);
  const survey = open();
  const site = (url && URL.canParse(url) && getPublicSuffix(new URL(url).hostname, { ignoreError: true })) || name;
  const [words, expected] = [survey.outline.lines.map(({ text }) => wordsOf(text)), wordsOf(body ?? "")];
  const sample = sampleOf(survey, layoutOf(survey.outline), url ?? "");
  const ofCopies = new Map<number | undefined, number>();
  for (const [line, label] of labelLines(words, expected).entries())
    ofCopies.set(sample.copies[line], Math.max(label, ofCopies.get(sample.copies[line]) ?? 0));
  return {
    set: path.basename(folder),
    name,
    site: createHash("sha256").update(site).digest().readUInt32BE(),
    kind,
    open,
    sample,
    expected,
    words,
    // Any copy of a line will do, since only one is kept.
    labels: sample.copies.map((first) => ofCopies.get(first) ?? 0),
  };
}
