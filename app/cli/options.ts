import { InvalidArgumentError, Option } from "commander";
import { translate } from "../../messages/translate.ts";

export const stateOption = (): Option =>
  new Option("--state <dir>", "the folder for the queue, history and cache, or a postgres:// address").default(
    ".sluice",
  );

export const paramOption = (): Option =>
  new Option("--param <name=value>", "set a <param> of the rule; repeatable").argParser(
    (text, earlier?: Record<string, string>) => {
      const [name, value] = assignment(text, "Write name=value.");
      return { ...earlier, [name]: value };
    },
  );

export const rowsOutOption = (): Option =>
  new Option("--out <file>", "write the rows to a .jsonl, .json, .csv, .xlsx or .parquet file instead");

export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

/** Splits `name=value` at its first `=`. */
export function assignment(text: string, advice: string): [name: string, value: string] {
  const [, name, value = ""] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (name === undefined) throw new InvalidArgumentError(advice);
  return [name, value];
}

export function positiveInteger(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError("Write a whole number, 1 or more.");
  return Number(text);
}

export function examples(...lines: string[]): string {
  return `\n${translate(lines.length === 1 ? "Example:" : "Examples:")}\n${lines.map((line) => `  ${line}`).join("\n")}`;
}
