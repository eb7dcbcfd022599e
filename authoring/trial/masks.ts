import path from "node:path";
import { pathToFileURL } from "node:url";
import { mapStrings, type Secrets, secretsOf } from "../../engine/secrets/secrets.ts";
import type { Plan } from "../../rdf/plan.ts";
import { escapeRegex } from "../../rdf/regex.ts";
import { SHORTEST_SECRET } from "../../rdf/secrets/redact.ts";
import { placeholderOf, type Secret } from "../../rdf/secrets/secret.ts";

const USUAL_OPENER = "{{sluice:";
const MASK = /\{\{sluice:([^{}|]{1,200})(\|\w+)?\}\}/g;
/** The secrets that 0.1.0 knew of. */
const FIRST_RELEASE_NAME = /^(env\.\w+|password\.\d+|(login|http|filter\.[\w-]+)\.[\w-]+\.\d+|folder.*)$/;
/** What a saved page gives in place of a token. */
const DUMMY_TOKEN = "savedTokenNumber";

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

/** The addresses of the rule's folder and of those above it, which differ wherever the rule is checked out. */
function foldersOf(directory: string, name = "folder"): [string, string][] {
  const parent = path.dirname(directory);
  return parent === directory ? [] : [[name, `${pathToFileURL(directory).href}/`], ...foldersOf(parent, `${name}/..`)];
}

interface Table {
  /** What it was made from. A run adds the tokens that it fetches. */
  secrets: readonly Secret[];
  values: Map<string, string>;
  names: Map<string, string>;
  pattern: RegExp;
}

/**
 * Puts names in the place of all that differs between machines, and back again: a task's secrets, its other environment
 * values and its folder. Texts are bytes, a character for each.
 */
export class Masks {
  readonly secrets: Secrets;
  #table: Table | undefined;

  constructor(private readonly plan: Plan) {
    this.secrets = secretsOf(plan);
  }

  /** One that the content does not have, so that a page cannot ask for a secret to be put into it. */
  static openerFor(content: Buffer): string {
    let opener = USUAL_OPENER;
    for (let count = 2; content.includes(opener); count *= 2) opener = `{{sluice${count}:`;
    return opener;
  }

  hide(bytes: Uint8Array, opener = USUAL_OPENER): Buffer {
    const { pattern, names } = this.#current();
    return rewrite(bytes, pattern, (spelt) => `${opener}${names.get(spelt)}}}`);
  }

  restore(bytes: Uint8Array, opener: string): Buffer {
    const pattern = new RegExp(String.raw`${escapeRegex(opener)}([^{}]{1,200})\}\}`, "g");
    return rewrite(bytes, pattern, (mask, name) => this.#current().values.get(name) ?? mask);
  }

  /** Hides the secrets in every string of some plain data. */
  hideIn<Data>(data: Data, opener = USUAL_OPENER): Data {
    return mapStrings(data, (text) => this.hide(Buffer.from(text), opener).toString());
  }

  restoreIn<Data>(data: Data, opener: string): Data {
    return mapStrings(data, (text) => this.restore(Buffer.from(text), opener).toString());
  }

  /** For rows, where a secret is the same however it is spelt. */
  hideInRows<Data>(data: Data): Data {
    return mapStrings(this.hideIn(data), (text) =>
      text.replace(MASK, (mask, name: string) => (name.startsWith("folder") ? mask : `${USUAL_OPENER}${name}}}`)),
    );
  }

  /** As 0.1.0 did, which named its saved pages after the result. */
  hideAsFirstRelease<Question extends { subject: string }>(question: Question): Question {
    const subject = this.secrets.unmaskAddress(question.subject);
    return mapStrings(this.hideIn({ ...question, subject }), (text) =>
      text.replace(MASK, (mask, name: string) =>
        FIRST_RELEASE_NAME.test(name) ? mask : this.restoreIn(mask, USUAL_OPENER),
      ),
    );
  }

  #current(): Table {
    const { all: secrets } = this.secrets;
    if (this.#table?.secrets === secrets) return this.#table;
    const [values, names] = [new Map<string, string>(), new Map<string, string>()];
    const add = (name: string, value: string): void => {
      const spelt = Buffer.from(value).toString("latin1");
      if (!values.has(name)) values.set(name, spelt);
      if (!names.has(spelt)) names.set(spelt, name);
    };
    // A database's or a proxy's password is in no page, unless by chance.
    const sent = secrets.filter(({ name, place }) => place !== "password" || name.startsWith("env."));
    const known = sent.map(
      ({ name, value, source }, at) => [name, value || (source ? `${DUMMY_TOKEN}${at}` : "")] as const,
    );
    for (const [name, value] of [...known, ...foldersOf(this.plan.directory)])
      if (value.length >= SHORTEST_SECRET)
        for (const [spelling, spell] of Object.entries(SPELLINGS)) add(name + spelling, spell(value));
    for (const secret of sent)
      for (const spell of [String, encodeURI, encodeURIComponent]) add(secret.name, spell(placeholderOf(secret)));
    const longestFirst = [...names.keys()].sort((a, b) => b.length - a.length);
    const pattern = new RegExp(longestFirst.map(escapeRegex).join("|") || "(?!)", "g");
    return (this.#table = { secrets, values, names, pattern });
  }
}

function rewrite(bytes: Uint8Array, pattern: RegExp, replace: (match: string, group: string) => string): Buffer {
  return Buffer.from(Buffer.from(bytes).toString("latin1").replace(pattern, replace), "latin1");
}
