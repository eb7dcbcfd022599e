import { answer, serve } from "../../support/site.ts";
import { jsonLines, workspace } from "../../support/workspace.ts";
import { Shop } from "./history-model.ts";

/** The model's shop on loopback, with a folder to run rules in. */
export async function openShop(items = 12) {
  const [shop, space] = [new Shop(), workspace()];
  shop.add(items);
  const site = await serve({
    "*": (request, response) => {
      const [status, body] = shop.answer(request.url);
      return answer(status, { "content-type": "text/html; charset=utf-8" }, body)(request, response);
    },
  });
  const rule = ({
    page = "",
    item = "",
    block = 'hashcode="list.id"',
    inside = "",
    more = "",
    db = "s.db",
  } = {}) => `<task id="t"><http retries="0"/>
    <filter id="list" in="${site.url}/list/1"><page css="a.next@href" ${page}/><rows css="li"/><key id="id" css="a" type="number"/><key id="url" css="a@href"/></filter>
    <filter id="item" in="list.url" ${item}><key id="name" css="h1"/><key id="price" css=".price" type="number"/></filter>${more}
    <database url="sqlite:${db}" table="items" ${block}>${inside}</database></task>`;
  return {
    ...space,
    shop,
    site,
    rule,
    ids: (where = "true", db = "s.db") =>
      space.sqlite(db, `select id from items where ${where} order by id`).map(({ id }) => id),
    changes: async (...flags) => jsonLines((await space.sluice(["changes", "t", ...flags])).stdout),
  };
}

/** A page whose list can be edited, and a rule over it with these keys. */
export async function openList(page) {
  const it = { ...workspace(), page };
  const site = await serve({ "*": () => it.page });
  const rule = (keys, { block = "", inside = "", task = "" } = {}) =>
    `<task id="t" ${task}><filter id="f" in="${site.url}/"><rows css="li"/>${keys}</filter><database url="sqlite:s.db" table="t" ${block}>${inside}</database></task>`;
  return Object.assign(it, { rule, rows: (columns) => it.sqlite("s.db", `select ${columns} from t order by rowid`) });
}
