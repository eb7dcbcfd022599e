import type { WordList } from "../../search/store/setting.ts";
import { foldHeader, positionOf, readListRows, type SavedList } from "../document/list-rows.ts";

const HEADERS = (
  "word,words,term,terms,keyword,keywords,blocked word,blocked words,synonym,synonyms," +
  "词,词语,词条,词汇,关键词,敏感词,屏蔽词,同义词,詞,詞語,關鍵詞,敏感詞,同義詞"
).split(",");
const SYNONYM_HEADER = /^(?:word|term|keyword|synonym|[主原]?[词詞][语語条]?|[同近][义義][词詞])s? ?\d*$/;

/** The entries of a file for one of the index's lists. In a table with a header, other columns are notes. */
export function readWordList(list: WordList, file: SavedList): string[] {
  const { rows, header } = readListRows(file, HEADERS);
  const entries = list === "synonyms" ? groupsIn(rows, header) : wordsIn(rows, header);
  return (
    entries
      // A jieba dictionary has a frequency and a tag after each word.
      .map((entry) => (list === "dictionary" ? entry.replace(/(?<=\p{Script=Han}) \d+(?: [a-z]+)?$/u, "") : entry))
      .filter((entry) => /[\p{L}\p{N}]/u.test(entry))
  );
}

const tidy = (cell = ""): string => cell.replaceAll('"', "").trim();
const isComment = ([first]: string[]): boolean => tidy(first).startsWith("#");

function wordsIn(rows: string[][], header: number): string[] {
  const position = positionOf(rows[header] ?? [], HEADERS);
  return rows
    .slice(header + 1)
    .filter((cells) => !isComment(cells))
    .flatMap((cells) => (position < 0 ? cells : [cells[position] ?? ""]))
    .flatMap((cell) => cell.split(/[,，;；、\t]/))
    .map(tidy);
}

/** `word, 单词` is a group, so only a row with two telling names is a header. */
function groupsIn(rows: string[][], header: number): string[] {
  const names = rows[header] ?? [];
  const columns = names.flatMap((name, position) => (SYNONYM_HEADER.test(foldHeader(name)) ? [position] : []));
  const isHeader = columns.length > 1 && names.some((name) => /synonym|[义義]/i.test(name));
  return rows
    .slice(isHeader || names.length === 1 ? header + 1 : 0)
    .filter((cells) => !isComment(cells))
    .map((cells) =>
      (isHeader ? columns.map((position) => cells[position]) : cells).map(tidy).filter(Boolean).join(", "),
    );
}
