import { AttributeAction, isTraversal, parse, type Selector as Token, SelectorType, stringify } from "css-what";
import type { Element } from "domhandler";
import { selectCss } from "../../filters/html/css.ts";
import { isElement } from "../../filters/html/nodes.ts";
import { textOfNode } from "../../filters/html/text.ts";
import type { Piece } from "../../filters/keys/piece.ts";
import { plural } from "../../services/text.ts";
import { classesOf } from "../selectors/names.ts";
import { labelOf, startTagOf } from "./elements.ts";
import { emptyShell, hiddenIn } from "./elsewhere.ts";
import { furthest, glimpse, listed, type Miss, quote, type Scene, setting } from "./explanation.ts";
import { nearest } from "./nearest.ts";

const ANY: Token = { type: SelectorType.Universal, namespace: null };
const INSIDE: Token = { type: SelectorType.Descendant };

const written = (tokens: Token[]): string => stringify([tokens]).trim();

function find(tokens: Token[], piece: Piece): Element[] {
  const { node, tree } = piece.anchor;
  return selectCss(written(tokens), node, tree.isXml);
}

export function explainCss(selector: string, attribute: string | undefined, scene: Scene): Miss | undefined {
  const { node, tree } = scene.piece.anchor;
  const own = isElement(node) ? [node] : node.children.filter(isElement).slice(0, 1);
  const found = selector ? selectCss(selector, node, tree.isXml) : own;
  if (attribute !== undefined && found.length > 0) return explainAttribute(selector, attribute, found, scene);
  return furthest(parse(selector).map((tokens) => new CssMiss(tokens, attribute, scene).explain()));
}

function explainAttribute(selector: string, attribute: string, found: Element[], { name }: Scene): Miss {
  const [first] = found as [Element];
  const names = found.flatMap(({ attribs }) => Object.keys(attribs));
  const [guess] = nearest(attribute, names);
  const inner = selectCss("*", first, false).find(({ attribs }) => attribute in attribs);
  const outer = selector && first.parent && isElement(first.parent) && attribute in first.parent.attribs;
  let hint = names.length > 0 ? `its attributes are: ${listed(names)}` : `leave out @${attribute} to take its text`;
  if (guess) hint = `try ${setting("css", `${selector}@${guess}`)}`;
  else if (inner) hint = `try ${setting("css", `${selector} ${inner.name}@${attribute}`.trim())}`;
  else if (outer) hint = `the element around it has one: ${startTagOf(first.parent as Element)}`;
  const subject = selector ? `${quote(selector)} matches` : `${name} is`;
  return {
    step: "css",
    message: `${subject} ${startTagOf(first)}, which has no attribute ${quote(attribute)}`,
    hint,
    reach: 0.9,
  };
}

/** Finds the first compound of a selector that matches nothing, and the smallest change that would make it match. */
class CssMiss {
  /** The tokens up to the last compound that matches, the combinator after it, the failing compound, and the rest. */
  readonly #head: Token[];
  readonly #combinator: Token[];
  readonly #compound: Token[];
  readonly #tail: Token[];

  constructor(
    private readonly tokens: Token[],
    private readonly attribute: string | undefined,
    private readonly scene: Scene,
  ) {
    const ends = [...tokens.flatMap((token, at) => (at > 0 && isTraversal(token) ? at : [])), tokens.length];
    const failing = ends.findIndex((end) => find(tokens.slice(0, end), scene.piece).length === 0);
    const part = tokens.slice(ends[failing - 1] ?? 0, ends[failing]);
    this.#head = tokens.slice(0, ends[failing - 1] ?? 0);
    this.#combinator = part.filter(isTraversal);
    this.#compound = part.slice(this.#combinator.length);
    this.#tail = tokens.slice(ends[failing]);
  }

  explain(): Miss {
    const { message, hint } =
      this.#repeatsRow() ??
      this.#isDeeper() ??
      this.#isOutside() ??
      this.#isHidden() ??
      this.#nearMiss() ??
      this.#whatIsThere();
    const reach = (0.8 * this.#head.length) / this.tokens.length;
    return { step: "css", message: `${this.#verdict()}${message ? `; ${message}` : ""}`, hint, reach };
  }

  #verdict(): string {
    const head = this.#head;
    if (head.length === 0)
      return `${quote(written([...this.#combinator, ...this.#compound]))} matches nothing in ${this.scene.name}`;
    const isInside = this.#combinator[0]?.type === SelectorType.Descendant;
    const failing = this.tokens.slice(isInside ? head.length + 1 : head.findLastIndex(isTraversal) + 1);
    return `${quote(written(head))} matches, ${quote(written(failing))} does not`;
  }

