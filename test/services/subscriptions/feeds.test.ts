import fc from "fast-check";
import { XMLParser, XMLValidator } from "fast-xml-parser";
import { expect, test } from "vitest";
import { entryOfDocument, entryOfRecord } from "../../../services/subscriptions/feeds/entry.ts";
import { renderFeed } from "../../../services/subscriptions/feeds/render.ts";

/** `keys` maps "id:type" to a value. */
function entryOf(keys) {
  const columns = Object.keys(keys).map((key) => {
    const [id, type = "text"] = key.split(":");
    return { id, name: id, type, filter: "f", array: Array.isArray(keys[key]) };
  });
  const values = Object.fromEntries(Object.values(keys).map((value, index) => [columns[index].id, value]));
  return entryOfRecord({ id: "1", columns, values, url: "https://ann:secret@site.test/list", publishedAt: 0 });
}
const render = (format, entries, title = "t") =>
  renderFeed({ id: "s", title, home: "http://h.test/", self: "http://h.test/f?a&b", since: 0, entries }, format);

test.each([
  [
    { author: "Ann", title: "T", "url:url": "https://site.test/1" },
    { title: "T", link: "https://site.test/1" },
  ],
  [
    { what: "First", "image:url": "https://site.test/1.png" },
    { title: "First", link: "https://site.test/list" },
  ],
  [
    { "price:number": 0 },
    { title: "https://site.test/list", html: "<table><tr><th>price</th><td>0</td></tr></table>" },
  ],
  [{ title: "T", body: "a <b>\nc" }, { html: "<p>a &lt;b&gt;</p><p>c</p>" }],
  [{ title: "T", "day:date": "2026-03-01" }, { published: new Date("2026-03-01") }],
  [{ title: "T", "url:url": "javascript:x()" }, { link: "https://site.test/list" }],
  [
    {
      title: "T",
      "story:html": '<p onclick="x()" style="a:b">a<script>x()</script><a href="javascript:x()">b</a><iframe src="/">',
    },
    { html: "<p>a<a>b</a></p>" },
  ],
  [
    {
      title: "T",
      "story:html": '<img src="/srv/files/a.png" alt="a">',
      "pdf:file": ["/srv/files/b.pdf"],
      at: "file:///srv/c.html",
    },
    { html: '<img alt="a" /><table><tr><th>pdf</th><td>b.pdf</td></tr><tr><th>at</th><td>c.html</td></tr></table>' },
  ],
])("makes an entry of %j", (keys, entry) => expect(entryOf(keys)).toMatchObject(entry));

test("any text gives well-formed feeds", () => {
  const piece = fc.constantFrom(
    "]]>",
    "]]",
    "\0",
    "\x0b",
    "\uffff",
    "\ud800",
    "&",
    "&#1;",
    "<",
    "<b>",
    '"',
    "字😀",
    " ",
    "$&",
  );
  fc.assert(
    fc.property(fc.string({ unit: piece }), (text) => {
      const entries = [
        entryOf({ title: text, "body:html": text, other: [text], "url:url": `https://site.test/?${text}` }),
        entryOfDocument(text, { title: text, body: text, url: text, date: text }, undefined, 0),
      ];
      for (const xml of [render("atom", entries, text), render("rss", entries, text)]) {
        expect(XMLValidator.validate(xml)).toBe(true);
        const outsideCdata = xml.replace(/<!\[CDATA\[.*?\]\]>/gs, "");
        expect(outsideCdata).not.toMatch(/\]\]>|&(?!amp;|lt;|gt;|quot;)/);
        expect(xml).not.toMatch(/[^\P{Cc}\n]|[\uffff\p{Cs}]/u);
      }
      expect(JSON.parse(render("json", entries, text)).items).toHaveLength(2);
    }),
    { seed: 8, numRuns: 150 },
  );
});

test("a title is text in each format", () => {
  const entries = [entryOf({ title: "R&D <b>" })];
  const read = (format) => new XMLParser().parse(render(format, entries));
  expect(read("atom").feed.entry.title).toBe("R&amp;D &lt;b&gt;");
  expect(read("rss").rss.channel.item.title).toBe("R&D &lt;b>");
  expect(JSON.parse(render("json", entries)).items[0].title).toBe("R&D <b>");
});
