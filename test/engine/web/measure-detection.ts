// Prints how often a page with no charset label is read correctly. The texts are the translations of a gettext
// catalogue that the system has: npx jiti test/engine/web/measure-detection.ts [CATALOGUE]
import { readFileSync } from "node:fs";
import iconv from "iconv-lite";
import { decodeText } from "../../../engine/web/charset.ts";

const LENGTHS = [10, 100, 1000];
const SAMPLES = 100;
const CHARSETS = {
  zh_CN: "gb18030",
  zh_TW: "big5",
  ja: "shift_jis",
  ko: "euc-kr",
  ru: "windows-1251",
  el: "windows-1253",
  ar: "windows-1256",
  he: "windows-1255",
  de: "windows-1252",
  pl: "windows-1250",
  tr: "windows-1254",
};
const isForeign = (text) => /[^\0-\x7f]/.test(text);

function translationsIn(file) {
  const bytes = readFileSync(file);
  const [count, table] = [bytes.readUInt32LE(8), bytes.readUInt32LE(16)];
  return Array.from({ length: count }, (_, index) => {
    const [length, start] = [0, 4].map((field) => bytes.readUInt32LE(table + index * 8 + field));
    return bytes.toString("utf8", start, start + length).replace(/[\0_<>]|%\w/g, " ");
  });
}

for (const [language, charset] of Object.entries(CHARSETS)) {
  const text = translationsIn(`/usr/share/locale/${language}/LC_MESSAGES/${process.argv[2] ?? "gtk30"}.mo`)
    .filter((line) => isForeign(line) && iconv.decode(iconv.encode(line, charset), charset) === line)
    .join(" ")
    .replace(/\s+/g, " ");
  const shares = LENGTHS.map((length) => {
    const starts = Array.from({ length: SAMPLES }, (_, index) =>
      Math.floor((index * (text.length - length)) / SAMPLES),
    );
    const pages = starts.map((start) => `<p>${text.slice(start, start + length)}</p>`).filter(isForeign);
    const correct = pages.filter((page) => decodeText(iconv.encode(page, charset), "text/html") === page);
    return `${Math.round((100 * correct.length) / pages.length)}%`;
  });
  console.log(`| ${[language, charset, ...shares].join(" | ")} |`);
}
