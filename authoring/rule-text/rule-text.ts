import { Report } from "../../rdf/diagnostic.ts";
import { parseXml, type XmlElement } from "../../rdf/xml.ts";

/** A task, a filter, or one of its parts: `rows`, `page`, `follow`, or `key` with its id. */
export interface Address {
  task: string;
  filter?: string;
  part?: string | undefined;
  key?: string | undefined;
}

const WRAPPERS = new Set(["filters", "keys"]);

/** The children of an element that have a name, those in a wrapper such as `<keys>` included. */
export function childrenNamed(element: XmlElement, name: string): XmlElement[] {
  return element.children.flatMap((child) =>
    child.name === name ? child : WRAPPERS.has(child.name) ? childrenNamed(child, name) : [],
  );
}

/** A setting as it is written, in either spelling. */
export function settingOf(element: XmlElement, name: string): string | undefined {
  return (
    element.attributes.find((attribute) => attribute.name === name)?.value ??
    element.children.find((child) => child.name === name)?.text
  );
}

/** A rule file's text, and where its filters and keys stand in it. Offsets are into `plain`. */
export class RuleText {
  /** With LF for every line end, as the compiler sees it. */
  readonly plain: string;
  readonly #report: Report;
  readonly #root: XmlElement | undefined;

  constructor(readonly text: string) {
    this.plain = text.replace(/\r\n?/g, "\n").replace(/^\ufeff/, " ");
    // White space may not come before an XML declaration, so neither may the stand-in for a BOM.
    this.#report = new Report("", this.plain.replace(/^ <\?xml/, "<?xml "));
    this.#root = parseXml(this.#report);
  }

  find({ task, filter, part, key }: Address): XmlElement | undefined {
    const withId = (elements: XmlElement[], id: string): XmlElement | undefined =>
      elements.find((element) => settingOf(element, "id")?.trim() === id);
    const tasks = this.#root?.name === "tasks" ? this.#root.children : this.#root ? [this.#root] : [];
    const own = tasks.length === 1 ? tasks[0] : withId(tasks, task);
    if (filter === undefined) return own;
    const element = own && withId(childrenNamed(own, "filter"), filter);
    if (!element || part === undefined) return element;
    if (key !== undefined) return withId(childrenNamed(element, part), key);
    return childrenNamed(element, part)[0] ?? (part === "page" ? childrenNamed(own, part)[0] : undefined);
  }

  lineOf(address: Address): number | undefined {
    const element = this.find(address);
    return element && this.#report.lineOf(element.nameAt.offset);
  }

  /** Replaces a stretch, and leaves every other line end as it was. New lines end as the one that they are put on. */
  splice(from: number, to: number, replacement: string): RuleText {
    const [start, end] = [this.#inText(from), this.#inText(to)];
    const lineEnd = /\r\n?|\n/.exec(this.text.slice(start) + this.text)?.[0] ?? "\n";
    return new RuleText(this.text.slice(0, start) + replacement.replaceAll("\n", lineEnd) + this.text.slice(end));
  }

  #inText(offset: number): number {
    let place = offset;
    for (let at = this.text.indexOf("\r\n"); at >= 0 && at < place; at = this.text.indexOf("\r\n", at + 2)) place++;
    return place;
  }
}
