// A rule while it is being worked out.
import type { Element } from "domhandler";
import Article from "../../filters/article/article.ts";
import Content from "../../filters/content/content.ts";

/** The attributes of an element of the rule, in the order in which they are written. */
export type Settings = Record<string, string | undefined>;

export interface Replacement {
  regex: string;
  with: string;
}

/** How a key comes to its text. */
export interface Reading {
  settings: Settings;
  or?: Settings[];
  replace?: Replacement[];
}

/** Something that recurs in the rows, or in the detail pages, and may become a key. */
export interface Field {
  kind: "text" | "link" | "image";
  /** One for each row. */
  values: (string | undefined)[];
  /** What the page calls it for the reader: a column's header or a label. */
  label?: string;
  /** What the markup calls it, the nearest name first. */
  hints: string[];
  /** From 0 to 1: how much it is set like a title. */
  prominence: number;
  /** In HTML, one for each row. */
  elements?: (Element | undefined)[];
  /** Selectors are slow to find, so only fields that are kept are asked. */
  read(): Reading | undefined;
}

export interface KeyDraft extends Reading {
  id: string;
  field: Field;
  comment?: string;
  isWanted?: boolean;
}

export interface PagerDraft {
  settings: Settings;
  fields?: [name: string, value: string][];
  /** The start address with `{page}` in it. */
  address?: string;
  /** The request's body with `{page}` in it. */
  body?: string;
  /** What a browser does again and again, in place of a `<page>`. */
  step?: { name: "click" | "scroll"; css?: string };
  comment: string;
}

export interface ListDraft {
  rows: Settings;
  keys: KeyDraft[];
}

export const READERS = { article: Article, content: Content };

export interface DetailDraft {
  /** The built-in class that reads the pages, if selectors do not. */
  reader?: keyof typeof READERS;
  keys: KeyDraft[];
}

export interface LoginDraft {
  /** Default: the rule's start address. */
  url?: string;
  /** Source text that only the login page has. */
  loggedOut?: string;
  fields: [name: string, value: string][];
}

/** How a page's script asks for the list. */
export interface RequestDraft {
  method: string;
  body?: string;
  headers: Record<string, string>;
}

export interface RuleDraft {
  id: string;
  /** An address, or a path from the rule file's folder. */
  start: string;
  title?: string;
  /** Whether a browser reads the list, and the pages that it links to. */
  render: boolean;
  rendersDetail: boolean;
  request?: RequestDraft;
  login?: LoginDraft;
  list: ListDraft;
  pager?: PagerDraft;
  detail?: DetailDraft;
  /** Keys of the list. */
  hashcode: string[];
}

/** A key that the user asks for, by a text that it should give. */
export interface Want {
  id: string;
  text: string;
}
