import { hostAndPort } from "../../rdf/host-and-port.ts";
import type { Plan } from "../../rdf/plan.ts";
import { escapeRegex } from "../../rdf/regex.ts";
import { redactor, SHORTEST_SECRET, spellingsOf } from "../../rdf/secrets/redact.ts";
import { isUnmistakable, placeholderOf, type Secret } from "../../rdf/secrets/secret.ts";
import { percentEncode } from "../web/address.ts";

/** A site may replace a token with each answer, and pages that are under way still have the ones before. */
const EARLIER_VALUES_KEPT = 8;
const MAX_LABELS = 50;
/** Replacing bytes in any other kind of file would damage it. */
const TEXT = /^$|^text\/|json|xml(?!formats)|javascript|urlencoded|octet-stream/i;
/** PDF, Zip and old Office files, whatever their server calls them. */
const DOCUMENT = /^(%PDF|PK|\xd0\xcf)/;

/** An origin that a filter's secrets may go to if the rule names none for them, or if its class calls an API there. */
export interface Grant {
  filter: string;
  origin: string;
  isApi: boolean;
}

export type Token = Secret & Required<Pick<Secret, "source">>;

/** A secret's name, and a label that a site has put before it. */
export type Echo = [name: string, label: string];

interface Patterns {
  redact: (message: string) => string;
  masked: Secret[];
  mask: RegExp;
  /** A text without any of these has no secret. */
  clues: string[];
}

const instances = new WeakMap<Plan["secrets"], Secrets>();

/** The one instance for a plan and its copies, so that what a login learns is hidden everywhere. */
export function secretsOf({ secrets }: Pick<Plan, "secrets">): Secrets {
  if (!instances.has(secrets)) instances.set(secrets, new Secrets(secrets));
  return instances.get(secrets) as Secrets;
}

/**
 * The policy for a task's secrets. Whatever is stored or shown has a placeholder such as `${env.KEY}` in a secret's
 * place, so a new key changes no record. The value is put back only in a request to an origin that may have it.
 */
export class Secrets {
  #all: Secret[];
  #patterns: Patterns | undefined;
  /** By name, the labels that a site has itself put before a secret, as in the link to its next page. */
  readonly #echoes = new Map<string, Set<string>>();

  constructor(private readonly marked: readonly Secret[]) {
    this.#all = [...marked];
  }

  /** Those that were learnt last come first. */
  get all(): readonly Secret[] {
    return this.#all;
  }

  /** For a message. It also hides what is too common a word to be hidden in data, and every environment value. */
  readonly redact = (message: string): string => this.#compiled().redact(message);

  /** The address to store. A `user:password@` is left out, since it is sent as a header. */
  maskAddress(address: string): string {
    return this.#all.length === 0 ? address : this.mask(address.replace(/^(https?:\/\/)[^/?#]*@/i, "$1"));
  }

  /** For data, such as a page or a value. */
  readonly mask = (text: string): string => this.#mask(text, true);

