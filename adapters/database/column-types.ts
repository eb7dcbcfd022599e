// Which column a key gets, and whether a column can hold a value as it is. A database would round in silence.
import { fitsDouble } from "../../engine/exact-numbers.ts";
import { formatDate, inZone } from "../../engine/time.ts";
import type { Scalar, Value } from "../../engine/values.ts";
import { isNumberType } from "../../rdf/key-types.ts";
import type { Dialect, FlatColumn } from "../../rdf/plan.ts";

export type ValueKind = Pick<FlatColumn, "type" | "array">;

export interface Place {
  dialect: Dialect;
  timezone: string | undefined;
  /** The column's type. */
  type: string;
  /** Sluicebox made the column, and so may change it. */
  isOwn: boolean;
}

/** The value to bind; or why the column cannot hold it, with a type that can. */
export type Fit = { value: Value } | { problem: string; wider: string };

const TEXT = { sqlite: "text", postgres: "text", mysql: "longtext character set utf8mb4" };
/** MySQL's limits: the digits of a decimal, and those after its point. */
const [MOST_DIGITS, MOST_PLACES] = [65, 30];
const NUMBER = /^[-+]?(\d+)(?:\.(\d+))?(?:e([-+]?\d+))?$/i;
const TIME = /^(\d{4}-\d\d-\d\d)(?:T(\d\d:\d\d(?::\d\d)?)(\.\d+)?(Z|[+-]\d\d:\d\d)?)?$/;
const INTEGER_BITS: Record<string, number> = { tiny: 8, small: 16, medium: 24, big: 64 };
/** Those that some version of Sluicebox has given to a column. */
const OWN_TYPES =
  /^(numeric|double( precision)?|decimal\(65,\d+\)|bigint(\(20\))?|boolean|tinyint\(1\)|jsonb?|date|datetime\(3\)|timestamp with(out)? time zone)$/;

export const isOwnType = (type: string): boolean => OWN_TYPES.test(type);

export function typeFor({ type, array }: ValueKind, dialect: Dialect, timezone: string | undefined): string {
  const types: Partial<Record<ValueKind["type"], string>> = {
    // On MySQL a column has one scale, so it starts with none and is widened as the values need.
    number: dialect === "mysql" ? `decimal(${MOST_DIGITS},0)` : "numeric",
    integer: "bigint",
    boolean: "boolean",
    ...(dialect === "postgres" && { json: "jsonb", day: "date", datetime: timezone ? "timestamptz" : "timestamp" }),
    ...(dialect === "mysql" && { json: "json", day: "date", datetime: "datetime(3)" }),
  };
  return (array && type !== "json" ? undefined : types[type === "decimal" ? "number" : type]) ?? TEXT[dialect];
}

export function fit(value: Value, kind: ValueKind, place: Place): Fit {
  const { dialect, type, isOwn } = place;
  if (value === null) return { value };
  const text = Array.isArray(value) ? JSON.stringify(value) : String(value);
  const asText = (problem: string): Fit => ({ problem, wider: TEXT[dialect] });
  const length = Number(/^(?:var)?char\((\d+)\)/.exec(type)?.[1] ?? Infinity);
  if (dialect === "mysql" && text.length > length && [...text].length > length) return asText("is too long");
  if (/^(date|time)/.test(type) && dialect !== "sqlite") {
    const time = TIME.exec(text);
    if (time && !/^time\b/.test(type)) return fitTime(time, place);
    return isOwn ? asText("is no date") : { value };
  }
  if (/^(bool|tinyint\(1\))/.test(type) && isOwn)
    return typeof value === "boolean" ? { value } : asText("is no boolean");
  if (/^json/.test(type) && isOwn)
    return kind.type === "json" || Array.isArray(value) ? { value } : asText("is no JSON");
  if (!/^(?!interval)((tiny|small|medium|big)?int|num|dec|double|real|float)/.test(type)) return { value };
  // A number's column would drop the zeros of a text such as 007.
  if (isOwn && (!isNumberType(kind.type) || Array.isArray(value))) return asText("is no number");
  const number = NUMBER.exec(text);
  return number ? fitNumber(value as Scalar, number, place) : { value };
}

