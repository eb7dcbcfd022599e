import { Extractor } from "../../../filters/page/extractor.ts";
import { planOf } from "../../rdf/compile.ts";

export const SITE = "https://site.example";
/** Tuesday 10 March 2026, 12:00 in Shanghai. */
export const CLOCK = { now: Date.UTC(2026, 2, 10, 4), timezone: "Asia/Shanghai" };

/** Runs the filter "f", made of `body`, on a page. `below` are further filters, whose rows come nested under their ids. */
export async function extract(body, page, { contentType = "", filter = "", below = "", params = "" } = {}) {
  const plan = await planOf(`<task id="t" timezone="${CLOCK.timezone}">${params}
    <filter id="f" in="${SITE}/" ${filter}>${body}</filter>${below}</task>`);
  const source = { kind: "page", status: 200, url: `${SITE}/dir/page.html`, contentType, bytes: Buffer.from(page) };
  const job = { filters: ["f"], source, now: CLOCK.now, ancestors: {}, state: {} };
  const { results, warnings } = await new Extractor(plan, {}).extract(job);
  return { ...results[0], rows: rowsOf(results[0]), relative: results[0].rows.map((row) => row.relative), warnings };
}

function rowsOf(result) {
  return result.rows.map(({ values, children = [] }) => {
    const row = Object.fromEntries(Object.entries(values).filter(([key]) => !/^(_url|#)/.test(key)));
    for (const child of children) row[child.filter] = [...(row[child.filter] ?? []), ...rowsOf(child)];
    return row;
  });
}

/** The value of a key with these attributes, and these children, on a page. */
export async function valueOf(attributes, page, children = "") {
  const { rows } = await extract(
    `<key id="_found" regex="^." type="raw"/><key id="k" ${attributes}>${children}</key>`,
    page,
  );
  return rows[0].k;
}
