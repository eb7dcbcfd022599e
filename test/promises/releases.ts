// Each release has a folder in fixtures/, which record.mjs writes. Once the release is out, its folder never changes.
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";

export const FIXTURES = path.join(import.meta.dirname, "fixtures");

export const releases = () =>
  readdirSync(FIXTURES).map((version) => ({ version, folder: path.join(FIXTURES, version) }));

/** Facts are pairs of a subject and something that holds of it, such as a command and one of its flags. */
export function formatFacts(facts) {
  const bySubject = new Map();
  for (const [subject, fact] of facts) bySubject.set(subject, (bySubject.get(subject) ?? new Set()).add(fact));
  return [...bySubject]
    .map(([subject, all]) => `${subject}\n${[...all].map((fact) => `\t${fact}\n`).join("")}`)
    .join("");
}

/** The facts of a release's file that hold no more. What has been added since is no concern. */
export function brokenFacts(file, facts) {
  const holding = new Set(Array.from(facts, ([subject, fact]) => `${subject}: ${fact}`));
  const promised = readFileSync(file, "utf8")
    .trim()
    .split(/\r?\n(?!\t)/)
    .flatMap((entry) => {
      const [subject, ...all] = entry.split(/\r?\n\t/);
      return all.map((fact) => `${subject}: ${fact}`);
    });
  if (promised.length === 0) throw new Error(`${file} promises nothing`);
  return promised.filter((fact) => !holding.has(fact));
}
