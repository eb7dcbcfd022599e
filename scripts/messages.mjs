// Lists the messages that lack their Chinese, and fails if there are any.
// With --write, it first gives each new message a code and an empty place in the catalogue, and drops the unused.
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { findTexts } from "./find-messages.mjs";

const FILE = path.join(import.meta.dirname, "../messages/catalogue.json");
/** Entries that no one text in the source shows: libraries' messages, single words, and pieces put together. */
const BY_HAND = /^extra\./;
const WORDS_IN_A_CODE = 5;
const HELP = `Run "node scripts/messages.mjs --write", and fill in the empty places of messages/catalogue.json.
After a placeholder's number, m marks a message to translate too, k one that must be in the catalogue, n a number,
w a word and l a list of names; a plain {0} is kept as it is. Write null for a text that no person reads.`;

function newCode(english, { code }, catalogue) {
  const words = english.toLowerCase().match(/[a-z]{2,}/g) ?? ["text"];
  const stem = code ?? words.slice(0, WORDS_IN_A_CODE).join("-");
  let free = stem;
  for (let count = 2; catalogue.has(free); count++) free = `${stem}.${count}`;
  return free;
}

const texts = findTexts();
const catalogue = new Map(Object.entries(JSON.parse(readFileSync(FILE, "utf8"))));
const translations = new Map(catalogue.values());
const missing = [...texts].filter(
  ([text, { isMessage }]) => isMessage && (!translations.has(text) || translations.get(text) === ""),
);

if (process.argv.includes("--write")) {
  for (const [code, [english, chinese]] of catalogue) {
    const isUsed = chinese ? texts.has(english) : texts.get(english)?.isMessage;
    if (isUsed || BY_HAND.test(code)) continue;
    catalogue.delete(code);
    if (chinese) console.log(`dropped: ${english} = ${chinese}`);
  }
  for (const [text, found] of missing)
    if (!translations.has(text)) catalogue.set(newCode(text, found, catalogue), [text, ""]);
  const lines = [...catalogue.keys()].sort().map((code) => `  "${code}": ${JSON.stringify(catalogue.get(code))}`);
  writeFileSync(FILE, `{\n${lines.join(",\n")}\n}\n`);
}
for (const [text, { file, values }] of missing)
  console.log(
    `${file}: ${text}${values.map((value, index) => `\n    {${index}} ${value.replace(/\s+/g, " ")}`).join("")}`,
  );
if (missing.length > 0) {
  console.log(`\n${missing.length} without Chinese. ${HELP}`);
  process.exitCode = 1;
}
