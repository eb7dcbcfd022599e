import type { KeyType } from "./plan.ts";

export type Syntax = "css" | "xpath" | "json" | "cron" | "date-format" | "written-date-format";

export interface ClassInfo {
  keys: string[];
  types: Partial<Record<string, KeyType>>;
  sink: boolean;
  version: string;
  hasOnRunEnd?: true;
}

export interface ExpressionInfo {
  /** Each path of names that starts from the input. */
  paths: string[][];
  /** It may read members of the input without naming them. */
  readsAll: boolean;
  /** What it surely gives, if that is no text. */
  type: "number" | "boolean" | undefined;
}

/** What the compiler must ask of the world outside, which keeps the compiler itself pure. */
export interface RuleHost {
  directory: string;
  env: Record<string, string | undefined>;
  params: Record<string, string>;
  /** Says what is wrong with an expression, if anything is. */
  checkSyntax(syntax: Syntax, expression: string): Promise<string | undefined>;
  /** Rejects with a message for the user if the class cannot be used with these options. */
  describeClass(
    name: string,
    base: "FilterThread" | "DatabaseTask",
    options: Record<string, string>,
  ): Promise<ClassInfo>;
  /** Throws if the expression is not valid. */
  describeExpression(expression: string): ExpressionInfo;
  /** Reads a file by its absolute path. Rejects with the reason, for the user. */
  readFragment(file: string): Promise<Uint8Array>;
  /** The text of a file, in whatever charset it was saved. */
  decode: (bytes: Uint8Array) => string;
  pathExists(path: string): boolean;
}
