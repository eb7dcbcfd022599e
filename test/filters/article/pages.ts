import Article from "../../../filters/article/article.ts";
import { runClass } from "../../support/filter-class.ts";

export const ZH = [
  "清河市图书馆新馆今天正式开放，馆内设有少儿阅览区、地方文献室和二十四小时自助书房，可同时接待读者两千人。",
  "据馆方介绍，新馆藏书一百二十万册，读者凭身份证即可借阅，所借图书可以在全市任何一处分馆归还。",
  "开馆首周，图书馆将举办古籍修复展示、亲子朗读和作家见面会等活动，市民可通过电话预约参加。",
];
export const EN = [
  "The ferry to Alder Island will run again from Monday, the harbour board said, after a winter of repairs to the pier.",
  "Engineers replaced forty timber piles, and found that the old ramp had rusted through in more places than expected.",
  "Islanders, who have relied on a small launch since October, welcomed the ferry but asked for a later evening crossing.",
];
export const DE = [
  "Die Fähre zur Erleninsel fährt ab Montag wieder, teilte die Hafenverwaltung nach monatelangen Arbeiten am Anleger mit.",
  "Vierzig Holzpfähle wurden ersetzt, und auch die alte Rampe war an mehr Stellen durchgerostet als zunächst angenommen.",
  "Die Bewohner, die seit Oktober auf ein kleines Boot angewiesen waren, wünschen sich nun eine spätere Fahrt am Abend.",
];
export const ZH_TITLE = "清河市图书馆新馆正式开放";
export const EN_TITLE = "Island ferry returns after repairs";

export const each = (texts, tag = "p", attributes = "") =>
  texts.map((text) => `<${tag} ${attributes}>${text}</${tag}>`).join("");
export const times = (count, make) => Array.from({ length: count }, (_, i) => make(i)).join("");
const MENU = `<div><ul>${times(8, (i) => `<li><a href="/section/${i}">Section ${i}</a></li>`)}</ul></div>`;

export const page = (title, content, head = "") =>
  `<!doctype html><html><head><meta charset="utf-8"><title>${title}</title>${head}</head><body>${MENU}${content}
  <div class="footer"><p>Published by the Example Company, 1 Quay Street. Letters are welcome, and may be shortened.</p></div></body></html>`;

export const chinese = ({ byline = "", texts = ZH, after = "", head = "", title = ZH_TITLE } = {}) =>
  page(`${title}_清河网`, `<div><h1>${title}</h1><div>${byline}</div><div>${each(texts)}</div>${after}</div>`, head);

export const english = ({ byline = "", texts = EN, inside = "", after = "", head = "" } = {}) =>
  page(
    `${EN_TITLE} | Harbour Post`,
    `<div><h1>${EN_TITLE}</h1><div>${byline}</div><div>${each(texts.slice(0, 2))}${inside}${each(texts.slice(2))}</div>${after}</div>`,
    head,
  );

export const read = (html, settings = {}) => runClass(new Article(), html, settings);
export const rowOf = async (html, settings = {}) => (await read(html, settings)).rows[0];
