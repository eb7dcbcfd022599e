import type { Plan } from "../../rdf/plan.ts";
import type { Problem } from "../contracts/run-store.ts";
import { secretsOf } from "../secrets/secrets.ts";
import { digestOf } from "../values.ts";
import type { RunEvent } from "./context.ts";

const MAX_WARNINGS = 50;

/** Tells whoever started a run what happens in it, without its secrets. */
export class Reporter {
  readonly redact: (message: string) => string;
  readonly #warnings = new Set<string>();
  /** The digests of the problems that were reported. */
  readonly #told = new Set<string>();

  constructor(
    plan: Plan,
    private readonly onEvent: (event: RunEvent) => void = () => undefined,
  ) {
    this.redact = secretsOf(plan).redact;
  }

  readonly notice = (message: string): void => this.onEvent({ kind: "notice", message: this.redact(message) });

  /** Each warning is given once. */
  readonly warn = (message: string): void => {
    if (this.#warnings.has(message) || this.#warnings.size > MAX_WARNINGS) return;
    this.#warnings.add(message);
    const shown = this.#warnings.size > MAX_WARNINGS ? "further warnings are not shown" : this.redact(message);
    this.onEvent({ kind: "warning", message: shown });
  };

  /** Problems lose their secrets before they are stored. */
  problems(problems: Problem[], { onlyUntold = false } = {}): void {
    for (const problem of problems) {
      const digest = digestOf(problem);
      if (!onlyUntold || !this.#told.has(digest)) this.onEvent({ kind: "problem", problem });
      this.#told.add(digest);
    }
  }
}
