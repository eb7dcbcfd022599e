import type { Scope, Snapshot } from "../store/snapshot.ts";
import type { Condition } from "./plan.ts";

/** The numbers of the documents that meet a condition. FTS5 finds the phrases; it has no unary NOT and no ranges. */
export function matches(condition: Condition, snapshot: Snapshot, scope: Scope): number[] {
  const { size, days } = snapshot.catalogue;
  const marked = (numbers: number[]): Uint8Array => {
    const marks = new Uint8Array(size);
    for (const number of numbers) marks[number] = 1;
    return marks;
  };

  /** Without `among`, all documents are. */
  function find(wanted: Condition, among?: number[]): number[] {
    switch (wanted.kind) {
      case "phrase": {
        const found = snapshot.matching(wanted.tokens, scope, wanted.field);
        const marks = among && marked(found);
        return marks ? among.filter((number) => marks[number]) : found;
      }
      case "dates":
        return (among ?? snapshot.all()).filter(
          (number) => (days[number] as number) >= wanted.from && (days[number] as number) <= wanted.to,
        );
      case "not": {
        const marks = marked(find(wanted.operand, among));
        return (among ?? snapshot.all()).filter((number) => !marks[number]);
      }
      case "and": {
        const isFilter = ({ kind }: Condition): number => Number(kind === "not" || kind === "dates");
        const ordered = wanted.operands.toSorted((a, b) => isFilter(a) - isFilter(b));
        return ordered.reduce((left, operand) => (left?.length === 0 ? left : find(operand, left)), among) ?? [];
      }
      case "or": {
        if (wanted.operands.length === 1) return find(wanted.operands[0] as Condition, among);
        const lists = wanted.operands.map((operand) => find(operand));
        const marks = new Uint8Array(size);
        const union = new Array<number>(
          Math.min(
            size,
            lists.reduce((sum, { length }) => sum + length, 0),
          ),
        );
        union.length = lists.reduce((count, list) => addUnmarked(union, count, list, marks), 0);
        return among?.filter((number) => marks[number]) ?? union;
      }
    }
  }

  return find(condition);
}

/** Appends the numbers that are not marked yet after the first `count`, marks them, and gives the new count. */
function addUnmarked(union: number[], count: number, numbers: number[], marks: Uint8Array): number {
  for (let index = 0; index < numbers.length; index++) {
    const number = numbers[index] as number;
    if (marks[number] === 0) union[count++] = number;
    marks[number] = 1;
  }
  return count;
}