function fitNumber(
  value: Scalar,
  [text, whole = "", fraction = "", exponent = "0"]: RegExpExecArray,
  { dialect, type }: Place,
): Fit {
  const digits = (whole + fraction).replace(/0+$/, "");
  const places = Math.max(0, digits.length - whole.length - Number(exponent));
  const before = Math.max(0, whole.length + Number(exponent) - (/^0*/.exec(whole + fraction)?.[0].length ?? 0));
  const isIn = (bits: number, isUnsigned = false): boolean => {
    const integer = /^[-+]?\d+$/.test(text) ? BigInt(text) : BigInt(Math.trunc(Number(text)));
    return places === 0 && (isUnsigned ? BigInt.asUintN(bits, integer) : BigInt.asIntN(bits, integer)) === integer;
  };
  const isDouble = typeof value === "number" || fitsDouble(text);
  const [, precision = "", scale = "0"] = /\((\d+)(?:,(\d+))?\)/.exec(type) ?? [];
  let fits: boolean;
  // SQLite has integers of 64 bits and doubles, whatever the column is called. A column without a type converts nothing.
  if (dialect === "sqlite") fits = isDouble || (isIn(64) && !/real|floa|doub/.test(type));
  else if (type.includes("int"))
    fits = isIn(INTEGER_BITS[/^[a-z]*?(?=int)/.exec(type)?.[0] ?? ""] ?? 32, type.includes("unsigned"));
  else if (/^(real|float)/.test(type))
    fits =
      Number(Math.fround(Number(text)).toPrecision(6)) === Number(text) || Math.fround(Number(text)) === Number(text);
  else if (precision === "") fits = isDouble || !type.startsWith("double");
  else fits = places <= Number(scale) && before <= Number(precision) - Number(scale);
  // MySQL's client would send a number as a double.
  if (fits) return { value: dialect === "mysql" && type.startsWith("dec") ? text : value };
  // What a column of doubles holds already may have any number of places.
  const wanted = type.startsWith("double") ? MOST_PLACES : Math.max(places, Number(scale));
  const isDecimal = places <= MOST_PLACES && before <= MOST_DIGITS - wanted;
  const wider = {
    sqlite: "",
    postgres: "numeric",
    mysql: isDecimal ? `decimal(${MOST_DIGITS},${wanted})` : TEXT.mysql,
  };
  return { problem: "would lose digits", wider: wider[dialect] };
}

function fitTime(
  [text, day, time, fraction = "", offset]: RegExpExecArray,
  { dialect, type, timezone, isOwn }: Place,
): Fit {
  const asText = (problem: string): Fit => ({ problem, wider: TEXT[dialect] });
  if (type === "date")
    return time === undefined || /^[0:.]*$/.test(time + fraction)
      ? { value: day ?? "" }
      : asText('would lose its time; give the key type="day"');
  const places = Number(/\((\d)\)/.exec(type)?.[1] ?? (dialect === "postgres" ? 6 : 0));
  if (fraction.replace(/0+$/, "").length - 1 > places) return asText("would lose part of a second");
  if (type.endsWith("with time zone")) {
    if (offset !== undefined) return { value: text };
    return timezone ? { value: `${text} ${timezone}` } : isOwn ? asText("has no offset") : { value: text };
  }
  if (offset === undefined) return { value: text };
  return dialect === "postgres" && isOwn
    ? { problem: "would lose its offset", wider: "timestamptz" }
    : { value: wallTime(text, timezone) };
}

/** A time with an offset, for a column that has none: on the task's clock, or else in UTC. */
export function wallTime(text: string, timezone: string | undefined): string {
  return formatDate(inZone(Date.parse(text), timezone ?? "UTC"), "yyyy-MM-dd HH:mm:ss.SSS").replace(/\.000$/, "");
}

export const hasOffset = (value: Value): value is string =>
  typeof value === "string" && TIME.exec(value)?.[4] !== undefined;
