import { deflateRawSync, inflateRawSync } from "node:zlib";
import type { Plan } from "../../rdf/plan.ts";
import { escapeRegex } from "../../rdf/regex.ts";
import { placeholderOf, type Secret } from "../../rdf/secrets/secret.ts";
import { Secrets } from "./secrets.ts";

/** A task may have fetched a new token in each of thousands of runs. */
const EARLIER_VALUES_KEPT = 20;

type Data = Record<string, unknown>;

/**
 * Masks what 0.1.0 stored of a task. A key may have been replaced since, and a token is long gone, so their values are
 * learnt from the stored text itself: from the addresses of the filter that sent the key, and from the token's row.
 */
export class Scrubber {
  readonly #marked: readonly Secret[];
  readonly #earlier = new Map<string, Secret>();
  #secrets: Secrets;

  constructor({ secrets }: Pick<Plan, "secrets">) {
    this.#secrets = new Secrets((this.#marked = secrets));
  }

  /** Takes JSON or any other text, and gives the same string if it has no secret. */
  readonly text = (text: string): string => {
    const data = parsed(text);
    if (!data) return this.#secrets.mask(text);
    this.#learnFrom(data);
    const scrubbed = JSON.stringify(this.#scrub(data));
    return scrubbed === JSON.stringify(data) ? text : scrubbed;
  };

  /** The present ones, and the earlier ones that it has met last. */
  get values(): string[] {
    return this.#secrets.all.flatMap(({ place, value }) => (place === "setting" ? [] : value));
  }

  /** A page, as the state keeps it. */
  readonly deflated = (bytes: Buffer): Buffer => {
    const page = inflateRawSync(bytes);
    const masked = this.#secrets.maskBytes(page);
    return masked === page ? bytes : deflateRawSync(masked);
  };

  #learnFrom(data: unknown): void {
    if (typeof data !== "object" || data === null) return;
    for (const values of rowsOf(data as Data))
      for (const secret of this.#marked) {
        const value = valueIn(secret, (data as Data).filter, values);
        if (value && value !== secret.value && !value.startsWith("${"))
          this.#learn({ ...secret, value, spelling: undefined });
      }
    for (const each of Object.values(data)) this.#learnFrom(each);
  }

  #learn(secret: Secret): void {
    const key = `${secret.name} ${secret.label} ${secret.value}`;
    if (this.#earlier.has(key)) return;
    if (this.#earlier.set(key, secret).size > EARLIER_VALUES_KEPT)
      this.#earlier.delete([...this.#earlier.keys()][0] ?? "");
    this.#secrets = new Secrets([...this.#marked, ...this.#earlier.values()]);
  }

  #scrub(data: unknown, name = ""): unknown {
    if (typeof data === "string") {
      if (name === "bytes" && /^[\w+/=]+$/.test(data)) return this.#page(data);
      // A job is JSON within JSON.
      return name === "work"
        ? this.text(data)
        : this.#secrets.mask(name === "url" ? this.#secrets.maskAddress(data) : data);
    }
    if (typeof data !== "object" || data === null) return data;
    if (Array.isArray(data)) return data.map((each) => this.#scrub(each));
    const copy = Object.fromEntries(Object.entries(data).map(([key, each]) => [key, this.#scrub(each, key)]));
    for (const token of this.#secrets.tokensOf([String(copy.filter)]))
      for (const values of rowsOf(copy))
        if (typeof values[token.source.key] === "string") values[token.source.key] = placeholderOf(token);
    return copy;
  }

  #page(base64: string): string {
    try {
      const bytes = Buffer.from(base64, "base64");
      const scrubbed = this.deflated(bytes);
      return scrubbed === bytes ? base64 : scrubbed.toString("base64");
    } catch {
      // It is the value of a key that happens to have this name.
      return this.#secrets.mask(base64);
    }
  }
}

function parsed(text: string): unknown {
  try {
    return /^[[{]/.test(text) ? JSON.parse(text) : undefined;
  } catch {
    return undefined;
  }
}

/** The values of a stored row, or of the rows in a filter's result. */
function rowsOf({ filter, values, rows }: Data): Data[] {
  if (typeof filter !== "string") return [];
  const all = Array.isArray(rows) ? rows.map((row) => (row as Data | null)?.values) : [values];
  return all.filter((each): each is Data => typeof each === "object" && each !== null);
}

function valueIn(
  { source, place, filter: owner, label, origins }: Secret,
  filter: unknown,
  values: Data,
): string | undefined {
  const token = source && source.filter === filter ? values[source.key] : undefined;
  if (typeof token === "string") return token;
  const url = URL.parse(String(values._url));
  if (place !== "address" || owner !== filter || !label.endsWith("=") || !url || !origins.includes(url.origin))
    return undefined;
  const spelt = new RegExp(`[?&]${escapeRegex(label)}([^&]+)`).exec(url.search)?.[1];
  return spelt && (new URLSearchParams(`value=${spelt}`).get("value") ?? undefined);
}
