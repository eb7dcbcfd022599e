import path from "node:path";
import { pathToFileURL } from "node:url";
import { namesASecret } from "../../../rdf/passwords.ts";
import type { NamedTemplate, Plan } from "../../../rdf/plan.ts";
import { escapeRegex } from "../../../rdf/regex.ts";

// Hiding a value such as "1" would garble every page and protect nothing.
const SHORTEST_SECRET = 3;
const USUAL_OPENER = "{{sluice:";

const SPELLINGS: Record<string, (value: string) => string> = {
  "": (value) => value,
  "|url": (value) => encodeURIComponent(value.toWellFormed()),
  "|form": (value) => new URLSearchParams({ value }).toString().slice("value=".length),
  "|query": (value) =>
    encodeURIComponent(value.toWellFormed()).replace(
      /[!'()]/g,
      (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`,
    ),
  "|path": (value) => encodeURI(value.toWellFormed()),
  "|json": (value) => JSON.stringify(value).slice(1, -1),
  "|script": (value) => JSON.stringify(value).slice(1, -1).replaceAll("/", "\\/"),
  "|html": (value) =>
    value.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;").replaceAll('"', "&quot;"),
};

/** The values of a task that belong in no file, by name. */
function secretsOf({ secrets, login, http, filters }: Plan): [string, string][] {
  const written = (place: string, pairs: NamedTemplate[]): [string, string][] =>
    pairs
      .filter(({ name }) => namesASecret(name))
      .flatMap(({ name, value }) =>
        value.map((part, at): [string, string] => [
          `${place}.${name.replace(/\W/g, "-")}.${at}`,
          (typeof part === "string" ? part : part.kind === "constant" ? part.value : "").replace(
            /^(Bearer|Basic|Token)\b\s*/i,
            "",
          ),
        ]),
      );
  return [
    ...Object.entries(secrets).map(([name, value]): [string, string] => [`env.${name}`, value]),
    ...Object.values(http.credentials).map((pair, at): [string, string] => [
      `password.${at}`,
      pair.slice(pair.indexOf(":") + 1),
    ]),
    ...written("login", login?.fields ?? []),
    ...written("http", http.headers),
    ...filters.flatMap(({ id, request }) => written(`filter.${id.replace(/\W/g, "-")}`, request.headers)),
  ].filter(([, value]) => value.length >= SHORTEST_SECRET);
}

/** The addresses of the rule's folder and of those above it, which differ wherever the rule is checked out. */
function foldersOf(directory: string, name = "folder"): [string, string][] {
  const parent = path.dirname(directory);
  return parent === directory ? [] : [[name, `${pathToFileURL(directory).href}/`], ...foldersOf(parent, `${name}/..`)];
}

/** Puts names in the place of a task's secrets, and back again. Texts are bytes, a character for each. */
export class Masks {
  readonly #values = new Map<string, string>();
  readonly #names = new Map<string, string>();
  readonly #pattern: RegExp;

  constructor(plan: Plan) {
    for (const [name, value] of [...secretsOf(plan), ...foldersOf(plan.directory)]) {
      for (const [spelling, spell] of Object.entries(SPELLINGS)) {
        const spelt = Buffer.from(spell(value)).toString("latin1");
        this.#values.set(name + spelling, spelt);
        if (!this.#names.has(spelt)) this.#names.set(spelt, name + spelling);
      }
    }
    const longestFirst = [...this.#names.keys()].sort((a, b) => b.length - a.length);
    this.#pattern = new RegExp(longestFirst.map(escapeRegex).join("|") || "(?!)", "g");
  }

  /** One that the content does not have, so that a page cannot ask for a secret to be put into it. */
  static openerFor(content: Buffer): string {
    let opener = USUAL_OPENER;
    for (let count = 2; content.includes(opener); count *= 2) opener = `{{sluice${count}:`;
    return opener;
  }

  hide(bytes: Uint8Array, opener = USUAL_OPENER): Buffer {
    return rewrite(bytes, this.#pattern, (spelt) => `${opener}${this.#names.get(spelt)}}}`);
  }

  restore(bytes: Uint8Array, opener: string): Buffer {
    const pattern = new RegExp(String.raw`${escapeRegex(opener)}([^{}]{1,200})\}\}`, "g");
    return rewrite(bytes, pattern, (mask, name) => this.#values.get(name) ?? mask);
  }

  /** Hides the secrets in every string of some plain data. */
  hideIn<Data>(data: Data, opener = USUAL_OPENER): Data {
    return mapStrings(data, (text) => this.hide(Buffer.from(text), opener).toString());
  }

  restoreIn<Data>(data: Data, opener: string): Data {
    return mapStrings(data, (text) => this.restore(Buffer.from(text), opener).toString());
  }
}

function rewrite(bytes: Uint8Array, pattern: RegExp, replace: (match: string, group: string) => string): Buffer {
  return Buffer.from(Buffer.from(bytes).toString("latin1").replace(pattern, replace), "latin1");
}

export function mapStrings<Data>(data: Data, change: (text: string) => string): Data {
  return JSON.parse(JSON.stringify(data), (_, value: unknown) =>
    typeof value === "string" ? change(value) : value,
  ) as Data;
}
