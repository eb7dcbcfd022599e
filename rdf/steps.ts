// What a browser does in a page before it is read.

/** As `times`: until nothing more comes. */
export const UNLIMITED = -1;

/** The most clicks or scrolls of a step that has no limit of its own. A feed may have no end. */
export const MAX_TIMES = 1000;

/** `Value` is a template in a plan, and text in a request. */
export type Step<Value = unknown> =
  | { kind: "fill" | "select"; css: string; value: Value }
  | { kind: "press"; key: string; css?: string }
  | { kind: "click"; css: string; times: number; optional: boolean }
  | { kind: "scroll"; css?: string; times: number }
  | { kind: "waitfor"; css: string };

/** The step as the rule has it, without its value, which may be a secret. */
export function describeStep(step: Step): string {
  const key = step.kind === "press" ? ` key="${step.key}"` : "";
  return `<${step.kind}${key}${step.css === undefined ? "" : ` css="${step.css}"`}>`;
}

/** How often a step acts at most. */
export function mostTimesOf(step: Step): number {
  if (!("times" in step)) return 1;
  return step.times === UNLIMITED ? MAX_TIMES : step.times;
}

export function withValues<From, To>(steps: Step<From>[], convert: (value: From) => To): Step<To>[] {
  return steps.map((step) => ("value" in step ? { ...step, value: convert(step.value) } : step));
}

/** A page that a link led to is past the form: filling it in and sending it again would lead back to the first page. */
export function stepsAfterForm<Value>(steps: Step<Value>[]): Step<Value>[] {
  const filled = steps.findLastIndex((step) => "value" in step);
  const next = steps[filled + 1];
  const isSent = filled >= 0 && (next?.kind === "press" || (next?.kind === "click" && next.times === 1));
  return steps.slice(filled + (isSent ? 2 : 1));
}

/** The last steps, as far as they only bring more of the page into view. Each state of a `<page click>` needs them. */
export function stepsAfterTurn<Value>(steps: Step<Value>[]): Step<Value>[] {
  const showsMore = (step: Step): boolean =>
    step.kind === "scroll" || step.kind === "waitfor" || (step.kind === "click" && step.times !== 1);
  return steps.slice(steps.findLastIndex((step) => !showsMore(step)) + 1);
}
