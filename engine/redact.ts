import type { Plan } from "../rdf/plan.ts";

// Hiding a value such as "1" would garble every message and protect nothing.
const SHORTEST_SECRET = 3;

/** Makes a function that takes a task's environment values and passwords out of a message. */
export function redactor(plan: Pick<Plan, "secrets" | "blocks">): (message: string) => string {
  const replacements = new Map<string, string>();
  const hide = (value: string | undefined, shown: string): void => {
    if (value === undefined || value.length < SHORTEST_SECRET) return;
    const url = `http://h/?${value}`;
    const spellings = [
      value,
      encodeURIComponent(value),
      encodeURI(value),
      URL.canParse(url) ? new URL(url).search.slice(1) : value,
    ];
    for (const spelling of spellings) if (spelling.length >= SHORTEST_SECRET) replacements.set(spelling, shown);
  };
  for (const { connection } of plan.blocks) hide(connection?.password, "***");
  for (const [name, value] of Object.entries(plan.secrets)) hide(value, `\${env.${name}}`);
  const longestFirst = [...replacements.keys()].sort((a, b) => b.length - a.length);
  const secrets = new RegExp(longestFirst.map((value) => value.replace(/[^\w\s]/g, "\\$&")).join("|") || "(?!)", "g");
  return (message) =>
    message.replace(/(\w:\/\/)[^\s/@]+@/g, "$1").replace(secrets, (value) => replacements.get(value) ?? "***");
}
