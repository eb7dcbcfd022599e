import { UsageError } from "../engine/errors.ts";
import { suggest } from "../rdf/diagnostic.ts";

/** Refuses an `<option>` that a built-in class does not have. */
export function checkOptionNames(options: Readonly<Record<string, string>>, known: readonly string[]): void {
  const unknown = Object.keys(options).find((name) => !known.includes(name));
  if (unknown !== undefined)
    throw new UsageError("option", `there is no option "${unknown}"; ${suggest(unknown, known, "the options are")}`);
}
