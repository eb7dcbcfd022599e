import type { Selector } from "../../rdf/plan.ts";
import type { Step } from "../../rdf/steps.ts";
import type { Grant } from "../secrets/secrets.ts";

/** How a browser is to read a page. */
export interface Rendering {
  wait?: string;
  steps?: Step<string>[];
  capture?: string;
  /** The filter's rows, by which the browser sees a list grow or turn. */
  rows?: Selector;
  /** Asks for the state of the page after `turn` clicks on its pager. */
  pager?: { click: string; turn: number };
  /** Notes every request for data that the page makes, for someone who is writing a rule. */
  surveys?: boolean;
}

export interface PageRequest {
  method: string;
  /** Characters outside ASCII in the query are sent in `charset`. A `file:` address comes only from the rule file. */
  url: string;
  headers: Record<string, string>;
  /** Sent as the query of a GET, else as a form. */
  fields?: [name: string, value: string][];
  body?: string;
  /** For the query, the fields and the body. Default: UTF-8. */
  charset?: string;
  /** The charset that the rule gives the response. */
  responseCharset?: string;
  expect?: string;
  render?: Rendering;
  /** A class's call to an API: robots.txt does not apply, and an answer of any status is a page. */
  api?: boolean;
  /** It goes ahead of the requests that wait for its host. */
  isUrgent?: boolean;
  grant?: Grant;
  /** A filter reads a token from the answer, so its secrets are left in it, and it must not be kept. */
  givesToken?: boolean;
  /** The address without the session id that `url` has. */
  knownAs?: string;
  /** The run's `${now}`, which an archive keeps with the response. */
  now?: number;
  /** The page may come without its bytes, which then wait where a worker can read them. */
  mayHold?: boolean;
}

/** What a conditional request sends back. */
export interface Validators {
  etag?: string;
  lastModified?: string;
  /** The address that they hold for, which after a redirect is not the one that was asked for. */
  url?: string;
}

/** Where a page's bytes wait: in a worker's memory, in a temporary file, or in the user's file. Secrets are still in them. */
export type HeldBody = { size: number } & ({ thread: number; id: number } | { fd: number } | { path: string });

export interface Page {
  /** After redirects. */
  url: string;
  /** The same without a session id, which is how rows name the page. */
  knownAs?: string;
  contentType: string;
  /** Empty if they are `held`. */
  bytes: Uint8Array;
  held?: HeldBody;
  /** Set when the charset is beyond doubt, as for a page that a browser decoded. */
  charset?: string;
  /** Set for the answer to a call to an API. */
  status?: number;
  /** Only for a task that reads them: the status as it was sent, and headers by their names in lower case. */
  httpStatus?: number;
  headers?: Record<string, string>;
  /** For a page from an archive, the `${now}` of the run that fetched it. */
  capturedAt?: number;
}

/** A page that is not to be had, which is no failure below a start address. */
export interface Absence {
  kind: "gone" | "forbidden";
  reason: string;
}

export type PageResponse =
  { kind: "page"; page: Page; validators?: Validators; movedTo?: string } | { kind: "unchanged" } | Absence;

export interface StoredFile {
  kind: "file";
  /** An absolute path, or an `s3://` address. */
  path: string;
  contentType: string;
  validators?: Validators;
}

/** One task's way to the web and to local files. A failure of one address is a PageError; any other ends the run. */
export interface Fetcher {
  /** Logs in, if the task has to. */
  open(): Promise<void>;
  fetch(request: PageRequest, validators?: Validators): Promise<PageResponse>;
  /** Streams an address into the task's files folder. With an `earlier` copy the request is conditional. */
  download(url: string, referer: string | undefined, earlier?: StoredFile): Promise<StoredFile | Absence>;
  readStored(file: StoredFile): Promise<Uint8Array>;
  /** The `file:` addresses that a path or glob matches, in order; or the addresses of a library's entries. */
  listFiles(pattern: string): Promise<string[]>;
  close(): Promise<void>;
}
