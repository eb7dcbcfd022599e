// A person's unsaved changes to a record, and how they fare when someone else has changed it meanwhile.
import type { Value } from "../../engine/values.ts";
import type { Block, Field, ReviewItem } from "../../services/review/types.ts";
import { formatValue, t } from "../lib/text.ts";

export interface Changes {
  set: Record<string, Value>;
  cut: Record<string, number[]>;
  /** Each changed field as it was when the person began on it. */
  seen: Record<string, Pick<Field, "value" | "blocks">>;
}

export const NO_CHANGES: Changes = { set: {}, cut: {}, seen: {} };

/** With the time, since another state folder has other records under the same ids. */
export const draftNameOf = ({ id, receivedAt }: ReviewItem): string => `review:${id}:${receivedAt}`;

export const hasAny = ({ seen }: Changes): boolean => Object.keys(seen).length > 0;

export const asTyped = (value: Value | undefined): string => [value].flat().map(formatValue).join("\n");

export function without({ set, cut, seen }: Changes, name: string): Changes {
  const others = <Item>(all: Record<string, Item>): Record<string, Item> =>
    Object.fromEntries(Object.entries(all).filter(([other]) => other !== name));
  return { set: others(set), cut: others(cut), seen: others(seen) };
}

export function withTyped(changes: Changes, { name, value }: Field, typed: Value): Changes {
  const rest = without(changes, name);
  if (asTyped(typed) === asTyped(value)) return rest;
  const seen = name in changes.set ? changes.seen[name] : undefined;
  return {
    ...rest,
    set: { ...rest.set, [name]: typed },
    seen: { ...rest.seen, [name]: seen ?? { value, blocks: [] } },
  };
}

export function withCuts(changes: Changes, { name, value, blocks }: Field, numbers: number[]): Changes {
  const rest = without(changes, name);
  if (numbers.length === 0) return rest;
  return { ...rest, cut: { ...rest.cut, [name]: numbers }, seen: { ...rest.seen, [name]: { value, blocks } } };
}

/** The same changes on a later version. A typed value keeps what it began from, which shows it to be in conflict. */
export function rebased(changes: Changes, fields: Field[]): Changes {
  let result = changes;
  for (const [name, seen] of Object.entries(changes.seen)) {
    const [field, numbers] = [fields.find((each) => each.name === name), changes.cut[name]];
    if (!field) result = without(result, name);
    else if (numbers) result = withCuts(result, field, renumbered(numbers, seen.blocks, field.blocks));
    else result = withTyped(result, field, changes.set[name] ?? null);
  }
  return result;
}

/** A cut follows its block, which is known by its content and, among equal ones, by its turn. */
function renumbered(numbers: number[], before: Block[], now: Block[]): number[] {
  const numbersOf = (blocks: Block[], wanted: Block | undefined): number[] =>
    blocks.flatMap(({ text, html }, index) => ((text || html) === (wanted?.text || wanted?.html) ? index + 1 : []));
  return numbers.flatMap((number) => {
    const block = before[number - 1];
    return numbersOf(now, block)[numbersOf(before, block).indexOf(number)] ?? [];
  });
}

/** The fields in which this person has typed, and which another has changed since. */
export function conflictsOf({ set, seen }: Changes, fields: Field[]): string[] {
  return fields.flatMap(({ name, value }) =>
    name in set && asTyped(seen[name]?.value) !== asTyped(value) ? name : [],
  );
}

/** What can be seen to be wrong without asking the server, by field. */
export function slipsIn({ set }: Changes, fields: Field[]): Record<string, string> {
  const isWrong = ({ name, pattern }: Field): boolean =>
    pattern !== null &&
    asTyped(set[name])
      .split("\n")
      .some((line) => line.trim() !== "" && !new RegExp(`^(?:${pattern})$`, "u").test(line.trim()));
  const problem = t("Write a number, such as 1234.5.", "请输入数字，例如 1234.5。");
  return Object.fromEntries(fields.filter(isWrong).map(({ name }) => [name, problem]));
}
