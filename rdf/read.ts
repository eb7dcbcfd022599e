import { type Report, type Span, suggest } from "./diagnostic.ts";
import { ALIASES, type ElementSchema } from "./schema.ts";
import type { Setting } from "./settings.ts";
import type { XmlElement } from "./xml.ts";

export interface Given<Value> {
  value: Value;
  at: Span;
}

type Name<Schema extends ElementSchema> = keyof Schema["settings"] & string;
type ValueOf<Schema extends ElementSchema, N extends Name<Schema>> =
  Schema["settings"][N] extends Setting<infer Value> ? Value : never;

/** Puts `param` and `env` values into a setting. Gives nothing if one of them is missing. */
export type Substitute = (text: string, at: Span) => string | undefined;

/** An empty one of these is a value, not an absence. */
const MAY_BE_EMPTY = new Set(["join", "with", "default", "value"]);

/** An element checked against its schema, the same whichever spelling it was written in. */
export class RuleElement<Schema extends ElementSchema> {
  readonly at: Span;
  readonly #settings = new Map<string, Given<unknown>[]>();
  readonly #written = new Set<string>();
  readonly #children = new Map<string, RuleElement<ElementSchema>[]>();

  constructor(
    private readonly xml: XmlElement,
    private readonly schema: Schema,
    private readonly report: Report,
    private readonly substitute: Substitute,
  ) {
    this.at = xml.nameAt;
    for (const { name, value, nameAt, valueAt } of xml.attributes) {
      if (!/^(xmlns\b|xsi:|xml:)/.test(name)) this.#readSetting(name, value, nameAt, valueAt, "attribute");
    }
    for (const child of xml.children) this.#readChild(child);
    if (
      schema.content &&
      (xml.text.trim() || (xml.text && xml.children.length === 0 && !this.#written.has(schema.content)))
    )
      this.#readSetting(schema.content, xml.text, xml.nameAt, xml.contentAt, "element");
    else this.#refuseText(xml);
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

  #readChild(child: XmlElement): void {
    const { children } = this.schema;
    const schema = Object.hasOwn(children, child.name) ? children[child.name] : undefined;
    const wrapped = Object.keys(children).find((name) => children[name]?.wrapper === child.name);
    if (schema) {
      const siblings = this.#children.get(child.name) ?? [];
      if (schema.single && siblings.length > 0)
        this.report.error(
          child.nameAt,
          "repeated",
          `<${this.xml.name}> has more than one <${child.name}>`,
          "keep one of them",
        );
      siblings.push(new RuleElement(child, schema, this.report, this.substitute));
      this.#children.set(child.name, siblings);
    } else if (wrapped) {
      this.#refuseText(child);
      for (const { name, nameAt } of child.attributes)
        this.report.error(
          nameAt,
          "unknown-attribute",
          `<${child.name}> has no attribute "${name}"`,
          `put it on a <${wrapped}>`,
        );
      for (const inner of child.children) {
        if (inner.name === wrapped || Object.hasOwn(children, inner.name)) this.#readChild(inner);
        else this.#unknown(inner.name, inner.nameAt, "element");
      }
    } else if (this.#readSetting(child.name, child.text, child.nameAt, child.contentAt, "element")) {
      const extra = child.children[0] ?? child.attributes[0];
      if (extra)
        this.report.error(
          extra.nameAt,
          "markup-in-value",
          `<${child.name}> takes only text`,
          "write markup as <![CDATA[…]]>",
        );
    }
  }

  #readSetting(writtenName: string, written: string, nameAt: Span, at: Span, form: "attribute" | "element"): boolean {
    const name = (Object.hasOwn(ALIASES, writtenName) && ALIASES[writtenName]) || writtenName;
    const setting = Object.hasOwn(this.schema.settings, name) ? this.schema.settings[name] : undefined;
    if (!setting) {
      this.#unknown(writtenName, nameAt, form);
      return false;
    }
    const trimmed = setting.keepsSpaces ? written : written.trim();
    if (trimmed === "" && (!MAY_BE_EMPTY.has(name) || (name === "value" && "css" in this.schema.settings))) return true;
    if (this.#written.has(name) && !setting.repeats)
      this.report.error(nameAt, "repeated", `<${this.xml.name}> sets ${name} twice`, "keep one of them");
    const text = setting.template ? trimmed : this.substitute(trimmed, at);
    // An empty parameter leaves the setting at its default.
    if (text === "" && !MAY_BE_EMPTY.has(name)) return true;
    this.#written.add(name);
    if (text === undefined) return true;
    const result = setting.type.safeParse(text);
    if (result.success) {
      const values = this.#settings.get(name) ?? [];
      values.push({ value: result.data, at });
      this.#settings.set(name, values);
    } else {
      const hint = result.error.issues[0]?.message ?? setting.doc;
      this.report.error(at, "bad-value", `"${trimmed.slice(0, 80)}" is not a valid ${name}`, hint);
    }
    return true;
  }

  #unknown(name: string, at: Span, form: "attribute" | "element"): void {
    const children = Object.entries(this.schema.children).flatMap(([child, { wrapper }]) =>
      wrapper ? [child, wrapper] : child,
    );
    const known = [...Object.keys(this.schema.settings), ...(form === "element" ? children : [])];
    const hint = children.includes(name) ? `write it as an element: <${name} …/>` : suggest(name, known, "it takes");
    this.report.error(at, `unknown-${form}`, `<${this.xml.name}> has no ${form} "${name}"`, hint);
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