  #mask(text: string, masksSettings: boolean): string {
    const { masked, mask, clues } = this.#compiled();
    if (!clues.some((clue) => text.includes(clue))) return text;
    return text.replace(mask, (match, ...groups: unknown[]) => {
      const secret = masked.find((_, index) => groups[index] !== undefined) as Secret;
      if (secret.place === "setting" && !masksSettings) return match;
      const at = groups[masked.length] as number;
      this.#noteEcho(secret, text.slice(Math.max(0, at - 200), at));
      return placeholderOf(secret);
    });
  }

  /**
   * Gives the same bytes if they have no secret, or are no text. A class's options stay, since it may follow a link
   * that repeats one, and the rule names no origin at which to put that back.
   */
  maskBytes<Bytes extends Uint8Array>(bytes: Bytes, contentType = ""): Bytes | Buffer {
    const { clues } = this.#compiled();
    if (clues.length === 0 || !TEXT.test(contentType)) return bytes;
    const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    const head = buffer.toString("latin1", 0, 4);
    if (DOCUMENT.test(head)) return bytes;
    if (head.includes("\0") && buffer.length % 2 === 0) return this.#maskUtf16(buffer) ?? bytes;
    if (!clues.some((clue) => buffer.includes(clue))) return bytes;
    return Buffer.from(this.#mask(buffer.toString("latin1"), false), "latin1");
  }

  #maskUtf16(buffer: Buffer): Buffer | undefined {
    const isBigEndian = buffer[0] === 0 || buffer[0] === 0xfe;
    const inOrder = (units: Buffer): Buffer => (isBigEndian ? Buffer.from(units).swap16() : units);
    const text = inOrder(buffer).toString("utf16le");
    const masked = this.#mask(text, false);
    return masked === text ? undefined : inOrder(Buffer.from(masked, "utf16le"));
  }

  /** Masks every string of some plain data. */
  maskIn<Data>(data: Data): Data {
    if (data === undefined || this.#compiled().clues.length === 0) return data;
    return mapStrings(data, this.mask);
  }

  /** Masks a part of the plan, where a value stands apart from its label. What a run has learnt plays no part. */
  maskRule<Part>(part: Part): Part {
    const written = this.marked.filter(isSent);
    if (written.length === 0) return part;
    const { mask } = new Secrets(written);
    return mapStrings(part, (text) => {
      const secret = written.find(({ value }) => value === text);
      return secret ? placeholderOf(secret) : mask(text);
    });
  }

  /** Adds a value that only the run knows, such as a token from a login. `origins` are those that may have it. */
  learn(name: string, value: string, use: Partial<Secret> = {}): void {
    const [same, others] = [true, false].map((is) => this.#all.filter((secret) => (secret.name === name) === is));
    if (same?.[0]?.value === value) return;
    const marked = same?.filter((secret) => secret.value === "") ?? [];
    const plain: Secret = { name, value, place: "header", label: "", origins: [], isNamed: true, ...use };
    const fresh = marked.length > 0 ? marked.map((secret) => ({ ...secret, value })) : [plain];
    const earlier = same?.filter((secret) => secret.value !== "").slice(0, EARLIER_VALUES_KEPT * fresh.length) ?? [];
    this.#all = [...fresh, ...earlier, ...marked, ...(others ?? [])];
    this.#patterns = undefined;
  }

  /** On a worker, takes over all that the main thread knows. */
  adopt(all: readonly Secret[]): void {
    if (all.length === this.#all.length && all.every(({ value }, index) => value === this.#all[index]?.value)) return;
    this.#all = [...all];
    this.#patterns = undefined;
  }

  /** For a worker to tell the main thread, which puts secrets back. */
  get echoes(): Echo[] {
    return [...this.#echoes].flatMap(([name, labels]) => Array.from(labels, (label): Echo => [name, label]));
  }

  addEcho([name, label]: Echo): void {
    const labels = this.#echoes.get(name) ?? new Set();
    if (labels.size < MAX_LABELS) labels.add(label);
    this.#echoes.set(name, labels);
  }

  /** The tokens that some filters fetch. */
  tokensOf(filters: string[]): Token[] {
    return this.#all.filter(
      (secret): secret is Token => !secret.value && filters.includes(secret.source?.filter ?? ""),
    );
  }

  valueOf(name: string): string | undefined {
    return this.#all.find((secret) => secret.name === name && secret.value)?.value;
  }

  /** Whether a secret may be sent to an address. One value may have been written for several origins. */
  mayGoTo({ name, value }: Secret, url: URL, grant?: Grant): boolean {
    return this.#all.some(
      (secret) => (secret.name === name || (value !== "" && secret.value === value)) && isFor(secret, url, grant),
    );
  }

  /**
   * Puts back into an address the secrets that its origin may have. Only a place where the rule or the site had the
   * secret counts, so a page cannot ask for one by writing its placeholder into a link.
   */
  unmaskAddress(address: string, grant?: Grant): string {
    return this.#replacePlaceholders(address, (secret, before) => {
      const url = URL.parse(address);
      if (!url || !this.mayGoTo(secret, url, grant)) return undefined;
      const label = before.includes("?") ? /[^?&]*$/.exec(before.replace(/^[^?]*/, ""))?.[0] : labelOfPath(before);
      const written = this.#all.find((each) => each.name === secret.name && each.label === label);
      if (!written && !this.#echoes.get(secret.name)?.has(label?.replace(/^\//, "") ?? "")) return undefined;
      return written?.spelling ?? percentEncode(Buffer.from(secret.value)).replaceAll("%7E", "~");
    });
  }

  /** The same for a header, a field or a body that has a fetched token, or a secret which a page repeated. */
  unmask(text: string, url: URL, grant?: Grant): string {
    return this.#replacePlaceholders(text, (secret, _, isEscaped) => {
      if (!(secret.source ?? this.#echoes.has(secret.name)) || !this.mayGoTo(secret, url, grant)) return undefined;
      return isEscaped ? percentEncode(Buffer.from(secret.value)) : secret.value;
    });
  }

  /** The secrets that a text has, in any spelling. One that could be chance counts only after its label. */
  foundIn(text: string): Secret[] {
    return this.#all.filter(
      (secret) => isSent(secret) && text.includes(clueOf(secret.value)) && new RegExp(patternOf(secret)).test(text),
    );
  }

  #replacePlaceholders(
    text: string,
    valueFor: (secret: Secret, before: string, isEscaped: boolean) => string | undefined,
  ): string {
    return text.replace(/(?:\$|%24)(?:\{|%7B)([^{}\s]{1,200}?)(?:\}|%7D)/gi, (whole, name: string, at: number) => {
      const secret = this.#all.find((each) => each.value && (each.name === name || encodeURI(each.name) === name));
      return (secret && valueFor(secret, text.slice(0, at), whole.startsWith("%"))) ?? whole;
    });
  }

  #noteEcho({ name }: Secret, before: string): void {
    this.addEcho([name, /[^?&/"'\s>]*$/.exec(before.replaceAll("&amp;", "&"))?.[0] ?? ""]);
  }

  #compiled(): Patterns {
    if (this.#patterns) return this.#patterns;
    const masked = this.#all.filter(isMasked).sort((a, b) => b.value.length - a.value.length);
    return (this.#patterns = {
      redact: redactor(this.#all),
      masked,
      mask: new RegExp(masked.map((secret) => `(${patternOf(secret)})`).join("|"), "g"),
      clues: [...new Set(masked.map(({ value }) => clueOf(value)))],
    });
  }
}

export function mapStrings<Data>(data: Data, change: (text: string) => string): Data {
  return JSON.parse(JSON.stringify(data), (_, value: unknown) =>
    typeof value === "string" ? change(value) : value,
  ) as Data;
}

/** Whether the rule sends it to a site. */
function isSent(secret: Secret): boolean {
  const { place, value, label } = secret;
  if (place === "password" || place === "setting" || value.length < SHORTEST_SECRET) return false;
  return isUnmistakable(secret) || (place !== "header" && label !== "");
}

function isMasked(secret: Secret): boolean {
  if (secret.place === "setting") return secret.isNamed && isUnmistakable(secret);
  return isSent(secret) && (secret.place === "address" || isUnmistakable(secret));
}

function patternOf(secret: Secret): string {
  const { value, label, spelling } = secret;
  const spelt = `(?:${spellingsOf(value)}${spelling ? `|${escapeRegex(spelling)}` : ""})`;
  return isUnmistakable(secret)
    ? spelt
    : String.raw`(?<=${/^\w/.test(label) ? "(?<!\\w)" : ""}${spellingsOf(label)})${spelt}(?![\w%-])`;
}

/** The longest stretch that every spelling has. */
function clueOf(value: string): string {
  return value.split(/[^a-z\d]+/i).reduce((longest, run) => (run.length > longest.length ? run : longest));
}

function labelOfPath(before: string): string {
  return before.slice(before.lastIndexOf("/"));
}

function isFor({ origins, hosts = [], filter }: Secret, url: URL, grant?: Grant): boolean {
  // A site keeps its secrets when it redirects to HTTPS.
  const isAt = (origin: string): boolean => origin === url.origin || (!url.port && origin === `http://${url.host}`);
  const isNamed = (host: string): boolean =>
    host.startsWith("*") ? url.hostname.endsWith(host.slice(1)) : host === url.hostname || host === hostAndPort(url);
  const isGranted = grant !== undefined && grant.filter === filter && (grant.isApi || origins.length === 0);
  return origins.some(isAt) || hosts.some(isNamed) || (isGranted && isAt(grant.origin));
}
