// What a rule file compiles to. A plan is plain data, so that it can be sent to a worker thread.
import type { KEY_TYPES } from "./schema.ts";
import type { Step } from "./steps.ts";
import type { Secret } from "./secrets/secret.ts";

export type KeyType = (typeof KEY_TYPES)[number];
export type Dialect = "sqlite" | "postgres" | "mysql";

export interface Period {
  amount: number;
  unit: "s" | "m" | "h" | "d" | "w" | "M" | "y";
}

export interface KeyReference {
  kind: "key";
  filter: string;
  key: string;
  /** `${filter.key[]}` */
  all: boolean;
}

export type Reference =
  | KeyReference
  | { kind: "now"; offset?: Period; format?: string }
  /** A `param` or `env` value. It stays apart from the text around it so that it is encoded or bound. */
  | { kind: "constant"; value: string }
  /** `${old:filter.key}` */
  | { kind: "old"; of: KeyReference }
  | { kind: "result"; sql: string; column: string }
  | { kind: "page" };

export type Template = (string | Reference)[];

export interface NamedTemplate {
  name: string;
  value: Template;
  /** For a header: the hosts that may have it besides the rule's own, as `host`, `host:port` or `*.domain`. */
  hosts?: string[];
}

export type Selector =
  | { kind: "css"; selector: string; attribute?: string }
  | { kind: "xpath"; expression: string }
  | { kind: "json"; path: string };

export interface Markers {
  start?: string;
  end?: string;
}

/** A key's `expr`. The template only lists the keys that it reads. */
export interface Computed {
  kind: "value";
  template: Template;
  header?: undefined;
  expression: {
    text: string;
    /** The filter whose keys it names bare. */
    filter: string;
    /** The `filter.key`s among them that hold JSON text. */
    nested: string[];
    /** What it surely gives, if that is no text. */
    type?: "number" | "boolean";
  };
}

export interface Steps {
  /** A `header` of the response, named in lower case, is a value like the others: no part of the page. */
  select?: Selector | { kind: "value"; template: Template; expression?: undefined; header?: string } | Computed;
  cut?: Markers;
  regex?: string;
  replace: { regex: string; with: string }[];
}

/** A key as the rest of the task sees it, whether a `<key>` or a class gives it. */
export interface Column {
  id: string;
  type: KeyType;
  /** The type was only assumed, so a value that is a web address is fetched by a filter that reads it. */
  untyped: boolean;
  array: boolean;
  assets: boolean;
}

export interface KeyPlan extends Column {
  /** The key's own steps, then those of each `<or>`. */
  attempts: Steps[];
  /** The steps start from the value that the filter's class gave under this id. */
  refinesClass: boolean;
  join?: string;
  default?: Template;
  remove?: string;
  required: boolean;
  keep?: string;
  drop?: string;
  min?: Template;
  max?: Template;
  format?: string;
  /** Without one, the numbers themselves and the page settle it. */
  decimal?: "." | ",";
}

export interface RowsPlan {
  select?: Selector;
  cut?: Markers;
  regex?: string;
  csv: boolean;
  /** Of a workbook. */
  sheet?: string;
  /** What `select` picks are tables, and the rows are those of their bodies. */
  table?: true;
}

export type Input =
  | { kind: "address"; template: Template }
  | { kind: "path"; template: Template }
  /** `text:…`, which is read as it stands. */
  | { kind: "text"; template: Template }
  /** `keywords:name` or `urls:name`, each of whose entries is an input. */
  | { kind: "library"; source: string }
  | { kind: "query"; database: string; statements: Statement[] }
  /** `either` fetches a value that is a web address, and reads any other. */
  | { kind: "key"; filter: string; key: string; use: "fetch" | "read" | "either" | "download" };

export type PageForm =
  | { kind: "links" | "cursor"; pick: Steps }
  | { kind: "click"; selector: string }
  | { kind: "numbers"; start: number; end?: number; step: number; width: number }
  | { kind: "dates"; start: Template; end: Template; step: Period; format: string }
  | { kind: "form"; selector: string; fields: NamedTemplate[]; start: number; end?: number; step: number };

export type PagePlan = PageForm & { count?: number; first?: string; untilKnown: boolean; merge?: string[] };

/** A crawl that goes best first. */
export interface TopicPlan {
  keywords: string[];
  /** The most pages to read. */
  count: number;
  dropsOffTopic: boolean;
}

export interface RenderPlan {
  wait?: string;
  steps?: Step<Template>[];
  capture?: string;
}

export interface RequestPlan {
  method: string;
  headers: NamedTemplate[];
  fields: NamedTemplate[];
  body?: Template;
  charset?: string;
  render?: RenderPlan;
  expect?: string;
}

export interface ClassPlan {
  name: string;
  options: Record<string, string>;
  /** Changes when the class's code does. */
  version: string;
  hasOnRunEnd?: true;
}

export interface FilterPlan {
  id: string;
  /** The ids from the root filter down to this one. */
  path: string[];
  children: string[];
  inputs: Input[];
  /** The most rows taken from one input. */
  limit?: number;
  class?: ClassPlan;
  /** It only feeds a sink such as the index, and adds nothing to a record's columns. */
  sink: boolean;
  timeoutMs: number;
  /** How long a page's result is used without asking again. */
  revisitMs: number;
  rows?: RowsPlan;
  keys: KeyPlan[];
  columns: Column[];
  page?: PagePlan;
  follow?: { css?: string; regex?: string; depth?: number; topic?: TopicPlan };
  request: RequestPlan;
}

/** SQL text with the bound values that stand between its pieces. */
export type Statement = (string | Binding)[];

export interface Binding {
  value: Template;
  /** The type name of a typed literal, such as `date '${f.day}'`. */
  cast?: string;
}

