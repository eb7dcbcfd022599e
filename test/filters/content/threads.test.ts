import { expect, test } from "vitest";
import Content from "../../../filters/content/content.ts";
import Posts from "../../../filters/content/posts.ts";
import { runClass } from "../../support/filter-class.ts";
import { discourse, discuz, EN_POSTS, EN_SUBJECT, homemade, phpbb, ZH_POSTS, ZH_SUBJECT } from "./forums.ts";

const timezone = "Asia/Shanghai";
const expected = (posts) =>
  posts.map(({ author, time, text, quote }, i) => ({
    number: i + 1,
    author,
    time: `${time.replace(" ", "T")}:00+08:00`,
    text,
    quotes: quote ? [quote] : [],
  }));

/** Runs a class on a page and on each page that it asks for. */
async function follow(instance, pages, url = Object.keys(pages)[0]) {
  const [rows, asked] = [[], []];
  for (let request = { url }; request;) {
    const page = pages[request.url];
    const output = await runClass(instance, page ?? "", {
      url: request.url,
      data: request.data,
      status: page ? 200 : 404,
      timezone,
    });
    rows.push(...output.rows);
    asked.push(request.url);
    request = output.effects[0] && JSON.parse(JSON.stringify(output.effects[0]));
  }
  return { rows, asked };
}

test.each([
  ["Discuz", "thread-4242-1-1.html", discuz, ZH_POSTS, ZH_SUBJECT],
  ["a site of its own making", "bbs/4242.html", homemade, ZH_POSTS, ZH_SUBJECT],
  ["phpBB", "viewtopic.php?t=42", phpbb, EN_POSTS, EN_SUBJECT],
  ["Discourse", "t/flat/42", discourse, EN_POSTS, EN_SUBJECT],
])("reads a thread of %s", async (_, path, template, posts, title) => {
  const { rows } = await follow(new Content(), { [`https://site.example/${path}`]: template(posts) });
  expect(rows).toMatchObject([
    { kind: "forum", title, author: posts[0].author, date: expected(posts)[0].time, posts: expected(posts) },
  ]);
  for (const { text } of posts) expect(rows[0].body).toContain(text);
  expect(rows[0].body).not.toMatch(/承接|积分|版权|编辑|patience|Joined|Likes/);
});

const DISCUZ = (page) => `https://site.example/thread-4242-${page}-1.html`;
const discuzPage = (page, posts, first) => [
  DISCUZ(page),
  discuz(posts, { first, pager: `<a href="thread-4242-${page + 1}-1.html" class="nxt">下一页</a>` }),
];

test("content joins a thread's pages, and ends where the forum answers with the last page again", async () => {
  const pages = Object.fromEntries([
    discuzPage(1, ZH_POSTS.slice(0, 3), 1),
    discuzPage(2, ZH_POSTS.slice(3), 4),
    discuzPage(3, ZH_POSTS.slice(3), 4),
  ]);
  const { rows, asked } = await follow(new Content(), pages);
  expect(asked).toHaveLength(3);
  expect(rows).toMatchObject([{ _url: DISCUZ(1), posts: expected(ZH_POSTS) }]);
});

test("posts counts on over pages that show no numbers, and gives a repeated opening post once", async () => {
  const url = "https://site.example/viewtopic.php?t=42";
  const { rows } = await follow(new Posts(), {
    [url]: phpbb(EN_POSTS.slice(0, 3), { pager: '<a href="./viewtopic.php?t=42&start=3" rel="next">Next</a>' }),
    [`${url}&start=3`]: phpbb([EN_POSTS[0], ...EN_POSTS.slice(3)]),
  });
  expect(rows).toEqual(expected(EN_POSTS).map((post) => ({ thread: url, title: EN_SUBJECT, ...post })));
});

test("a last page with one short post is read", async () => {
  const last = { ...ZH_POSTS[2], author: "路过", time: "2026-02-05 07:00" };
  const pages = Object.fromEntries([discuzPage(1, ZH_POSTS, 1), discuzPage(2, [last], 6)]);
  expect((await follow(new Posts(), pages)).rows).toMatchObject(expected([...ZH_POSTS, last]));
  expect((await follow(new Content(), pages)).rows).toMatchObject([{ posts: expected([...ZH_POSTS, last]) }]);
});

test("the next thread is not taken for the next page", async () => {
  const other = discuz(ZH_POSTS.toReversed()).replaceAll(ZH_SUBJECT, "出售闲置的支架和电缆");
  const { rows } = await follow(new Posts(), {
    ...Object.fromEntries([discuzPage(1, ZH_POSTS, 1)]),
    [DISCUZ(2)]: other,
  });
  expect(rows).toHaveLength(ZH_POSTS.length);
});

test("a time counted from the clock is marked, so that it does not change the record at each run", async () => {
  const { rows } = await runClass(new Posts(), discuz([ZH_POSTS[0], { ...ZH_POSTS[1], time: "3 小时前" }]), {
    timezone,
  });
  expect(rows.map(({ time, _relative }) => [time, _relative])).toEqual([
    ["2026-02-03T09:30:00+08:00", undefined],
    ["2026-03-01T05:00:00+08:00", ["time"]],
  ]);
});
