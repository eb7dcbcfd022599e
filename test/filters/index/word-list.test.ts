import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { readWordList } from "../../../filters/index/word-list.ts";

const read = (list, name, content) => readWordList(list, { name, bytes: Buffer.from(content) });

test.each([
  ["a.txt", "# ours\r\n赌博\r\n\r\n诈骗\r\n"],
  ["a.txt", "赌博，诈骗"],
  ["a.txt", "赌博 30 n\n诈骗 5"],
  ["a.csv", 'sep=;\n"赌博";\n;\n"诈骗";'],
  ["a.csv", "Our list,\nNote,Word\ngambling,赌博\nfraud,诈骗"],
  ["a.csv", iconv.encode("敏感词\r\n赌博\r\n诈骗", "gbk")],
])("reads words from %s: %j", (name, content) => {
  expect(read("dictionary", name, content)).toEqual(["赌博", "诈骗"]);
});

test.each([
  ["a.txt", "word, 单词\n电脑, computer, PC"],
  ["a.csv", "word;单词;\n电脑;computer;PC"],
  ["a.csv", "Our list\nNo.,Word,Synonym 1,Synonym 2\n1,word,单词,\n2,电脑,computer,PC"],
  ["a.csv", "Our list\n词语\t同义词\nword\t单词\n电脑\tcomputer, PC"],
])("reads synonyms from %s: %j", (name, content) => {
  expect(read("synonyms", name, content)).toEqual(["word, 单词", "电脑, computer, PC"]);
});

test("a file that is no text is refused", () => {
  expect(() => read("blocked", "a.xls", Buffer.from("d0cf11e0a1b11ae1", "hex"))).toThrow(/a\.xls: .*save it as/);
});
