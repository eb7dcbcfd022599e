import { serve } from "../../support/site.ts";
import { workspace } from "../../support/workspace.ts";

export const KEYS = `<key id="name" css="b"/><key id="price" css="i" type="number"/>`;

/** A site that lists prices, a database without tables, and a rule from one to the other. */
export async function shop(kind, server, page = "") {
  const space = workspace();
  const name = `d${shop.count++}`;
  await server?.query(kind === "postgres" ? `create schema ${name}` : `create database ${name} character set utf8mb4`);
  const urls = {
    postgres: `${server?.url}?currentSchema=${name}`,
    mariadb: server?.url.replace(/sluice$/, name),
    sqlite: "sqlite:shop.db",
  };
  const self = {
    ...space,
    page,
    url: urls[kind],
    /** `@` stands before the name of a table. */
    query: async (text) =>
      server ? server.query(text.replaceAll("@", `${name}.`)) : space.sqlite("shop.db", text.replaceAll("@", "")),
    column: async (text) => (await self.query(text)).map((row) => Object.values(row)[0]),
    rule: (settings, body = "", keys = KEYS) => `<task id="shop">
      <filter id="f" in="${site.url}/"><rows css="li"/>${keys}</filter>
      <database url="${self.url}" ${settings}>${body}</database></task>`,
  };
  const site = await serve({ "/": () => self.page });
  return self;
}
shop.count = 0;
