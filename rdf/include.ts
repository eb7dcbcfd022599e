// Puts the content of each <include>'s fragment in its place, before a task is compiled.
import path from "node:path";
import type { Report, Span } from "./diagnostic.ts";
import type { RuleHost } from "./host.ts";
import { RuleElement } from "./read.ts";
import { ALIASES, type ElementSchema, include } from "./schema.ts";
import { MAX_RULE_BYTES, openSource } from "./source.ts";
import { parseXml, type XmlElement } from "./xml.ts";

const MAX_INCLUDES = 1000;
/** Where both files have one of these, the rule's completes the fragment's. Any other element replaces it whole. */
const MERGED = new Set(["task", "filter", "http", "request", "login", "database"]);

/** Where an element was written. */
interface Origin {
  /** The absolute paths from the rule file down to the element's own. */
  trail: string[];
  /** The element's file, as messages name it. */
  shown: string;
  /** The `<include>` in the rule file that led here. */
  via?: Span;
}

export class Includer {
  /** The absolute path of each fragment that was asked for. */
  readonly files = new Set<string>();
  #count = 0;
  #bytes = 0;

  constructor(
    private readonly report: Report,
    private readonly host: RuleHost,
  ) {}

  expandRoot(root: XmlElement, schema: ElementSchema): Promise<XmlElement> {
    const { file } = this.report;
    return this.#expand(root, schema, { trail: [path.join(this.host.directory, path.basename(file))], shown: file });
  }

  async #expand(element: XmlElement, schema: ElementSchema, origin: Origin): Promise<XmlElement> {
    if (!schema.children.include || !holdsInclude(element)) return element;
    const children: XmlElement[] = [];
    const included = new Set<XmlElement>();
    for (const child of unwrapped(element.children, schema)) {
      if (child.name === "include")
        for (const part of await this.#read(child, schema, origin)) {
          children.push(part);
          included.add(part);
        }
      else {
        const inner = schemaOf(child, schema);
        children.push(inner ? await this.#expand(child, inner, origin) : child);
      }
    }
    return { ...element, children: withoutOverridden(element, children, included, schema) };
  }

  /** The children of a fragment, with its own includes put in. */
  async #read(element: XmlElement, schema: ElementSchema, origin: Origin): Promise<XmlElement[]> {
    const { report } = this;
    const given = new RuleElement(element, include, report, (text) => text).given("file");
    if (!given) return [];
    const refuse = (message: string, hint: string): [] => (report.error(given.at, "bad-include", message, hint), []);
    if (given.value.includes("${") || /^[a-z][a-z\d+.-]+:\/\//i.test(given.value))
      return refuse("a fragment is named by a plain path", "write its path from this file, without references");
    const written = given.value.replaceAll("\\", "/");
    const file = path.resolve(path.dirname(origin.trail.at(-1) ?? ""), written);
    if (origin.trail.includes(file)) {
      const cycle = [...origin.trail.slice(origin.trail.indexOf(file)), file].map((each) => path.basename(each));
      return refuse(`the files include each other: ${cycle.join(" → ")}`, "remove one of the includes");
    }
    if (this.#count++ >= MAX_INCLUDES || this.#bytes > MAX_RULE_BYTES)
      return refuse("the rule includes over 1,000 fragments, or over 5 MB", "split it into several rule files");
    this.files.add(file);
    let bytes: Uint8Array;
    try {
      bytes = await this.host.readFragment(file);
    } catch (error) {
      return refuse(
        `cannot read ${given.value}: ${(error as Error).message}`,
        "a path is relative to the file that it stands in",
      );
    }
    this.#bytes += bytes.length;
    const shown = path.isAbsolute(written) ? written : path.join(path.dirname(origin.shown), written);
    const via = origin.via ?? given.at;
    const root = this.#parse(shown, bytes, via);
    if (!root) return [];
    const { children } = await this.#expand(root, schema, { trail: [...origin.trail, file], shown, via });
    return unwrapped(children, schema);
  }

  #parse(shown: string, bytes: Uint8Array, via: Span): XmlElement | undefined {
    const source = openSource(shown, bytes, this.host.decode);
    const parsed = source.errorCount === 0 ? parseXml(source, "fragment") : undefined;
    this.report.adopt(source, via);
    const root = parsed && placedIn(source, parsed);
    if (!root) return undefined;
    if (root.name !== "fragment") {
      const message = `an included file begins with <fragment>, not <${root.name}>`;
      return void this.report.error(root.nameAt, "unknown-element", message, "put <fragment> around what is shared");
    }
    // It reports attributes and text, of which a fragment has none.
    new RuleElement({ ...root, children: [] }, { doc: "", settings: {}, children: {} }, this.report, (text) => text);
    return root;
  }
}

