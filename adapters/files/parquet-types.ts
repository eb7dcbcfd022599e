// Which Parquet type a column gets: the one that its key's type stands for, if that holds every value exactly.
import type { SchemaElement } from "hyparquet-writer";
import { asText, type Json } from "../../engine/values.ts";
import type { KeyType } from "../../rdf/plan.ts";

type Item = NonNullable<Json>;

interface Form {
  holds(value: Item): boolean;
  element(scale: number): Omit<SchemaElement, "name">;
  encode(value: Item, scale: number): unknown;
}

const DECIMAL_DIGITS = 38;
/** Files of one task keep one schema, unless a value needs more. */
const USUAL_SCALE = 9;
const DAY = /^\d{4}-\d\d-\d\d$/;
const LOCAL_TIME = /^\d{4}-\d\d-\d\d(T\d\d:\d\d(:\d\d(\.\d{1,3})?)?)?$/;
const INSTANT = /^\d{4}-\d\d-\d\dT\d\d:\d\d(:\d\d(\.\d{1,3})?)?(Z|[+-]\d\d:\d\d)$/;

/** A number's digits before and after its point, as it is written. */
function digitsOf(value: Item): { sign: string; whole: string; fraction: string } | undefined {
  const written = typeof value === "number" || typeof value === "string" ? String(value) : "";
  const [, sign = "", first, rest = "", exponent = "0"] =
    /^(-?)(\d+)(?:\.(\d+))?(?:e([-+]?\d{1,2}))?$/i.exec(written) ?? [];
  if (first === undefined) return undefined;
  const point = first.length + Number(exponent);
  const digits = ("0".repeat(Math.max(0, -point)) + first + rest).padEnd(point, "0");
  return { sign, whole: digits.slice(0, Math.max(0, point)), fraction: digits.slice(Math.max(0, point)) };
}

function timeForm(pattern: RegExp, isAdjustedToUTC: boolean): Form {
  const millisecondsOf = (text: string): number => Date.parse(isAdjustedToUTC || DAY.test(text) ? text : `${text}Z`);
  return {
    holds: (value) => typeof value === "string" && pattern.test(value) && !Number.isNaN(millisecondsOf(value)),
    element: () => ({ type: "INT64", logical_type: { type: "TIMESTAMP", isAdjustedToUTC, unit: "MILLIS" } }),
    encode: (value) => BigInt(millisecondsOf(value as string)),
  };
}

const FORMS = {
  text: {
    holds: () => true,
    element: () => ({ type: "BYTE_ARRAY", converted_type: "UTF8", logical_type: { type: "STRING" } }),
    encode: asText,
  },
  json: {
    holds: () => true,
    element: () => ({ type: "BYTE_ARRAY", converted_type: "JSON", logical_type: { type: "JSON" } }),
    encode: (value) => value,
  },
  boolean: {
    holds: (value) => typeof value === "boolean",
    element: () => ({ type: "BOOLEAN" }),
    encode: (value) => value,
  },
  double: {
    holds: (value) => typeof value === "number",
    element: () => ({ type: "DOUBLE" }),
    encode: (value) => value,
  },
  integer: {
    holds: (value) =>
      /^-?\d{1,19}$/.test(asText(value)) && BigInt.asIntN(64, BigInt(asText(value))) === BigInt(asText(value)),
    element: () => ({ type: "INT64" }),
    encode: (value) => BigInt(asText(value)),
  },
  decimal: {
    holds: (value) => digitsOf(value) !== undefined,
    element: (scale) => ({
      type: "FIXED_LEN_BYTE_ARRAY",
      type_length: 16,
      converted_type: "DECIMAL",
      precision: DECIMAL_DIGITS,
      scale,
    }),
    encode(value, scale) {
      const { sign = "", whole = "", fraction = "" } = digitsOf(value) ?? {};
      return BigInt(`${sign}0${whole}${fraction.padEnd(scale, "0")}`);
    },
  },
  day: {
    holds: (value) => typeof value === "string" && DAY.test(value) && !Number.isNaN(Date.parse(value)),
    element: () => ({ type: "INT32", converted_type: "DATE" }),
    encode: (value) => new Date(value as string),
  },
  instant: timeForm(INSTANT, true),
  localTime: timeForm(LOCAL_TIME, false),
} satisfies Record<string, Form>;

/** The forms to try for each type of key, in order. Text is the last resort. */
const CANDIDATES: Partial<Record<KeyType, Form[]>> = {
  number: [FORMS.double, FORMS.decimal],
  integer: [FORMS.integer, FORMS.decimal],
  decimal: [FORMS.decimal],
  boolean: [FORMS.boolean],
  json: [FORMS.json],
  day: [FORMS.day],
  date: [FORMS.day, FORMS.instant, FORMS.localTime],
  datetime: [FORMS.instant, FORMS.localTime],
};

const BY_VALUE: Partial<Record<string, Form[]>> = {
  number: [FORMS.double],
  boolean: [FORMS.boolean],
  object: [FORMS.json],
};

/** Sees every value of a column, and then says how to write them. */
export class ParquetColumn {
  /** The first value that made a typed column text. */
  misfit: Item | undefined;
  #forms: Form[] | undefined;
  #isList: boolean;
  readonly #digits = { whole: 0, fraction: 0 };

  /** Without a type, the first value stands for one. */
  constructor(
    readonly name: string,
    private readonly type?: KeyType,
    isArray = false,
  ) {
    this.#forms = type && (CANDIDATES[type] ?? []);
    this.#isList = isArray && type !== "json";
  }

  see(value: Json): void {
    this.#isList ||= Array.isArray(value) && this.type !== "json";
    for (const item of this.#isList && Array.isArray(value) ? value : [value]) {
      if (item === null) continue;
      const before = this.#forms ?? BY_VALUE[typeof item] ?? [];
      const digits = before.includes(FORMS.decimal) ? digitsOf(item) : undefined;
      this.#digits.whole = Math.max(this.#digits.whole, digits?.whole.length ?? 0);
      this.#digits.fraction = Math.max(this.#digits.fraction, digits?.fraction.length ?? 0);
      const isTooLong = this.#digits.whole + this.#digits.fraction > DECIMAL_DIGITS;
      this.#forms = before.filter((form) => form.holds(item) && !(form === FORMS.decimal && isTooLong));
      if (before.length > 0 && this.#forms.length === 0) this.misfit = item;
    }
  }

  get schema(): SchemaElement[] {
    const { name } = this;
    const element = { ...this.#form.element(this.#scale), repetition_type: "OPTIONAL" } as const;
    if (!this.#isList) return [{ name, ...element }];
    return [
      { name, repetition_type: "OPTIONAL", converted_type: "LIST", num_children: 1 },
      { name: "list", repetition_type: "REPEATED", num_children: 1 },
      { name: "element", ...element },
    ];
  }

  encode(value: Json): unknown {
    const one = (item: Json): unknown => (item === null ? null : this.#form.encode(item, this.#scale));
    return this.#isList && value !== null ? (Array.isArray(value) ? value : [value]).map(one) : one(value);
  }

  get #form(): Form {
    return this.#forms?.[0] ?? FORMS.text;
  }

  get #scale(): number {
    const { whole, fraction } = this.#digits;
    return Math.max(fraction, this.type === "integer" ? 0 : Math.min(USUAL_SCALE, DECIMAL_DIGITS - whole));
  }
}
