import path from "node:path";
import type { Compilation, Edition, RuleSource } from "../../engine/contracts/rule-version.ts";
import { digestOf } from "../../engine/values.ts";
import { type Diagnostic, Report } from "../../rdf/diagnostic.ts";
import { decodeRule } from "./rule-text.ts";

/** What is known of one rule file. */
export interface RuleEntry {
  name: string;
  /** As it is on disk. */
  current: Edition;
  /** As it runs: `current`, unless that has a mistake or takes another file's id. */
  good?: Edition;
}

export function editionOf(name: string, { file, bytes }: RuleSource, compilation: Compilation): Edition {
  const { plans, code } = compilation;
  const classes = plans.flatMap(({ filters, blocks }) => [...filters, ...blocks].map((part) => part.class?.version));
  const fragments = (code.fragments ?? []).map((each) => Buffer.from(code.modules[each]?.bytes ?? "", "base64"));
  const version = digestOf([decodeRule(bytes), classes, ...fragments.map((each) => decodeRule(each))]);
  const tasks = plans.map((plan) => ({ plan, source: { file, params: {} }, file: name, version, code }));
  const inFolder = (fragment: string): string =>
    path.join(path.dirname(name), path.relative(path.dirname(file), fragment));
  const diagnostics = compilation.diagnostics.map(({ includedAt, ...each }) =>
    includedAt
      ? { ...each, file: inFolder(each.file), includedAt: { ...includedAt, file: name } }
      : { ...each, file: name },
  );
  return { file, bytes, code, tasks, diagnostics };
}

export function hasMistake(diagnostics: Diagnostic[]): boolean {
  return diagnostics.some(({ severity }) => severity === "error");
}

/** The mistakes of taking an id that another file has and keeps. The file that had it first goes on running. */
export function clashesOf(name: string, edition: Edition, entries: Iterable<RuleEntry>): Diagnostic[] {
  const has = ({ tasks }: Edition, id: string): boolean => tasks.some(({ plan }) => plan.id === id);
  const keeps = ({ good, current }: RuleEntry, id: string): boolean =>
    good !== undefined && has(good, id) && (has(current, id) || hasMistake(current.diagnostics));
  const others = [...entries].filter((entry) => entry.name !== name);
  return edition.tasks.flatMap(({ plan: { id } }) => {
    const owner = others.find((entry) => keeps(entry, id));
    if (!owner) return [];
    const report = new Report(name, decodeRule(edition.bytes));
    const written = [...report.text.matchAll(/(<task\s(?:[^<>]*?\s)?id\s*=\s*["'])([^"']*)/gi)];
    const place = written.find((match) => match[2] === id);
    const at = { offset: place ? place.index + (place[1]?.length ?? 0) : 0, length: id.length };
    report.error(at, "duplicate-id", `${owner.name} already has a task "${id}"`, "give each its own id");
    return report.diagnostics;
  });
}