  #try(tokens: Token[]): string {
    return `try ${setting("css", written(tokens) + (this.attribute === undefined ? "" : `@${this.attribute}`))}`;
  }

  #with(compound: Token[], combinator = this.#combinator): Token[] {
    return [...this.#head, ...combinator, ...(compound.length > 0 ? compound : [ANY])];
  }

  #repeatsRow(): Remark {
    const { node, tree } = this.scene.piece.anchor;
    if (this.#head.length > 0 || !isElement(node)) return undefined;
    const ends = [...this.tokens.flatMap((token, at) => (at > 0 && isTraversal(token) ? at : [])), this.tokens.length];
    const end = ends.find((at) => selectCss(written(this.tokens.slice(0, at)), tree.root, tree.isXml).includes(node));
    if (end === undefined) return undefined;
    const rest = this.tokens.slice(end);
    const hint =
      rest.length > 0 || this.attribute ? this.#try(rest) : "leave out css: a key with no step takes the whole row";
    return {
      message: `${quote(written(this.tokens.slice(0, end)))} is the row itself, and a key's selector looks inside it`,
      hint,
    };
  }

  #isDeeper(): Remark {
    if (this.#combinator[0]?.type !== SelectorType.Child) return undefined;
    const looser = this.#with(this.#compound, this.#head.length > 0 ? [INSIDE] : []);
    const parent = find(looser, this.scene.piece)[0]?.parent;
    if (!parent || !isElement(parent)) return undefined;
    return { message: `it is deeper, inside ${startTagOf(parent)}`, hint: this.#try([...looser, ...this.#tail]) };
  }

  #isOutside(): Remark {
    const { piece, whole, name } = this.scene;
    const isNamed = this.tokens.some(({ type }) => type === SelectorType.Attribute);
    if (piece === whole || isTraversal(this.tokens[0] ?? ANY) || (!isNamed && this.#nearMiss())) return undefined;
    const outside = find(this.tokens, whole);
    if (!outside[0]) return undefined;
    return {
      message: `it matches ${plural(outside.length, "element")} outside ${name}, such as ${startTagOf(outside[0])}`,
      hint: 'make <rows> match an element that holds it, or reach it with css="+ …" or xpath="../…"',
    };
  }

  #isHidden(): Remark {
    return this.#compound.map((token) => hiddenIn(this.scene.whole, "value" in token ? token.value : "")).find(Boolean);
  }

  /** Changes one simple selector at a time: to a name like it, or else by leaving it out. */
  #nearMiss(): Remark {
    const { piece } = this.scene;
    const changes = this.#compound.map((token, at) => {
      const others = this.#compound.toSpliced(at, 1);
      return { token, at, others, candidates: find(this.#with(others), piece) };
    });
    const renamed = changes.flatMap(({ token, at, candidates }) =>
      respellings(token, candidates).map((other) => this.#with(this.#compound.with(at, other))),
    );
    const shortened = changes
      .filter(({ others, candidates }) => others.length > 0 && candidates.length > 0)
      .sort(
        (a, b) =>
          Number(b.token.type === SelectorType.Pseudo) - Number(a.token.type === SelectorType.Pseudo) ||
          a.candidates.length - b.candidates.length,
      )
      .slice(0, 1);
    const cure = renamed.find((tokens) => find([...tokens, ...this.#tail], piece).length > 0) ?? renamed[0];
    const [near] = cure ? find(cure, piece) : [];
    if (cure && near)
      return { message: `the nearest is ${startTagOf(near)}`, hint: this.#try([...cure, ...this.#tail]) };
    const [{ token, others, candidates } = { token: ANY, others: [], candidates: [] }] = shortened;
    const [first] = candidates;
    if (!first || (this.#head.length === 0 && this.scene.piece === this.scene.whole && emptyShell(piece)))
      return undefined;
    const example =
      token.type === SelectorType.Pseudo && token.name.endsWith("contains")
        ? glimpse(textOfNode(first))
        : startTagOf(first);
    const message = `without ${quote(written([token]))} it matches ${plural(candidates.length, "element")}, such as ${example}`;
    const labels = new Set(candidates.map(labelOf));
    return {
      message,
      hint: labels.size === 1 ? this.#try([...this.#with(others), ...this.#tail]) : `choose among: ${listed(labels)}`,
    };
  }

  #whatIsThere(): NonNullable<Remark> {
    const { piece, whole } = this.scene;
    const shell = piece === whole ? emptyShell(whole) : undefined;
    if (shell) return shell;
    const there = find(this.#with([]), piece);
    if (there.length === 0)
      return { message: "there are no elements there", hint: "take the text with start and end, or with regex" };
    const tally = new Map<string, number>();
    for (const label of there.map(labelOf)) tally.set(label, (tally.get(label) ?? 0) + 1);
    return {
      message: "",
      hint: `the elements there are: ${listed([...tally].sort((a, b) => b[1] - a[1]).map(([label]) => label))}`,
    };
  }
}

type Remark = Pick<Miss, "message" | "hint"> | undefined;

/** The same simple selector, with names that some of the elements have. */
function respellings(token: Token, elements: Element[]): Token[] {
  if (token.type === SelectorType.Tag)
    return nearest(
      token.name,
      elements.map(({ name }) => name),
    )
      .filter((name) => name.length > 3 || name.toLowerCase() === token.name.toLowerCase())
      .map((name) => ({ ...token, name }));
  if (token.type !== SelectorType.Attribute) return [];
  if (token.action === AttributeAction.Exists)
    return nearest(
      token.name,
      elements.flatMap(({ attribs }) => Object.keys(attribs)),
    ).map((name) => ({ ...token, name }));
  const isClass = token.name === "class" && token.action === AttributeAction.Element;
  const values = elements.flatMap((element) => (isClass ? classesOf(element) : (element.attribs[token.name] ?? [])));
  const asId: Token = { ...token, name: "id", action: AttributeAction.Equals };
  const asClass: Token = { ...token, name: "class", action: AttributeAction.Element };
  return [
    ...(isClass && elements.some(({ attribs }) => attribs.id === token.value) ? [asId] : []),
    ...(!isClass && elements.some((element) => classesOf(element).includes(token.value)) ? [asClass] : []),
    ...nearest(token.value, values).map((value) => ({ ...token, value })),
  ];
}
