import { readFile, rm } from "node:fs/promises";
import path from "node:path";
import * as z from "zod";
import { writeWhole } from "../../adapters/files/write-whole.ts";
import { digestOf } from "../../engine/values.ts";
import { Masks } from "./masks.ts";

const FORMAT_VERSION = 1;

/** What a trial asks of the outside world. */
export interface Question {
  kind: "page" | "file" | "list" | "query";
  /** An address, a pattern or a database's id. */
  subject: string;
  /** The rest of what tells it from other questions. */
  detail?: unknown;
}

const answerSchema = z.object({
  outcome: z.enum(["found", "gone", "forbidden"]),
  /** The address after redirects, or why there is no page. */
  text: z.string(),
  contentType: z.string().optional(),
  charset: z.string().optional(),
  status: z.number().optional(),
  httpStatus: z.number().optional(),
  headers: z.record(z.string(), z.string()).optional(),
  /** The site had set cookies by then. */
  hadCookies: z.boolean().optional(),
  fetchedAt: z.number(),
});
const entrySchema = answerSchema.extend({
  version: z.literal(FORMAT_VERSION),
  opener: z.string().min(3),
  body: z.string().regex(/^\w+\.\w+$/),
});

export type Answer = z.infer<typeof answerSchema> & { bytes: Uint8Array };

/** A folder of answers, with no secret in them. Each is a body as it came, and a JSON file that describes it. */
export class AnswerCache {
  /** `circumstances` gives whatever else must be the same for an answer to hold. */
  constructor(
    readonly folder: string,
    readonly masks: Masks,
    private readonly circumstances: (question: Question) => unknown = () => null,
  ) {}

  /** An entry that is damaged, or of another format, is as good as none. */
  async get(question: Question): Promise<Answer | undefined> {
    try {
      const read = (name: string): Promise<string> => readFile(path.join(this.folder, `${name}.json`), "utf8");
      // Version 0.1.0 did not tell pages apart by their requests' headers.
      const older =
        question.kind === "page"
          ? { ...question, detail: { ...(question.detail as object), headers: undefined } }
          : question;
      const text = await read(this.nameOf(question)).catch(() =>
        read(this.nameOf(older, this.masks.hideAsFirstRelease(older))),
      );
      const { opener, body, ...answer } = entrySchema.parse(JSON.parse(text.replace(/^\ufeff/, "")));
      const bytes = this.masks.restore(await readFile(path.join(this.folder, body)), opener);
      return { ...answer, text: this.masks.restoreIn(answer.text, opener), bytes };
    } catch {
      return undefined;
    }
  }

  /** Gives the names of its files. */
  async put(question: Question, { bytes, ...answer }: Answer): Promise<string[]> {
    const name = this.nameOf(question);
    const opener = Masks.openerFor(Buffer.concat([bytes, Buffer.from(answer.text)]));
    const body = `${name}.${/html|xml|csv|pdf/.exec(answer.contentType ?? "")?.[0] ?? (/\.html?$/i.test(answer.text) ? "html" : "txt")}`;
    const [asked, text] = this.masks.hideIn([question.subject, answer.text], opener);
    const headers = this.masks.secrets.maskIn(answer.headers);
    const entry = { ...answer, headers, version: FORMAT_VERSION, asked, text, opener, body };
    await writeWhole(path.join(this.folder, body), this.masks.hide(bytes, opener));
    await writeWhole(path.join(this.folder, `${name}.json`), `${JSON.stringify(entry, null, 2)}\n`);
    return [body, `${name}.json`];
  }

  async drop(question: Question): Promise<void> {
    await rm(path.join(this.folder, `${this.nameOf(question)}.json`), { force: true });
  }

  nameOf(question: Question, hidden = this.masks.hideIn(question)): string {
    return digestOf([hidden, this.circumstances(question)]).slice(0, 16);
  }
}
