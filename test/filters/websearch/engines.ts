// Stand-ins for the search engines, as their documentation describes them.
import { answer } from "../../support/site.ts";

export const json = (status, body) => answer(status, { "content-type": "application/json" }, JSON.stringify(body));
const queryOf = ({ url }) => Object.fromEntries(new URL(url, "http://stand-in").searchParams);

/** `find` gives all the addresses for a keyword. */
export const searxng = (find) => (request, response) => {
  const { q, format, pageno } = queryOf(request);
  if (format !== "json") return "<html>results</html>";
  const urls = find(q).slice((pageno - 1) * 10, pageno * 10);
  const results = urls.map((url) => ({ url, title: `On ${q}`, content: "a < b", engines: ["any"] }));
  json(200, { query: q, results, unresponsive_engines: [] })(request, response);
};

export const braveError = (status, code) =>
  json(status, { type: "ErrorResponse", error: { status, code, detail: code } });

export const brave = (key, find) => (request, response) => {
  const { q, count, offset } = queryOf(request);
  if (request.headers["x-subscription-token"] !== key)
    return braveError(422, "SUBSCRIPTION_TOKEN_INVALID")(request, response);
  if (count > 20 || offset > 9 || request.headers.accept !== "application/json")
    return braveError(422, "VALIDATION")(request, response);
  const [all, end] = [find(q), (Number(offset) + 1) * count];
  const results = all
    .slice(end - count, end)
    .map((url) => ({ url, title: "Q&amp;A", description: "<strong>a</strong> b" }));
  const query = { original: q, more_results_available: all.length > end };
  json(200, { type: "search", query, web: results.length > 0 ? { results } : undefined })(request, response);
};

export const article = (title, more = "") =>
  `<html><head><title>${title}</title></head><body><article><h1>${title}</h1>${[1, 2, 3, 4]
    .map(
      (n) =>
        `<p>Part ${n} of the report on ${title} goes into some detail, since readers have asked for it. It says what was tried, what it cost, and what the town means to do in the coming year.</p>`,
    )
    .join("")}</article>${more}</body></html>`;
