import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { decodeRule, encodeRule, isMeantAsRule } from "../../../services/tasks/rule-text.ts";

test.each([
  ['<task id="a"/>', true],
  ['<?xml version="1.0"?>\n<!-- <urlset> -->\n<!DOCTYPE x>\n<TASKS><task id="a"/></TASKS>', true],
  ["<tasks/>", false],
  ['<tsak id="a"><filter id="f"/></tsak>', true],
  ["<!-- <task> --><urlset><task/></urlset>", false],
  ['<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task"/>', false],
  ["", false],
])("whether %j is meant as a rule: %s", (text, expected) => {
  for (const bytes of [Buffer.from(text), iconv.encode(text, "utf-16")])
    expect(isMeantAsRule("a.xml", bytes)).toBe(expected);
});

test.each([
  ["a new file", undefined, '<?xml encoding="UTF-8"?>\n<a>中</a>'],
  ["UTF-8 with a BOM", Buffer.from("\ufeff<a/>\n"), '\ufeff<?xml encoding="UTF-8"?>\n<a>中</a>'],
  ["UTF-16 from Windows", iconv.encode("<a/>\r\n", "utf-16"), '<?xml encoding="UTF-8"?>\r\n<a>中</a>'],
])("text that is saved over %s reads back the same", (_, replaced, expected) => {
  const bytes = encodeRule('\ufeff<?xml encoding="GB2312"?>\r\n<a>中</a>', replaced);
  expect(bytes.toString()).toBe(expected);
  expect(decodeRule(bytes)).toBe('<?xml encoding="UTF-8"?>\n<a>中</a>');
});