function holdsInclude({ children }: XmlElement): boolean {
  return children.some((child) => child.name === "include" || holdsInclude(child));
}

function schemaOf({ name }: XmlElement, { children }: ElementSchema): ElementSchema | undefined {
  return Object.hasOwn(children, name) ? children[name] : undefined;
}

/** A wrapper such as `<keys>` is left empty in its place, so that its own mistakes are still reported. */
function unwrapped(children: XmlElement[], schema: ElementSchema): XmlElement[] {
  const wrappers = Object.values(schema.children).map(({ wrapper }) => wrapper);
  return children.flatMap((child) =>
    wrappers.includes(child.name) ? [{ ...child, children: [] }, ...unwrapped(child.children, schema)] : child,
  );
}

function placedIn(source: Report, element: XmlElement): XmlElement {
  const at = (span: Span): Span => ({ ...span, source });
  return {
    ...element,
    nameAt: at(element.nameAt),
    contentAt: at(element.contentAt),
    attributes: element.attributes.map((each) => ({ ...each, nameAt: at(each.nameAt), valueAt: at(each.valueAt) })),
    children: element.children.map((child) => placedIn(source, child)),
  };
}

const settingName = (name: string): string => (Object.hasOwn(ALIASES, name) ? (ALIASES[name] ?? name) : name);

/** What makes two children of an element the same thing. Those without a name, such as `<sql>`, only add up. */
function identityOf(child: XmlElement, parent: ElementSchema): string | undefined {
  const schema = schemaOf(child, parent);
  if (!schema) return Object.hasOwn(parent.settings, settingName(child.name)) ? settingName(child.name) : undefined;
  if (schema.single) return `<${child.name}>`;
  const valueOf = (name: string): string | undefined =>
    (
      child.attributes.find((each) => each.name === name)?.value ??
      child.children.find((each) => each.name === name)?.text
    )?.trim();
  const name = valueOf("id") || valueOf("name") || valueOf("table");
  return name ? `<${child.name}> ${child.name === "header" ? name.toLowerCase() : name}` : undefined;
}

/** What the element says itself wins. It takes the earlier of the two places, so that later keys can still refer to it. */
function withoutOverridden(
  element: XmlElement,
  children: XmlElement[],
  included: Set<XmlElement>,
  schema: ElementSchema,
): XmlElement[] {
  const attributes = new Set(element.attributes.map(({ name }) => settingName(name)));
  const own = new Map<string | undefined, XmlElement>();
  for (const child of children.toReversed()) if (!included.has(child)) own.set(identityOf(child, schema), child);
  own.delete(undefined);
  const result: XmlElement[] = [];
  const places = new Map<XmlElement, number>();
  for (const child of children) {
    const identity = identityOf(child, schema);
    if (included.has(child) && identity !== undefined && attributes.has(identity)) continue;
    const winner = (included.has(child) && own.get(identity)) || child;
    const place = places.get(winner) ?? result.push(winner) - 1;
    places.set(winner, place);
    const inner = winner !== child && MERGED.has(child.name) ? schemaOf(child, schema) : undefined;
    if (inner) result[place] = merged(result[place] ?? winner, child, inner);
  }
  return result;
}

function merged(own: XmlElement, shared: XmlElement, schema: ElementSchema): XmlElement {
  const [first, last] = [unwrapped(shared.children, schema), unwrapped(own.children, schema)];
  const said = new Set([
    ...own.attributes.map(({ name }) => settingName(name)),
    ...last.map((child) => identityOf(child, schema)),
  ]);
  return {
    ...own,
    attributes: [...own.attributes, ...shared.attributes.filter(({ name }) => !said.has(settingName(name)))],
    children: withoutOverridden(own, [...first, ...last], new Set(first), schema),
  };
}
