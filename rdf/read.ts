import { closest, type Report, type Span, suggest } from "./diagnostic.ts";
import { DOLLAR } from "./escape.ts";
import { ALIASES, type ElementSchema } from "./schema.ts";
import type { Setting } from "./settings.ts";
import type { XmlAttribute, XmlElement } from "./xml.ts";

export interface Given<Value> {
  value: Value;
  at: Span;
}

type Name<Schema extends ElementSchema> = keyof Schema["settings"] & string;
type ValueOf<Schema extends ElementSchema, N extends Name<Schema>> =
  Schema["settings"][N] extends Setting<infer Value> ? Value : never;

type NamedChild<Schema extends ElementSchema, N extends keyof Schema["children"]> = {
  [Each in N]: { name: Each; element: RuleElement<Schema["children"][Each]> };
}[N];

/** Puts `param` and `env` values into a setting. Gives nothing if one of them is missing. */
export type Substitute = (text: string, at: Span) => string | undefined;

/** An empty one of these is a value, not an absence. */
const MAY_BE_EMPTY = new Set(["join", "with", "default", "value"]);
/** In these a reference would be looked for in the page, letter for letter, and so match nothing. */
const PATTERNS = new Set("css xpath json regex keep drop table wait form click capture".split(" "));
const REFERENCE = /(?<![\\[])\$\{\s*[\p{L}_][^{}]*\}/u;

function asSetting({ name, text, nameAt, contentAt }: XmlElement): XmlAttribute {
  return { name, value: text, nameAt, valueAt: contentAt };
}

/** An element checked against its schema, the same whichever spelling it was written in. */
export class RuleElement<Schema extends ElementSchema> {
  readonly at: Span;
  readonly #settings = new Map<string, Given<unknown>[]>();
  readonly #written = new Set<string>();
  readonly #misspelt: XmlAttribute[] = [];
  readonly #children = new Map<string, RuleElement<ElementSchema>[]>();
  readonly #inOrder: { name: string; element: RuleElement<ElementSchema> }[] = [];

  constructor(
    private readonly xml: XmlElement,
    private readonly schema: Schema,
    private readonly report: Report,
    private readonly substitute: Substitute,
  ) {
    this.at = xml.nameAt;
    for (const attribute of xml.attributes) {
      if (!/^(xmlns\b|xsi:|xml:)/.test(attribute.name)) this.#readAttribute(attribute);
    }
    for (const child of xml.children) this.#readChild(child);
    const { content } = schema;
    if (content && (xml.text.trim() || (xml.text && xml.children.length === 0 && !this.#written.has(content))))
      this.#readSetting({ ...asSetting(xml), name: content });
    else this.#refuseText(xml);
    // Taken for what was probably meant, so that its absence is not reported as well.
    for (const setting of this.#misspelt) {
      if (!this.#written.has(setting.name) && schema.settings[setting.name]?.type.safeParse(setting.value).success)
        this.#readSetting(setting);
    }
    for (const [name, setting] of Object.entries(schema.settings)) {
      if (setting.required && !this.#written.has(name)) {
        const hint = name === schema.content ? `write it inside <${xml.name}>` : `add ${name}="…"`;
        report.error(this.at, "missing-setting", `<${xml.name}> has no ${name}`, hint);
      }
    }
  }

  get<N extends Name<Schema>>(name: N): ValueOf<Schema, N> | undefined {
    return this.given(name)?.value;
  }

  given<N extends Name<Schema>>(name: N): Given<ValueOf<Schema, N>> | undefined {
    return this.each(name)[0];
  }

  each<N extends Name<Schema>>(name: N): Given<ValueOf<Schema, N>>[] {
    return (this.#settings.get(name) ?? []) as Given<ValueOf<Schema, N>>[];
  }

  /** True also for a value that was refused, so that one mistake is not reported twice. */
  has(name: Name<Schema>): boolean {
    return this.#written.has(name);
  }

  where(name: Name<Schema>): Span {
    return this.given(name)?.at ?? this.at;
  }

  children<N extends keyof Schema["children"] & string>(name: N): RuleElement<Schema["children"][N]>[] {
    return (this.#children.get(name) ?? []) as unknown as RuleElement<Schema["children"][N]>[];
  }

  child<N extends keyof Schema["children"] & string>(name: N): RuleElement<Schema["children"][N]> | undefined {
    return this.children(name)[0];
  }

  /** The children of several kinds, as they follow each other in the file. */
  childrenInOrder<N extends keyof Schema["children"] & string>(names: N[]): NamedChild<Schema, N>[] {
    return this.#inOrder.filter(({ name }) => names.includes(name as N)) as unknown as NamedChild<Schema, N>[];
  }

  #settingNamed(written: string): string | undefined {
    const name = Object.hasOwn(ALIASES, written) ? ALIASES[written] : written;
    return name !== undefined && Object.hasOwn(this.schema.settings, name) ? name : undefined;
  }

  /** The names of the elements that may stand in this one, settings aside. */
  get #elementNames(): string[] {
    return Object.entries(this.schema.children).flatMap(([name, { wrapper }]) => (wrapper ? [name, wrapper] : name));
  }

  #readAttribute(attribute: XmlAttribute): void {
    const name = this.#settingNamed(attribute.name);
    if (name) return this.#readSetting({ ...attribute, name });
    const guess = this.#reportUnknown(attribute, "attribute", Object.keys(this.schema.settings));
    if (guess) this.#misspelt.push({ ...attribute, name: guess });
  }

  #readChild(child: XmlElement): void {
    const { children, settings } = this.schema;
    const schema = Object.hasOwn(children, child.name) ? children[child.name] : undefined;
    if (schema) return this.#addChild(child, schema);
    if (this.#elementNames.includes(child.name)) return this.#readWrapper(child);
    const name = this.#settingNamed(child.name);
    if (name) {
      const extra = child.children[0] ?? child.attributes[0];
      if (!extra) return this.#readSetting({ ...asSetting(child), name });
      this.#written.add(name);
      const hint = `write <${child.name}>…</${child.name}>, with any markup in <![CDATA[…]]>`;
      return this.report.error(extra.nameAt, "markup-in-value", `<${child.name}> takes only text`, hint);
    }
    const guess = this.#reportUnknown(child, "element", [...Object.keys(settings), ...this.#elementNames]);
    if (!guess) return;
    if (Object.hasOwn(settings, guess)) this.#misspelt.push({ ...asSetting(child), name: guess });
    // <headers> around <header>s is no misspelt <header>.
    else if (!child.children.some((inner) => inner.name === guess)) this.#readChild({ ...child, name: guess });
  }

  #addChild(child: XmlElement, schema: ElementSchema): void {
    const siblings = this.#children.get(child.name) ?? [];
    if (schema.single && siblings.length > 0) {
      const message = `<${this.xml.name}> has more than one <${child.name}>`;
      this.report.error(child.nameAt, "repeated", message, "keep one of them");
    }
    const element = new RuleElement(child, schema, this.report, this.substitute);
    siblings.push(element);
    this.#inOrder.push({ name: child.name, element });
    this.#children.set(child.name, siblings);
  }

  #readWrapper(wrapper: XmlElement): void {
    this.#refuseText(wrapper);
    for (const { name, nameAt } of wrapper.attributes) {
      const message = `<${wrapper.name}> has no attribute "${name}"`;
      this.report.error(nameAt, "unknown-attribute", message, "put it on an element inside");
    }
    for (const inner of wrapper.children) this.#readChild(inner);
  }

  #readSetting({ name, value: written, nameAt, valueAt: at }: XmlAttribute): void {
    const setting = this.schema.settings[name];
    if (!setting) return;
    const isKeptWhole = setting.keepsSpaces || (setting.mayBeBlank && !written.trim());
    const trimmed = isKeptWhole ? written : written.trim();
    const text = setting.template ? trimmed : this.substitute(trimmed, at);
    // An empty element or parameter leaves the setting at its default.
    if (text === "" && !MAY_BE_EMPTY.has(name)) return;
    if (this.#written.has(name) && !setting.repeats)
      this.report.error(nameAt, "repeated", `<${this.xml.name}> sets ${name} twice`, "keep one of them");
    this.#written.add(name);
    if (text === undefined) return;
    const result = setting.type.safeParse(text);
    if (!result.success) {
      const hint = result.error.issues[0]?.message ?? setting.doc;
      this.report.error(at, "bad-value", `"${trimmed.slice(0, 80)}" is not a valid ${name}`, hint);
    } else if (!setting.template && !setting.keepsSpaces && this.#holdsNow(trimmed, at)) {
      const hint = "only ${param.name} and ${env.NAME} are known before the run";
      this.report.error(at, "bad-reference", `${name} cannot hold \${now}`, hint);
    } else if (PATTERNS.has(name) && REFERENCE.test(this.substitute(trimmed.replaceAll(DOLLAR, "_"), at) ?? "")) {
      const hint = "only ${param.name} and ${env.NAME} are known before the run; write ${$}{ for the characters ${";
      this.report.error(
        at,
        "bad-reference",
        `${name} is the same for every row, and cannot hold a reference to a key`,
        hint,
      );
    } else {
      const values = this.#settings.get(name) ?? [];
      values.push({ value: result.data, at });
      this.#settings.set(name, values);
    }
  }

  /** Itself, or in the default of a parameter. */
  #holdsNow(written: string, at: Span): boolean {
    return /\$\{\s*now\b/.test(this.substitute(written.replaceAll(DOLLAR, "_"), at) ?? "");
  }

  /** Gives the name that was probably meant. */
  #reportUnknown(
    { name, nameAt }: XmlAttribute | XmlElement,
    form: "attribute" | "element",
    known: string[],
  ): string | undefined {
    const isElement = this.#elementNames.includes(name);
    const hint = isElement ? `write it as an element: <${name} …/>` : suggest(name, known, "it takes");
    this.report.error(nameAt, `unknown-${form}`, `<${this.xml.name}> has no ${form} "${name}"`, hint);
    return isElement ? undefined : closest(name, known);
  }

  #refuseText({ name, text, contentAt }: XmlElement): void {
    const stray = text.trim().split("\n")[0];
    if (stray)
      this.report.error(
        this.report.narrow(contentAt, stray),
        "stray-text",
        `<${name}> takes no text`,
        "put it in a setting or a <!-- comment -->",
      );
  }
}
