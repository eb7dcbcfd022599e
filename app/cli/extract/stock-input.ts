import { readLines } from "../input.ts";

/** The options of the stock class, as the command line gives them. */
export type ListOptions = Partial<
  Record<"features" | "combinations" | "advice" | "grammar" | "shares" | "replace", string>
>;

/** The lines of a file, or of standard input for `-`, that are not blank. */
export async function readComments(file: string): Promise<string[]> {
  return (await readLines(file)).filter(Boolean);
}
