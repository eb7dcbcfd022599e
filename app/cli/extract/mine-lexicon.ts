import { UsageError } from "../../../engine/errors.ts";
import { LEXICON_NAMES, type LexiconName } from "../../../filters/stock/lexicon-file.ts";
import { mineTerms, type Proposal } from "../../../filters/stock/mine.ts";
import { prepareResources } from "../../../filters/stock/resources.ts";
import { plural } from "../../../services/text.ts";
import { print, printJson, say, table } from "../output.ts";
import { type ListOptions, readComments } from "./stock-input.ts";

export interface MineOptions extends ListOptions {
  lexicon?: LexiconName;
  limit: number;
  minCount: number;
  json?: boolean;
}

const EXAMPLE_LENGTH = 40;

/** A line of a lexicon, with the evidence as its comment: to accept it is to keep it. */
function lexiconLine({ label, term, count, affinity, example }: Proposal): string[] {
  const at = Math.max(0, example.indexOf(term.replace(" + ", "")) - EXAMPLE_LENGTH / 2);
  return [
    `${label}: ${term}`,
    `# ${plural(count, "comment")}`,
    `affinity ${affinity.toFixed(2)}`,
    example.slice(at, at + EXAMPLE_LENGTH),
  ];
}

export async function mineLexicon(
  file: string,
  { lexicon, limit, minCount, json, ...lists }: MineOptions,
): Promise<void> {
  const resources = prepareResources(lists, process.cwd());
  const comments = await readComments(file);
  if (comments.length === 0) throw new UsageError("no-input", `${file} is empty; write one comment a line`);
  const mined = mineTerms(comments, resources(), minCount);
  const found = (lexicon ? [lexicon] : LEXICON_NAMES).map((name) => ({ name, proposals: mined[name].slice(0, limit) }));
  for (const { name, proposals } of found) {
    if (proposals.length === 0) say(`no new term for ${name}; give more comments, or a lower --min-count`);
    else if (!json) await print(`# ${name}\n${table(proposals.map(lexiconLine))}\n`);
  }
  if (json) await printJson(found.flatMap(({ proposals }) => proposals));
}
