import type { Element } from "domhandler";
import type { Json } from "../../engine/values.ts";
import { textOfMarkup } from "../html/text.ts";
import { readJson } from "../keys/json.ts";
import { collapse } from "../outline/lines.ts";

export type Thing = Record<string, Json>;

const ARTICLE_TYPE = /Article|Posting|Report|Review|Recipe|HowTo/;
const MAX_LENGTH = 1000;

export const ownText = ({ children }: Element): string =>
  children.map((child) => (child.nodeType === 3 ? child.data : "")).join("");
export const listOf = (value: Json | undefined): Json[] =>
  Array.isArray(value) ? value : value === undefined ? [] : [value];
export const isThing = (value: Json | undefined): value is Thing =>
  typeof value === "object" && !!value && !Array.isArray(value);
export const isA = (thing: Thing, type: RegExp): boolean =>
  listOf(thing["@type"]).some((name) => typeof name === "string" && type.test(name));
const fullName = ({ givenName, familyName }: Thing): string =>
  [givenName, familyName].filter((part) => typeof part === "string").join(" ");
/** Some systems escape or mark up what should be plain text. */
export const plain = (text: string): string => collapse(/&|<\//.test(text) ? textOfMarkup(text) : text);

/** What a page declares about itself in its title, meta tags and JSON-LD. */
export class Metadata {
  readonly title: string;
  /** The JSON-LD objects that stand for the page or its subject. */
  readonly things: Thing[] = [];
  readonly #tags = new Map<string, string[]>();
  readonly #byId = new Map<Json | undefined, Thing>();
  readonly #subject: Thing | undefined;
  /** The page as a whole, which may say what its article leaves out. */
  readonly #page: Thing | undefined;

  constructor(private readonly declarations: Element[]) {
    const title = declarations.find(({ name }) => name === "title");
    this.title = title ? collapse(ownText(title).slice(0, MAX_LENGTH)) : "";
    for (const element of declarations) {
      if (element.name === "meta") this.#addTag(element.attribs);
      else if (element.attribs.type?.includes("ld+json")) this.#addThings(ownText(element));
    }
    this.#page = this.things.find((thing) => isA(thing, /Page$/));
    this.#subject =
      this.things.find((thing) => isA(thing, /Article|Posting/)) ??
      this.things.find((thing) => isA(thing, ARTICLE_TYPE)) ??
      this.#page;
  }

  get declaresArticle(): boolean {
    const hasType = this.#subject !== undefined && isA(this.#subject, ARTICLE_TYPE);
    return (
      hasType || this.tags("og:type")[0] === "article" || this.tags("articletitle article:published_time").length > 0
    );
  }

  get siteNames(): string[] {
    return [...this.tags("og:site_name sitename application-name"), ...this.linked("publisher")];
  }

  /** The contents of the meta tags with some lower-case names, in the order of the names. */
  tags(names: string): string[] {
    return names.split(" ").flatMap((name) => this.#tags.get(name) ?? []);
  }

  tagsLike(name: RegExp): string[] {
    return [...this.#tags].flatMap(([key, values]) => (name.test(key) ? values : []));
  }

  /** The addresses that the page gives as its own. */
  get addresses(): string[] {
    const canonical = this.declarations.find(({ attribs }) => attribs.rel === "canonical")?.attribs.href;
    return [canonical ?? [], this.tags("og:url")].flat();
  }

  /** A text property in any script, such as JSON-LD that does not parse. Several values are those of other articles. */
  inScripts(property: string): string[] {
    const pattern = new RegExp(`"${property}"\\s?:\\s?"([^"]{1,100})"`, "g");
    const scripts = this.declarations.filter(({ name }) => name === "script").map(ownText);
    const values = new Set(
      scripts.flatMap((script) => Array.from(script.matchAll(pattern), ([, value = ""]) => value)),
    );
    return values.size === 1 ? [...values] : [];
  }

  /** A JSON-LD property of the article as texts. A person or an organisation gives its name. */
  linked(property: string): string[] {
    return listOf(this.#subject?.[property] ?? this.#page?.[property])
      .slice(0, 100)
      .flatMap((value) =>
        isThing(value) ? listOf(value.name ?? this.#byId.get(value["@id"])?.name ?? fullName(value)) : [value],
      )
      .map((value) => (typeof value === "string" ? plain(value.slice(0, MAX_LENGTH)) : ""))
      .filter(Boolean);
  }

  #addTag({ name, property, itemprop, content }: Record<string, string | undefined>): void {
    const value = plain(content?.slice(0, MAX_LENGTH) ?? "");
    for (const key of new Set([name, property, itemprop].map((written) => written?.toLowerCase()))) {
      if (!key || !value) continue;
      const values = this.#tags.get(key) ?? [];
      if (values.length < 100) this.#tags.set(key, [...values, value]);
    }
  }

  #addThings(script: string): void {
    const things = listOf(readJson(script.replace(/^\s*(?:\/[/*]\s*)?<!\[CDATA\[/, "")))
      .filter(isThing)
      .flatMap((thing) => [thing, ...listOf(thing["@graph"]), ...listOf(thing.mainEntity)].filter(isThing));
    for (const thing of things) {
      this.things.push(thing);
      if (thing["@id"] && thing.name) this.#byId.set(thing["@id"], thing);
    }
  }
}
