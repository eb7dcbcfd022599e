import type { Plan } from "../rdf/plan.ts";

// Hiding a value such as "1" would garble every message and protect nothing.
const SHORTEST_SECRET = 3;

/** A pattern for a value as it is, in an address, in a form or in JSON, whichever of its characters are escaped. */
function spellingsOf(value: string): string {
  const literal = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const spell = (character: string): string => {
    const percent = Buffer.from(character).toString("hex").replace(/../g, "%$&");
    const forms = new Set([percent, JSON.stringify(character).slice(1, -1), character, character.replace(" ", "+")]);
    return `(?:${[...forms].map(literal).join("|")})`;
  };
  return value.replace(/[^a-z\d]/giu, spell);
}

/** Makes a function that takes a task's environment values and passwords out of a message. */
export function redactor(plan: Pick<Plan, "secrets" | "blocks">): (message: string) => string {
  const secrets = [
    ...Object.entries(plan.secrets).map(([name, value]) => ({ value, shown: `\${env.${name}}` })),
    ...plan.blocks.map(({ connection }) => ({ value: connection?.password ?? "", shown: "***" })),
  ]
    .filter(({ value }) => value.length >= SHORTEST_SECRET)
    .sort((a, b) => b.value.length - a.value.length);
  // Without case, since an address has its host in lower case and its escapes in either.
  const pattern = new RegExp(secrets.map(({ value }) => `(${spellingsOf(value)})`).join("|") || "(?!)", "gi");
  const shownFor = (_: string, ...groups: unknown[]): string =>
    secrets.find((_, index) => groups[index] !== undefined)?.shown ?? "***";
  return (message) => message.replace(pattern, shownFor).replace(/(\w:\/\/)[^\s/@]+@/g, "$1");
}
