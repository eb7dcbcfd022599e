import { type Clause, textBefore } from "./clauses.ts";
import { type Span } from "./spans.ts";

const advises = ({ hits }: Clause): boolean => hits.some(({ entry }) => entry.advice?.action && entry.text.length > 1);

/** What a piece of advice depends on: the opening of its own clause, or the clause before. */
export function conditionOf(clause: Clause, advice: Span): Span | undefined {
  const { grammar } = clause;
  const before = textBefore(clause, advice);
  const opening = grammar.find("if", before) ?? grammar.find("condition", before);
  if (opening) {
    const skipped = opening.index + opening[0].length;
    const end = skipped + (grammar.find("consequence", before.slice(skipped))?.index ?? before.length - skipped);
    return { start: clause.start + opening.index, end: clause.start + end };
  }
  const { previous } = clause;
  if (!previous) return undefined;
  const earlier = grammar.find("if", previous.text) ?? grammar.find("condition-clause", previous.text);
  // A clause that has its own consequence does not reach into the next.
  if (
    !earlier ||
    grammar.has("then", previous.text) ||
    advises(previous) ||
    grammar.has("modal", previous.text.slice(earlier.index))
  )
    return undefined;
  return { start: previous.start + (grammar.has("supposed-end", earlier[0]) ? 0 : earlier.index), end: previous.end };
}

/** Whether a move is only supposed: it stands in an if-clause, or follows from one. */
export function isSupposed(clause: Clause, move: Span): boolean {
  const { grammar } = clause;
  const before = textBefore(clause, move);
  if (grammar.has("if", before) || grammar.has("on-level", before) || grammar.has("supposed-end", clause.text))
    return true;
  if (grammar.has("bare-condition", clause.text)) return true;
  const { previous } = clause;
  return (
    previous !== undefined &&
    !grammar.has("then", previous.text) &&
    (grammar.has("if", previous.text) || grammar.has("condition-clause", previous.text))
  );
}
