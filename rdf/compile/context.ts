import { type Report, type Span, suggest } from "../diagnostic.ts";
import type { ClassInfo, RuleHost, Syntax } from "../host.ts";
import type { ClassPlan } from "../plan.ts";
import type { Given, RuleElement } from "../read.ts";
import type * as schema from "../schema.ts";

const SYNTAX_HINTS: Record<Syntax, string> = {
  css: 'write a CSS selector such as "ul.news > li", or "a@href" for an attribute',
  xpath: "write an XPath 1.0 expression such as //ul[@class='news']/li",
  json: "write a JSONPath such as $.items[*].title, or $['a name']",
  cron: 'write five fields, such as "30 7 * * 1-5"',
  "date-format": "write a Unicode date pattern such as yyyy-MM-dd HH:mm, with literal letters in 'quotes'",
};

/** What the parts of one task's compilation share. */
export class Context {
  /** A parameter that is declared but has no value maps to undefined. */
  readonly params = new Map<string, string | undefined>();
  readonly secrets: Record<string, string> = {};
  /** Each filter's keys, or undefined where a class that failed to load leaves them unknown. */
  readonly keysOf = new Map<string, string[] | undefined>();
  readonly #checks: Promise<void>[] = [];

  constructor(
    readonly report: Report,
    readonly host: RuleHost,
  ) {}

  /** The value of `${param.name}` or `${env.NAME}`, or nothing once its absence is reported. */
  constant(space: string, name: string, at: Span): string | undefined {
    if (space === "param") {
      if (!this.params.has(name)) {
        const hint =
          this.params.size > 0
            ? suggest(name, [...this.params.keys()], "its parameters are")
            : `add <param id="${name}" default="…"/>`;
        this.report.error(at, "unknown-param", `the task has no parameter "${name}"`, hint);
      }
      return this.params.get(name);
    }
    const value = Object.hasOwn(this.host.env, name) ? this.host.env[name] : undefined;
    if (value === undefined)
      this.report.error(at, "unset-env", `the environment variable ${name} is not set`, `set it: export ${name}=…`);
    else this.secrets[name] = value;
    return value;
  }

  readonly substitute = (text: string, at: Span): string | undefined => {
    const missing: string[] = [];
    const result = text.replace(/\$\{\s*(param|env)\.([^{}\s]+)\s*\}/g, (whole, space: string, name: string) => {
      const value = this.constant(space, name, this.report.narrow(at, whole));
      if (value === undefined) missing.push(name);
      return value ?? "";
    });
    return missing.length > 0 ? undefined : result;
  };

  checkSyntax(syntax: Syntax, given: Given<string> | undefined): void {
    if (!given) return;
    const check = this.host.checkSyntax(syntax, given.value).then((problem) => {
      if (problem)
        this.report.error(given.at, `bad-${syntax}`, `"${given.value}" is not valid: ${problem}`, SYNTAX_HINTS[syntax]);
    });
    this.#checks.push(check);
  }

  async finishChecks(): Promise<void> {
    await Promise.all(this.#checks);
  }

  async loadClass(
    name: Given<string>,
    base: "FilterThread" | "DatabaseTask",
    optionElements: RuleElement<typeof schema.option>[],
  ): Promise<{ plan: ClassPlan; info: ClassInfo } | undefined> {
    const options = Object.fromEntries(
      optionElements.map((option) => [option.get("name") ?? "", option.get("value") ?? ""]),
    );
    try {
      const info = await this.host.describeClass(name.value, base, options);
      return { plan: { name: name.value, options, version: info.version }, info };
    } catch (error) {
      const hint = `name a subclass of ${base}: a built-in, ./file.ts, ./file.js#Export or an npm package`;
      this.report.error(
        name.at,
        "bad-class",
        `class "${name.value}" cannot be used: ${(error as Error).message}`,
        hint,
      );
      return undefined;
    }
  }

  /** Reports a name that is used twice. Gives whether this is its first use. */
  claimName(taken: Set<string>, name: string, at: Span, what: string): boolean {
    const isFirst = !taken.has(name);
    if (!isFirst) this.report.error(at, "duplicate-id", `there is already a ${what} "${name}"`, "give each its own id");
    taken.add(name);
    return isFirst;
  }

  /** Reports a filter id that names none. Gives whether it does name one. */
  checkFilter({ value, at }: Given<string>): boolean {
    const exists = this.keysOf.has(value);
    if (!exists)
      this.report.error(
        at,
        "unknown-filter",
        `there is no filter "${value}"`,
        suggest(value, [...this.keysOf.keys()], "the filters are"),
      );
    return exists;
  }
}
