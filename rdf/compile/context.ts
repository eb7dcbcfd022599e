import { type Report, type Span, suggest } from "../diagnostic.ts";
import { DOLLAR } from "../escape.ts";
import type { ClassInfo, RuleHost, Syntax } from "../host.ts";
import type { ClassPlan, FilterPlan } from "../plan.ts";
import type { Given, RuleElement } from "../read.ts";
import type * as schema from "../schema.ts";

const CONSTANT = /\$\{(?:\s*(param|env)\.([^{}\s]+)\s*|\$)\}/g;
const SYNTAX_HINTS: Record<Syntax, string> = {
  css: 'write a CSS selector such as "ul.news > li", "a@href" for an attribute, or "dc\\:creator" for a prefix',
  xpath: "write an XPath 1.0 expression such as //ul[@class='news']/li",
  json: "write a JSONPath such as $.items[*].title, or $['a name']",
  cron: 'write five fields, such as "30 7 * * 1-5"',
  "date-format": "write a Unicode date pattern such as yyyy-MM-dd HH:mm, with literal letters in 'quotes'",
  "written-date-format": "write a Unicode date pattern such as yyyy-MM-dd HH:mm, with literal letters in 'quotes'",
};

/** What the parts of one task's compilation share. */
export class Context {
  /** A parameter that is declared but has no value maps to undefined. */
  readonly params = new Map<string, string | undefined>();
  /** The environment variables in use. */
  readonly env: Record<string, string> = {};
  /** Each filter's keys, or undefined where a class that failed to load leaves them unknown. */
  readonly keysOf = new Map<string, string[] | undefined>();
  /** Each `filter.key` of type `json`. */
  readonly jsonKeys = new Set<string>();
  /** The parameters whose value is their default, and so is the rule file's own text. */
  readonly defaults = new Map<string, Given<string>>();
  /** The filters whose input was refused. Where they and those below them stand in the tree is not known. */
  readonly adrift = new Set<string>();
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
    else {
      this.env[name] = value;
      this.report.hide(name, value);
    }
    return value;
  }

  readonly substitute = (text: string, at: Span): string | undefined => {
    const missing: string[] = [];
    const result = text.replace(CONSTANT, (whole, space: string, name: string) => {
      if (whole === DOLLAR) return "$";
      const value = this.constant(space, name, this.report.narrow(at, whole));
      if (value === undefined) missing.push(name);
      return value ?? "";
    });
    return missing.length > 0 ? undefined : result;
  };

  checkSyntax(syntax: Syntax, given: Given<string> | undefined): void {
    if (!given) return;
    const check = this.host.checkSyntax(syntax, given.value).then((problem) => {
      if (!problem) return;
      // A library's message may quote any part of the expression.
      const reason = this.report.redact(given.value) === given.value ? `: ${problem}` : "";
      this.report.error(
        given.at,
        `bad-${syntax.replace("written-", "")}`,
        `"${given.value}" is not valid${reason}`,
        SYNTAX_HINTS[syntax],
      );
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
      return { plan: { name: name.value, options, version: info.version, hasOnRunEnd: info.hasOnRunEnd }, info };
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

  /** Whether a filter's line of ancestors is known, so that a complaint about it would not follow from another. */
  isPlaced({ path }: FilterPlan): boolean {
    return !path.some((id) => this.adrift.has(id));
  }

  /** Reports a name that is used twice. Gives whether this is its first use. */
  claimName(taken: Set<string>, name: string, at: Span, what: string): boolean {
    const isFirst = !taken.has(name);
    if (!isFirst) this.report.error(at, "duplicate-id", `there is already a ${what} "${name}"`, "give each its own id");
    taken.add(name);
    return isFirst;
  }

  /** The ids that can be referred to, which those given to filters without a usable one cannot. */
  get filterIds(): string[] {
    return [...this.keysOf.keys()].filter((id) => !id.startsWith("#"));
  }

  /** Reports a filter id that names none. Gives whether it does name one. */
  checkFilter({ value, at }: Given<string>): boolean {
    const exists = this.keysOf.has(value);
    if (!exists)
      this.report.error(
        at,
        "unknown-filter",
        `there is no filter "${value}"`,
        suggest(value, this.filterIds, "the filters are"),
      );
    return exists;
  }
}
