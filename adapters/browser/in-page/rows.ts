import type { Content, Keeping } from "../probe.ts";
import { copyOf, type GoneRows } from "./markup.ts";
import { digestOf, parentOf } from "./tree.ts";

interface Row {
  element: Element;
  /** Its text and links, which say which row it is. */
  key: string;
  /** Where it stands in the list, however that is scrolled. */
  top: number;
  height: number;
}

/** Keeps the rows that a virtual list removes, or whose elements it fills with other rows. */
export class RowKeeper {
  /** In the order in which they were first seen. */
  readonly #copies = new Map<string, Node>();
  #shown: Row[] = [];
  #list: Element | null = null;

  note(elements: Element[], keeping: Keeping): Pick<Content, "rows" | "rowsDigest" | "rowsSeen"> {
    const rows = elements.map(describe);
    if (keeping === "none") this.#copies.clear();
    else {
      for (const { key } of this.#edited(rows, keeping)) this.#copies.delete(key);
      for (const { key, element } of rows) if (!this.#copies.has(key)) this.#copies.set(key, copyOf(element));
    }
    this.#shown = keeping === "none" ? [] : rows;
    this.#list = (elements[0] && parentOf(elements[0])) ?? this.#list;
    return { rows: rows.length, rowsDigest: digestOf(rows.map(({ key }) => key).join()), rowsSeen: this.#copies.size };
  }

  gone(): GoneRows | undefined {
    const shown = new Set(this.#shown.map(({ key }) => key));
    const rows = [...this.#copies].flatMap(([key, copy]) => (shown.has(key) ? [] : copy));
    return rows.length > 0 ? { rows, list: this.#list, before: this.#shown[0]?.element } : undefined;
  }

  /** The rows that only changed, as a placeholder does when its data comes. Their earlier form is no row. */
  #edited(rows: Row[], keeping: Keeping): Row[] {
    const keys = new Set(rows.map(({ key }) => key));
    const vanished = this.#shown.filter(({ key }) => !keys.has(key));
    // A click that changes most rows and adds none has put others in their place.
    const isReplaced = rows.length <= this.#shown.length && vanished.length * 2 > this.#shown.length;
    if (keeping === "replaced" && isReplaced) return [];
    const tops = new Set(rows.filter(({ height }) => height > 0).map(({ top }) => top));
    // While the list starts with the same row, no element has been given to another.
    const stayed = new Set(topmost(rows)?.key === topmost(this.#shown)?.key ? rows.map(({ element }) => element) : []);
    return vanished.filter(({ element, top, height }) => (height > 0 && tops.has(top)) || stayed.has(element));
  }
}

function topmost(rows: Row[]): Row | undefined {
  return rows.reduce((best, row) => (row.top < (best?.top ?? Infinity) ? row : best), rows[0]);
}

function describe(element: Element): Row {
  const text = textOf(element).trim();
  const links = [element, ...element.querySelectorAll(text ? "a" : "a, img")].map(
    (link) => link.getAttribute("href") ?? link.getAttribute("src"),
  );
  const box = element.getBoundingClientRect();
  let { top } = box;
  for (let above = parentOf(element); above; above = parentOf(above)) top += above.scrollTop;
  return { element, key: `${text} ${links.join(" ")}`, top: Math.round(top), height: box.height };
}

function textOf(element: Element): string {
  const hosts = [element, ...element.querySelectorAll("*")].filter(({ shadowRoot }) => shadowRoot);
  return (
    element.textContent + hosts.flatMap(({ shadowRoot }) => [...(shadowRoot?.children ?? [])].map(textOf)).join("")
  );
}