export interface SqlPlan {
  id?: string;
  for?: string;
  when: "new" | "changed" | "any" | "missing";
  statements: Statement[];
}

export interface Connection {
  dialect: Dialect;
  /** A file for SQLite, where none means the embedded database. */
  location?: string;
  username?: string;
  password?: string;
}

/** Rows that a record needs from off its own line: those of `filter` under its ancestor at `depth` (0 is the task). */
export interface Need {
  filter: string;
  depth: number;
  /** Not just the first. */
  all: boolean;
}

export interface FlatColumn extends Column {
  name: string;
  filter: string;
}

export interface AlertPlan {
  on: ("new" | "changed" | "missing" | "failure" | "drift")[];
  when?: string;
  url: Template;
  body?: Template;
  headers: NamedTemplate[];
}

export type MissingMode = "keep" | "mark" | "delete";

/** A `<database>` block. One without a connection only keeps records, for `--out` and the library. */
export interface BlockPlan {
  id: string;
  connection?: Connection;
  for: string;
  hashcode: Reference[];
  hashcodeIsDefault: boolean;
  /** The values that decide whether a record has changed. */
  uses: KeyReference[];
  needs: Need[];
  table?: string;
  setup: Statement[];
  sqls: SqlPlan[];
  class?: ClassPlan;
  /** For one call of its class. */
  timeoutMs?: number;
  /** Its records wait for a person's approval. */
  review?: { nearDuplicates: "flag" | "drop" };
  /** Those of its table, if not all. */
  columns?: FlatColumn[];
  /** None means `keep`. */
  missing?: MissingMode;
  alerts?: AlertPlan[];
  /** The rule gives its id. */
  isNamed?: boolean;
}

export const DEFAULT_MAX_BYTES = 50 * 1024 * 1024;

export interface HttpPlan {
  concurrency: number;
  delayMs: number;
  timeoutMs: number;
  retries: number;
  robots: boolean;
  userAgent?: string;
  /** None means those of the environment. */
  proxies?: string[];
  /** How long responses are archived. */
  archiveMs?: number;
  maxBytes: number;
  blocked: string[];
  headers: NamedTemplate[];
  /** `host:port` or `host`: the loopback and private ones that may be reached. */
  allowedHosts: string[];
  /** The origins that may be sent credentials. */
  trustedOrigins: string[];
  /** By origin, the `user:password` that a start address was written with. */
  credentials: Record<string, string>;
}

export interface LoginPlan {
  url: string;
  /** Set if there is no form: the request goes straight to `url`. */
  api?: {
    method: string;
    headers: NamedTemplate[];
    body?: Template;
    /** A JSONPath into the answer. */
    token?: string;
    /** None means `Authorization: Bearer`. */
    tokenHeader?: string;
    /** Those that are sent the token besides the start addresses' origins. */
    hosts?: string[];
  };
  form?: string;
  fields: NamedTemplate[];
  /** Set if a browser logs in. */
  steps?: Step<Template>[];
  success?: string;
  loggedOut?: string;
}

export type Schedule = { kind: "never" } | { kind: "every"; intervalMs: number } | { kind: "cron"; expression: string };

export interface Plan {
  id: string;
  /** The rule file's folder, to which its paths are relative. */
  directory: string;
  schedule: Schedule;
  /** Without one, a site's times stay as written, and the clock is the machine's. */
  timezone?: string;
  /** Stands in for the machine's zone, when pages that were saved on another machine are read again. */
  localZone?: string;
  files?: string;
  onDrift: "warn" | "hold";
  http: HttpPlan;
  login?: LoginPlan;
  /** Those about runs. */
  alerts?: AlertPlan[];
  /** Set if the run reads its archive in place of the web: the `${now}` of the last run that the archive has. */
  replayAt?: number;
  /** Parents before their children. */
  filters: FilterPlan[];
  /** Every key of the task, as a flat record names it. */
  columns: FlatColumn[];
  blocks: BlockPlan[];
  /** The block whose records `--out` writes. */
  output: string;
  secrets: Secret[];
}

export function filterOf(plan: Pick<Plan, "filters">, id: string): FilterPlan {
  const filter = plan.filters.find((candidate) => candidate.id === id);
  if (!filter) throw new Error(`the plan has no filter "${id}"`);
  return filter;
}

/** How many filters two lines of ancestors have in common. */
export function sharedDepth(a: FilterPlan, b: FilterPlan): number {
  const differs = a.path.findIndex((id, index) => id !== b.path[index]);
  return differs < 0 ? a.path.length : differs;
}

export function keysIn(template: Template): KeyReference[] {
  return template.filter((part) => typeof part !== "string" && part.kind === "key");
}

export function hasReference(template: Template, kind: Reference["kind"]): boolean {
  return template.some((part) => typeof part !== "string" && part.kind === kind);
}

export function templatesOfKey(key: KeyPlan): Template[] {
  const values = key.attempts.flatMap(({ select }) => (select?.kind === "value" ? [select.template] : []));
  return [...values, key.default ?? [], key.min ?? [], key.max ?? []];
}

/** The response headers that some filters' keys and pagers read. */
export function headersReadBy(filters: FilterPlan[]): string[] {
  const steps = filters.flatMap(({ keys, page }) => [
    ...keys.flatMap(({ attempts }) => attempts),
    ...(page && "pick" in page ? [page.pick] : []),
  ]);
  return [...new Set(steps.flatMap(({ select }) => (select?.kind === "value" ? (select.header ?? []) : [])))];
}

export function templatesOfRequest({ headers, fields, body, render }: RequestPlan): Template[] {
  const entered = render?.steps?.filter((step) => "value" in step) ?? [];
  return [...[...headers, ...fields, ...entered].map(({ value }) => value), body ?? []];
}
