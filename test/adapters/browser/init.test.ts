import { expect, test } from "vitest";
import { init } from "../../authoring/init/support.ts";
import { describeWith, findProgram } from "../../support/needs.ts";
import { answer } from "../../support/site.ts";
import { workspace } from "../../support/workspace.ts";
import { typed } from "../http/fetcher.ts";

const NOTICES = Array.from({ length: 18 }, (_, n) => ({
  id: 700 + n,
  title: `Harbour notice about berth ${n + 1} and its tides`,
  date: `2026-03-${n + 10}`,
}));
const batch = (number, more = {}) =>
  typed("application/json", JSON.stringify({ data: NOTICES.slice(number * 6, number * 6 + 6), ...more }));
const numberIn = (text) => Number(/\d+/.exec(text)?.[0] ?? 0);
const row = ({ id, title, date }) => `<li><a href="/notice/${id}">${title}</a> <time>${date}</time></li>`;
const app = (
  request,
  control,
  keeps = true,
) => `<title>Notices</title><style>li{height:200px}</style><ul id="list"></ul>${control}
  <script>let n = 0, next = ""; async function more() { const answer = await (await ${request}).json(); n++; next = answer.next;
    list.innerHTML = (${keeps} ? list.innerHTML : "") + answer.data.map(${row}).join(""); } more()</script>`;
const MORE = `<button onclick="more()">Load more</button>`;
const NEXT = `<a href="javascript:more()">下一页</a>`;
const SIGNED = `fetch("/api?page=" + n + "&sign=" + Math.random())`;
const byPage = (request, response) => batch(numberIn(request.url))(request, response);

const found = process.env.SLUICE_CHROMIUM ?? findProgram("chromium");
describeWith(
  "sluice init on a list that a script builds",
  { found, install: "Chromium (apt install chromium)" },
  () => {
    test.each([
      [
        "a numbered request",
        app(`fetch("/api?page=" + n + "&_=" + Date.now())`, MORE),
        byPage,
        /in="[^"]+\/api\?page=\{page\}"/,
      ],
      [
        "a posted cursor that wants the page's headers",
        app(`fetch("/api", { method: "POST", body: JSON.stringify({ after: next }) })`, NEXT, false),
        (request, response) => {
          const number = numberIn(request.body);
          (request.headers.referer ? batch(number, { next: number < 2 ? `cur-${number + 1}` : null }) : answer(403))(
            request,
            response,
          );
        },
        /<request method="POST" body=".*\{page\}/,
      ],
      [
        "a signed request behind a button",
        app(SIGNED, MORE),
        byPage,
        /<click css="button:contains\('Load more'\)" times="-1"/,
      ],
      [
        "a signed request on scrolling",
        app(SIGNED, `<script>onscroll = () => innerHeight + scrollY > document.body.offsetHeight && more()</script>`),
        byPage,
        /<scroll times="-1"/,
      ],
      [
        "a list in the source with a script for a pager",
        `<ul id="list">${NOTICES.slice(0, 6).map(row).join("")}</ul>${NEXT}<script>let n = 0;
        async function more() { list.innerHTML = (await (await fetch("/api?" + ++n)).json()).data.map(${row}).join("") }</script>`,
        byPage,
        /<page click="a:contains\('下一页'\)"/,
      ],
    ])("%s", async (_, page, api, expected) => {
      const { rule, site } = await init({ "/": page, "/api": api });
      expect(rule).toMatch(expected);
      const { records } = await workspace().run(rule);
      expect(records.map(({ title, url }) => [title, url]).sort()).toEqual(
        NOTICES.map(({ id, title }) => [title, `${site.url}/notice/${id}`]).sort(),
      );
    });
  },
);
