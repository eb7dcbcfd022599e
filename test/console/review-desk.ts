import path from "node:path";
import Database from "better-sqlite3";
import { expect } from "vitest";
import { openConsole, PATIENT } from "../support/console.ts";
import { serve } from "../support/server.ts";
import { newsSite, runTask } from "./news-site.ts";

export const reviewedRule = (site, database = "sqlite:news.db") => `<task id="news">
  <filter id="list" in="${site.url}/"><rows css=".news li"/><key id="title" css="a"/><key id="url" css="a@href"/></filter>
  <filter id="story" in="list.url">
    <key id="body" css=".content"/><key id="html" css=".content" type="html"/>
    <key id="author" value="Desk"/><key id="price" value="12" type="number"/><key id="top" value="no" type="boolean"/>
    <key id="label" value="[\${list.title}]"/>
  </filter>
  <filter id="searchable" class="index" in="story.html"><key id="title" value="\${list.title}"/></filter>
  <http concurrency="1"/>
  <database url="${database}" table="news" hashcode="list.url" review="true"/>
</task>`;

/** A server with six stories in review, and an editor who has the queue open. */
export async function reviewDesk() {
  const server = await serve({ files: { "rules/news.xml": reviewedRule(await newsSite()) } });
  await runTask(server, "news");
  const { items } = await server.api("GET", "/api/review");
  const enter = async (options) => {
    const person = await openConsole(server, { at: "#/review", ...options });
    const holds = (name, value) => expect.poll(() => person.field(name).inputValue(), PATIENT).toBe(value);
    const save = async () => {
      await person.button("Save").click();
      await person.page.locator(".unsaved").waitFor({ state: "detached" });
    };
    await holds("title", items[0].title);
    return { ...person, holds, save };
  };
  const ann = await enter({ role: "editor" });
  return {
    server,
    items,
    ann,
    secondPerson: () => enter({ role: "admin", browser: ann.browser }),
    count: async () => (await server.api("GET", "/api/review/counts")).items[0],
    async stored(index) {
      const { fields } = await server.api("GET", `/api/review/${items[index].id}`);
      return Object.fromEntries(fields.map(({ name, value }) => [name, value]));
    },
    rows() {
      const db = new Database(path.join(server.dir, "rules/news.db"));
      try {
        return db.prepare("select * from news").all();
      } finally {
        db.close();
      }
    },
  };
}
