import { type Logger, pino } from "pino";
import { translate } from "../../messages/translate.ts";
import { redactor } from "../../rdf/secrets/redact.ts";
import { namesASecret } from "../../rdf/secrets/secret.ts";
import { ANY_SECRET } from "../../services/users/secrets.ts";
import { show } from "../cli/output.ts";

export const LOG_LEVELS = ["debug", "info", "warn", "error", "fatal"] as const;
export type LogLevel = (typeof LOG_LEVELS)[number];
const LINES_KEPT = 2000;
/** The server's own: tokens, hashes of passwords and the keys of webhooks. */
const OWN_SECRETS = new RegExp(String.raw`${ANY_SECRET.source}|\$scrypt\$[\w=,$+/]+|whsec_[\w+/=]+`, "g");
const redact = redactor([]);

export interface LogLine {
  /** Counts up from the server's start. */
  id: number;
  time: string;
  level: LogLevel;
  message: string;
  fields: Record<string, unknown>;
}

export function withoutSecrets(text: string): string {
  return redact(text.replace(OWN_SECRETS, "***"));
}

/** Logs to standard error: JSON lines, or plain ones on a terminal. Each is cleaned at this one way out. */
export function openLog(level: LogLevel): { log: Logger; recent: readonly LogLine[] } {
  const recent: LogLine[] = [];
  let id = 0;
  function write(json: string): void {
    const entry = JSON.parse(json, (name, value: unknown) =>
      namesASecret(name) ? "***" : typeof value === "string" ? withoutSecrets(value) : value,
    ) as Pick<LogLine, "time" | "level"> & { msg?: string };
    const { time, level, msg: message = "", ...fields } = entry;
    const line = { id: ++id, time, level, message, fields };
    if (recent.push(line) > LINES_KEPT) recent.shift();
    show(process.stderr.isTTY ? plainly(line) : JSON.stringify(entry));
  }
  const formatters = { level: (label: string) => ({ level: label }) };
  const serializers = { err: describeError, error: describeError };
  const options = { level, base: null, timestamp: pino.stdTimeFunctions.isoTime, formatters, serializers };
  return { log: pino(options, { write }), recent };
}

/** Pino's own serialiser copies every property, and a driver's error may carry its whole configuration. */
function describeError(error: unknown): unknown {
  if (!(error instanceof Error)) return error;
  return { type: error.name, code: (error as { code?: unknown }).code, message: error.message, stack: error.stack };
}

function plainly({ time, level, message, fields }: LogLine): string {
  const details = Object.entries(fields).map(([name, value]) => ` ${name}=${JSON.stringify(value)}`);
  return `${new Date(time).toTimeString().slice(0, 8)} ${level.padEnd(5)} ${translate(message)}${details.join("")}`;
}
