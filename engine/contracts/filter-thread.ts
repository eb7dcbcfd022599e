import type { CheerioAPI } from "cheerio";
import type { KeyType } from "../../rdf/plan.ts";
import type { Json, Values } from "../values.ts";
import type { RunSummary } from "./run-summary.ts";

/** What a filter class is given: a page, or the source behind another filter's key. */
export interface FilterInput {
  /** The source, decoded. */
  readonly text: string;
  /** The source as a cheerio document, parsed on first use. Other filters share it, so change only a clone. */
  readonly $: CheerioAPI;
  /** The address of the page, after redirects. */
  readonly url: string;
  /** The page as the server sent it, or the text in UTF-8. */
  readonly bytes: Uint8Array;
  readonly contentType: string;
  /** 200, except on a page that the class asked for: one that could not be had has no text, an API's refusal has. */
  readonly status: number;
  /** The status as the server sent it, which tells a 202 or a 206 from a 200. */
  readonly httpStatus: number;
  /** The response's headers, named in lower case, without cookies and credentials. */
  readonly headers: Readonly<Record<string, string>>;
  /** The values of the `<key>`s that the rule file gives this filter. */
  readonly values: Readonly<Values>;
  /** What `request` was given, on a page that the class asked for. */
  readonly data: Json | undefined;
  /** What the class has stored for this site with `remember`. */
  readonly state: Readonly<Record<string, Json>>;
  /** The run's start. */
  readonly now: Date;
  /** The task's IANA time zone, if it names one. */
  readonly timezone: string | undefined;
  /** Makes a link absolute as a browser would. Gives null for anything but http(s). */
  resolve(link: string): string | null;
}

/** One row: a value for each of the class's keys. A missing key is null. */
export type Row = Record<string, unknown>;

/** Something to index when the row's record is published. */
export type IndexDocument = Record<string, Json>;

/** A page that a class asks for. It is stored in the queue, so secrets belong in the rule's `<request><header>`. */
export interface ClassRequest {
  url: string;
  /** Between 0 and 1. The higher goes first. */
  priority: number;
  /** Comes back as the input's `data`. */
  data?: Json;
  /** Sent unless the filter's `<request>` has a header of the same name. */
  headers?: Record<string, string>;
  /** A call to an API: robots.txt does not apply, and once the retries are spent the class is given any status. */
  api?: boolean;
}

export type EffectDetail =
  | ({ kind: "request" } & ClassRequest)
  | { kind: "nothing"; reason: string }
  | { kind: "remember"; key: string; value: Json }
  | { kind: "document"; document: IndexDocument };

/** Marks an effect whichever copy of this module made it. */
export const EFFECT: unique symbol = Symbol.for("sluicebox.effect");

/** What `request`, `remember`, `document` and `nothing` make. Yield it beside rows: it commits with the page. */
export interface Effect {
  readonly [EFFECT]: EffectDetail;
}

type Outputs = Iterable<Row | Effect> | AsyncIterable<Row | Effect>;

/** The base of filter plug-ins. Each worker thread makes its own instance for a filter, and gives it many inputs. */
export abstract class FilterThread {
  /** The keys of its rows, which lets references be checked before the run. */
  static keys: readonly string[] = [];
  /** The types of those keys that are not text. */
  static types: Readonly<Record<string, KeyType>> = {};
  /** True for a class that only yields documents. Its filter adds nothing to a record. */
  static sink = false;

  /**
   * @param options The filter's `<option>`s. Throw to refuse them: the rule file is then reported as wrong.
   * @param directory The rule file's folder, to which paths in options are relative.
   */
  constructor(
    readonly options: Readonly<Record<string, string>> = {},
    readonly directory: string = ".",
  ) {}

  abstract run(input: FilterInput): Outputs | Promise<Outputs>;

  /** If a class has this, it is called once a run has ended, on a new instance that is given no input. */
  onRunEnd?(summary: RunSummary): unknown;

  /** Asks for another page to be given to this filter. Each address is read once, unless it comes with `data`. */
  protected request(
    url: string,
    { priority = 0, data, headers, api }: Partial<Omit<ClassRequest, "url">> = {},
  ): Effect {
    return { [EFFECT]: { kind: "request", url, priority, data, headers, api } };
  }

  /** Says that the input rightly has no rows, so that the run does not fail for it. The reason is shown as a warning. */
  protected nothing(reason: string): Effect {
    return { [EFFECT]: { kind: "nothing", reason } };
  }

  /** Stores a value in the state that this class has for the site. It outlives the run; null deletes it. */
  protected remember(key: string, value: Json): Effect {
    return { [EFFECT]: { kind: "remember", key, value } };
  }

  /** Attaches a document for the search index to the row yielded last, or to the record if there is none. */
  protected document(document: IndexDocument): Effect {
    return { [EFFECT]: { kind: "document", document } };
  }
}

export type FilterClass = (new (options: Record<string, string>, directory: string) => FilterThread) &
  Pick<typeof FilterThread, "keys" | "types" | "sink">;
