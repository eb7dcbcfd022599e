import { escapeRegex } from "../regex.ts";
import { namesAPassword, placeholderOf, type Secret } from "./secret.ts";

// Hiding a value such as "1" would garble every text and protect nothing.
export const SHORTEST_SECRET = 3;
const ENTITIES: Record<string, string> = { "&": "amp", "<": "lt", ">": "gt", '"': "quot", "'": "apos" };

const inEitherCase = (hex: string): string => hex.replace(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`);

/** A pattern for a value as it is, as UTF-8 bytes, or in an address, a form, JSON or HTML, whatever of it is escaped. */
export function spellingsOf(value: string): string {
  return value.replace(/[^a-z\d]/giu, (character) => {
    const [bytes, point] = [Buffer.from(character), character.codePointAt(0) ?? 0];
    const escaped = [
      bytes.toString("hex").replace(/../g, (byte) => `%(?:25)?${inEitherCase(byte)}`),
      character.replace(/[^]/g, (unit) => `\\\\u${inEitherCase(unit.charCodeAt(0).toString(16).padStart(4, "0"))}`),
      `&(?:#0*${point}|#[xX]0*${inEitherCase(point.toString(16))}|${ENTITIES[character] ?? "(?!)"});`,
    ];
    const json = JSON.stringify(character).slice(1, -1).replace("/", "\\/");
    const plain = new Set([json, character, bytes.toString("latin1"), character.replace(" ", "+")]);
    return `(?:${[...escaped, ...[...plain].map(escapeRegex)].join("|")})`;
  });
}

/** Credentials that can be told by their form, whoever they belong to. */
function withoutCredentials(message: string): string {
  return message
    .replace(/(\w:\/\/)[^\s/]*@/g, "$1")
    .replace(/(Bearer )[\w.~+/=-]{16,}/g, "$1***")
    .replace(/\b([\w-]{1,40})=(?!\$\{|\$%7B|…)[^\s&"'?]+/g, (pair, name: string) =>
      namesAPassword(name) || /^(key|token|signature)$/i.test(name) ? `${name}=***` : pair,
    );
}

/** Makes the function that takes secrets out of a text for people: a message, a diagnostic or a line of a log. */
export function redactor(secrets: readonly Pick<Secret, "name" | "value">[]): (message: string) => string {
  const known = secrets
    .filter(({ value }) => value.length >= SHORTEST_SECRET)
    .sort((a, b) => b.value.length - a.value.length);
  // A placeholder is matched too, so that a value such as "env" does not spoil one.
  const sources = [...known.map(({ value }) => `(${spellingsOf(value)})`), String.raw`\$\{env\.\w+\}`];
  // Without case, since an address has its host in lower case.
  const pattern = new RegExp(sources.join("|"), "gi");
  const shownFor = (match: string, ...groups: unknown[]): string => {
    const secret = known.find((_, index) => groups[index] !== undefined);
    return !secret ? match : secret.name.startsWith("env.") ? placeholderOf(secret) : "***";
  };
  return (message) => withoutCredentials(message.replace(pattern, shownFor));
}
