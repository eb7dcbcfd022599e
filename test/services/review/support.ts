import path from "node:path";
import { onTestFinished } from "vitest";
import { withResources } from "../../../services/review/operations.ts";
import { StateFolder } from "../../../adapters/state/state-folder.ts";
import { approve } from "../../../services/review/decisions.ts";
import { editItem } from "../../../services/review/editing.ts";
import { publishApproved } from "../../../services/review/publishing.ts";
import { listItems, showItem } from "../../../services/review/queue.ts";
import { openReview } from "../../../services/review/tables.ts";
import { answer, serve } from "../../support/site.ts";
import { workspace } from "../../support/workspace.ts";

export const image = (name) => answer(200, { "content-type": "image/gif" }, `GIF89a ${name}`);
export const story = (title, body) => `<h1>${title}</h1><div id="body">${body}</div>`;

/** Sixty words that share no phrase with those of another seed. */
export const prose = (seed) => Array.from({ length: 60 }, (_, index) => `${seed}word${index}`).join(" ");

export const newsRule = (
  url,
  { id = "news", database = 'table="news" hashcode="list.url"', sql = "", more = "" } = {},
) => `
  <task id="${id}"><http retries="0"/>
    <filter id="list" in="${url}/"><rows css="a"/><key id="url" css="@href"/></filter>
    <filter id="story" in="list.url">
      <key id="title" css="h1"/><key id="body" css="#body" type="html" assets="true"/>
    </filter>${more}
    <database review="true" ${database}>${sql}</database>
  </task>`;

export const INDEX = '<filter id="i" class="index" in="story.body"><key id="title" value="${story.title}"/></filter>';

/** A site whose front page links to each story, by its path. The routes may be changed later. */
export async function newsSite(stories, others = {}) {
  const list = Object.keys(stories).map((address) => `<a href="${address}">more</a>`);
  const routes = { "/": list.join(""), ...stories, ...others };
  return { routes, ...(await serve(routes)) };
}

/** A workspace with review's operations on its state. */
export async function reviewing(location?) {
  const space = workspace();
  const folder = new StateFolder(location ?? path.join(space.dir, ".sluice"));
  const review = await openReview({ db: await folder.openServices(), store: folder.openStore() });
  onTestFinished(() => Promise.all([review.db.destroy(), review.store.close()]));
  const list = async (filter = {}) => (await listItems(review, { limit: 100, ...filter })).items;
  const withTask = (use, task = "news") =>
    withResources({ state: folder.address, task }, new AbortController().signal, (_, resources) => use(resources));
  return {
    ...space,
    review,
    list,
    withTask,
    run: (rule, options = {}) => space.run(rule, { state: folder.address[0], ...options }),
    /** By title. */
    ids: async (filter = {}) => Object.fromEntries((await list(filter)).map(({ title, id }) => [title, id])),
    show: (id) => showItem(review, id),
    edit: (id, edit) => editItem(review, id, edit, "ann"),
    approve: (...ids) =>
      approve(
        review,
        ids.map((id) => ({ id })),
        "ann",
      ),
    publish: (task = "news") => withTask((resources) => publishApproved(review, resources), task),
    rows: (query = "select * from news order by title") => space.sqlite(".sluice/data.db", query),
  };
}
