// Brings what a task remembers of a block up to the present rule.
import { isDateType, isNumberType } from "../../rdf/key-types.ts";
import { type BlockPlan, filterOf, type KeyReference, type Plan } from "../../rdf/plan.ts";
import { digestOf } from "../values.ts";
import type { BlockPast, KeyPast } from "./block-past.ts";
import { identityKeys, nameOf } from "./record-view.ts";

const FORMER_HASHCODES_KEPT = 10;

/** The block as it is now, with the times at which each part of it changed. */
export function advance(
  plan: Plan,
  block: BlockPlan,
  before: BlockPast,
  { startedAt, params }: { startedAt: number; params: string },
): BlockPast {
  const isFirst = Object.keys(before.keys).length === 0;
  const keys = [...block.uses, ...identityKeys(block)].map((reference): [string, KeyPast] => {
    const [now, was] = [describeKey(plan, reference), before.keys[nameOf(reference)]];
    if (isFirst)
      return [nameOf(reference), { ...now, readSince: hasNewReader(plan, reference) ? before.upgradedAt : undefined }];
    // Other parameters may give other selectors, which is no edit.
    const isEdited = was && was.definition !== now.definition && before.params === params;
    return [
      nameOf(reference),
      { ...now, usedSince: was ? was.usedSince : startedAt, readSince: isEdited ? startedAt : was?.readSince },
    ];
  });
  const hashcode = identityKeys(block);
  const isAtHand = ({ filter, key }: KeyReference): boolean =>
    [...filterOf(plan, block.for).path, ...block.needs.map((need) => need.filter)].includes(filter) &&
    (key === "_url" || filterOf(plan, filter).columns.some(({ id }) => id === key));
  const isUsable = (former: KeyReference[]): boolean =>
    former.length > 0 && former.every(isAtHand) && digestOf(former) !== digestOf(hashcode);
  const isSameIdentity = digestOf([hashcode, identityOf(plan, block)]) === digestOf([before.hashcode, before.identity]);
  const formers = [before.identity.includes("") ? [] : before.hashcode, ...before.formerHashcodes];
  return {
    ...before,
    keys: Object.fromEntries(keys),
    identity: identityOf(plan, block),
    hashcode,
    formerHashcodes: formers.filter(isUsable).slice(0, FORMER_HASHCODES_KEPT),
    params,
    hasChanged: before.hasChanged === true || (isFirst ? before.upgradedAt !== undefined : !isSameIdentity),
  };
}

export function identityOf(plan: Plan, block: BlockPlan): string[] {
  return block.hashcode.map((part) => (part.kind === "key" ? describeKey(plan, part).definition : ""));
}

/** A key's id is no part of its definition, and nor are the values of parameters. */
function describeKey(plan: Plan, { filter, key }: KeyReference): KeyPast {
  const { keys, columns, class: plugin } = filterOf(plan, filter);
  const own = keys.find(({ id }) => id === key);
  const { type = "text" } = columns.find(({ id }) => id === key) ?? {};
  const isOfClass = plugin !== undefined && (own?.refinesClass ?? key !== "_url");
  const reading = own && [own.attempts, own.join, own.default, own.remove, own.format, own.decimal, own.array];
  const text = JSON.stringify(
    [reading ?? key, type, isOfClass && plugin, isDateType(type) && plan.timezone],
    (_, part) => ((part as { kind?: string } | null)?.kind === "constant" ? "" : (part as unknown)),
  );
  const [fallback, more] = own?.default ?? [];
  return {
    definition: digestOf(text).slice(0, 12),
    fallback: typeof fallback === "string" && more === undefined ? fallback : undefined,
    isOfClass: isOfClass || undefined,
  };
}

/** Whether the first format's Sluicebox read such a key in another way. */
function hasNewReader(plan: Plan, reference: KeyReference): boolean {
  const { type = "text" } = filterOf(plan, reference.filter).columns.find(({ id }) => id === reference.key) ?? {};
  const isMarkup = type === "html" || type === "markdown";
  return isDateType(type) || isNumberType(type) || isMarkup || describeKey(plan, reference).isOfClass === true;
}
