import { expect, test } from "vitest";
import { followerOf } from "../../../services/review/dependent-fields.ts";
import { fitsPattern } from "../../../services/review/numerals.ts";

const SECRET = "The witness lives at 12 Mill Lane & keeps bees.";
const RECORD = {
  title: "Ferry returns to Mill Crossing",
  body: `Ferry returns to Mill Crossing\nThe ferry sails again, says the harbour office.\n${SECRET}\n渡轮下周一恢复运行。`,
  html:
    '<h1>Ferry returns to Mill Crossing</h1><p>The ferry sails again, says <a href="/office">the harbour office</a>.</p>' +
    '<div><p>The <b>witness</b> lives at <a href="/map">12 Mill Lane</a> &amp; keeps bees.</p></div>' +
    '<img src="http://x/bees.jpg"><p>渡轮下周一恢复运行。</p>',
  markdown:
    "# Ferry returns to Mill Crossing\n\nThe ferry sails again, says [the harbour office](/office).\n\n" +
    "The **witness** lives at [12 Mill Lane](/map) & keeps bees.\n\n![](http://x/bees.jpg)\n\n渡轮下周一恢复运行。",
  summary: "The ferry sails again, says the harbour office. The witness lives at 12 Mill…",
  keywords: "ferry, bees, transport",
  source: "the harbour office",
  images: ["http://x/bees.jpg", "http://x/logo.png"],
};
const TYPES = { html: "html", markdown: "markdown", images: "url" };
const columns = Object.keys(RECORD).map((id) => ({ id, name: id, type: TYPES[id] ?? "text", array: id === "images" }));

/** The other fields that change with one. */
function following(name, from, to) {
  const value = RECORD[name].replace(from, to);
  const follow = followerOf(
    { layout: { columns } },
    columns.find(({ id }) => id === name),
    RECORD,
    value,
  );
  const others = columns.filter(({ id }) => id !== name).map((other) => [other.id, follow(other, RECORD[other.id])]);
  return Object.fromEntries(others.filter(([id, now]) => JSON.stringify(now) !== JSON.stringify(RECORD[id])));
}

const cutSecret = {
  body: RECORD.body.replace(`${SECRET}\n`, ""),
  html: RECORD.html.replace(/<div>.*<\/div>/, ""),
  markdown: RECORD.markdown.replace(/The \*\*witness.*\n\n/, ""),
  summary: "The ferry sails again, says the harbour office.",
  keywords: "ferry, transport",
};

test.each(["body", "html", "markdown"])("a passage that is cut from %s is gone from every field", (name) => {
  const { [name]: edited, ...others } = cutSecret;
  expect(following(name, RECORD[name], edited)).toEqual(others);
});

test.each([
  [
    "a reworded sentence keeps its links",
    "body",
    "sails again",
    "is <back>",
    { html: ["sails again", "is &lt;back&gt;"], markdown: ["sails again", "is \\<back>"] },
  ],
  ["Chinese is reworded by character", "html", "周一", "周五", { body: ["周一", "周五"], markdown: ["周一", "周五"] }],
  [
    "a new line",
    "body",
    "\n渡轮",
    "\nTickets are free.\n渡轮",
    {
      html: ["</p></div>", "</p><p>Tickets are free.</p></div>"],
      markdown: ["bees.\n", "bees.\n\nTickets are free.\n"],
    },
  ],
  [
    "the title stays when its line goes",
    "body",
    /^.*\n/,
    "",
    { html: [/<h1>.*<\/h1>/, ""], markdown: [/^.*\n\n/, ""] },
  ],
  ["a shortened summary leaves the story", "summary", /^.*office\. /, "", {}],
  ["an emptied source leaves the story", "source", /.*/, "", {}],
])("%s", (_, name, from, to, expected) => {
  const changed = Object.entries(expected).map(([id, [before, after]]) => [id, RECORD[id].replace(before, after)]);
  expect(following(name, from, to)).toEqual(Object.fromEntries(changed));
});

test("an image that is cut leaves the other markup and the list of images", () => {
  const { markdown, ...others } = following("html", /<img.*?>/, "");
  expect(markdown).not.toContain("bees.jpg");
  expect(others).toEqual({ images: ["http://x/logo.png"] });
});

test.each([
  ...["12", "-1,234.50", "¥ 99", "１２", "1.2万", ".5", "1e-7", " "].map((text) => [text, true]),
  ...["12o", "abc", "about 12", "1.2.3", "12,5", "1 2", "-", "万"].map((text) => [text, false]),
])("%j in a number field is taken: %s", (text, isTaken) => {
  expect(fitsPattern({ type: "number" }, text)).toBe(isTaken);
});
