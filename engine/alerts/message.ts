// Turns a change of a record, or a run that went wrong, into the call that an <alert> makes of it.
import { writtenAddress } from "../../rdf/compile/web.ts";
import type { AlertPlan, Reference } from "../../rdf/plan.ts";
import type { Call } from "../contracts/caller.ts";
import type { PageRequest } from "../contracts/fetcher.ts";
import { compute } from "../expressions.ts";
import type { RecordView } from "../records/record-view.ts";
import { exported } from "../records/stored.ts";
import { addBody } from "../schedule/requests.ts";
import { expand, type Scope } from "../templates.ts";
import type { Clock } from "../time.ts";
import type { ExportedRecord, Json, Value } from "../values.ts";
import { receiverAt } from "./receivers.ts";

const CONDITION_TIMEOUT_MS = 2000;

/** Something to tell. Its fields, but for the record, are what `${run.…}` names. */
export interface Occasion {
  task: string;
  /** The run's, or null for one that could not begin. */
  id: number | null;
  change: AlertPlan["on"][number];
  message: string | null;
  at: number;
  /** The same at each attempt. */
  key: string;
  record?: RecordView;
}

export async function isWanted({ on, when }: AlertPlan, { change, record, at }: Occasion): Promise<boolean> {
  if (!on.includes(change)) return false;
  if (when === undefined || !record) return true;
  const old = record.before && change === "changed" ? { old: namesOf(record.before) } : {};
  // JSONata refuses to compare with null, but a comparison with nothing is just false.
  const input = JSON.parse(
    JSON.stringify({ change, ...namesOf(record), ...old }, (_, value: unknown) => value ?? undefined),
  ) as Json;
  return Boolean(await compute(when, input, { now: at }, CONDITION_TIMEOUT_MS));
}

export function callFor(alert: AlertPlan, occasion: Occasion, timezone: string | undefined): Call {
  const { record, at, key, ...run } = occasion;
  const { escape } = receiverAt(writtenAddress(alert.url) as URL);
  const clock: Clock = { now: at, timezone };
  const scope: Scope = { ...record?.scope(), clock, result: (_, name) => run[name as keyof typeof run] };
  const inText = (value: Value | undefined): Value | undefined => (typeof value === "string" ? escape(value) : value);
  const escaped: Scope = {
    clock,
    key: (reference) => inText(scope.key?.(reference)),
    old: (reference) => inText(scope.old?.(reference)),
    result: (sql, name) => inText(scope.result?.(sql, name)),
  };
  const headers = Object.fromEntries(alert.headers.map(({ name, value }) => [name, expand(value, scope)]));
  const request: PageRequest = {
    method: "POST",
    url: expand(alert.url, scope, inAddress),
    headers: { "idempotency-key": key, ...headers },
  };
  if (alert.body) addBody(request, alert.body, escaped);
  request.headers["content-type"] ??= "application/json";
  return { url: request.url, headers: request.headers, body: request.body ?? JSON.stringify(wholeOf(occasion)) };
}

function inAddress(text: string, before: string, { kind }: Reference): string {
  const isInPath = !before.includes("?");
  if (isInPath && kind === "constant") return text;
  // A part that is only dots would climb the path, also as %2E, so it is escaped twice.
  return isInPath && /^\.\.?$/.test(text) && before.endsWith("/")
    ? text.replaceAll(".", "%252E")
    : encodeURIComponent(text.toWellFormed());
}

function wholeOf({ task, id, change, message, at, record }: Occasion): Json {
  const head = { task, run: id, change, at: new Date(at).toISOString() };
  if (!record) return { ...head, message };
  const old = change === "changed" && record.before ? valuesOf(record.before) : null;
  return { ...head, hashcode: record.hashcode, url: record.url, record: valuesOf(record), old };
}

const valuesOf = ({ layout, values }: RecordView): ExportedRecord => exported(layout.columns, values);

/** Each key under its column's name, and under its filter's id as in `list.price`. */
function namesOf(record: RecordView): ExportedRecord {
  const values = valuesOf(record);
  const byFilter: Record<string, ExportedRecord> = {};
  for (const { filter, id, name } of record.layout.columns) (byFilter[filter] ??= {})[id] = values[name] ?? null;
  return { ...byFilter, ...values };
}
