// Makes, from one real page, a rule and the page as it was before and is today.
import serialize from "dom-serializer";
import { removeElement } from "domutils";
import { redesignJson, REDESIGNS } from "./redesigns.mjs";

const LEAST_ROWS = 8;
/** The share of the records that leaves the list, and that is new in it. */
const TURNOVER = 0.3;

const render = (root) => serialize(root, { encodeEntities: "utf8" });
const escape = (text) => text.replace(/[&<"\n]/g, (mark) => `&#${mark.charCodeAt(0)};`);
const attributes = (settings) =>
  Object.entries(settings)
    .flatMap(([name, value]) => (value === undefined ? [] : ` ${name}="${escape(value)}"`))
    .join("");

export function ruleOf({ url, rows, keys }) {
  const key = ({ id, settings, replace = [] }) =>
    `<key id="${id}"${attributes(settings)}>${replace.map((step) => `<replace${attributes(step)}/>`).join("")}</key>`;
  return [
    `<task id="t"><filter id="f" in="${escape(url)}">`,
    rows ? `<rows${attributes(rows)}/>` : "",
    ...keys.map(key),
    "</filter></task>",
  ].join("\n");
}

const split = (css = "") => /^(.*?)(?:@([\w:-]+))?$/s.exec(css).slice(1);

/** As a person would write them after a look at the source. */
function stepOf({ name, attribs }) {
  return attribs.class?.trim() ? `${name}[contains(@class, '${attribs.class.trim().split(/\s+/)[0]}')]` : name;
}

function spellings(product, language, element, attribute, row) {
  if (language === "xpath") {
    const line = [element, ...product.ancestorsOf(element, row)].reverse();
    const position = (each) =>
      `${each.name}[${
        product
          .childrenOf(each.parent)
          .filter(({ name }) => name === each.name)
          .indexOf(each) + 1
      }]`;
    const paths =
      element === row
        ? ["."]
        : [`.//${stepOf(element)}`, `.//${line.slice(-2).map(stepOf).join("/")}`, `./${line.map(position).join("/")}`];
    return paths.map((path) => ({ xpath: attribute ? `${path}/@${attribute}` : path }));
  }
  const opening = ({ name, attribs }) => (attribs.class ? `class="${attribs.class}"` : `<${name}`);
  const leads = [opening(element), `${opening(element.parent)}(*)<${element.name}`];
  if (attribute)
    return [...leads.map((lead) => `${lead}(*)${attribute}="`), `${attribute}="`].map((start) => ({ start, end: '"' }));
  return leads.map((lead) => ({ start: `${lead}(*)>`, end: `</${element.name}>` }));
}

/** Puts a CSS rule's keys into another language. A key that cannot be given the same values there is left out. */
async function translate(product, extract, rule, language, html) {
  const { root } = product.parseHtml(html);
  const rows = rule.rows ? product.selectCss(rule.rows.css, root, false) : [root];
  const column = async (variant, id) =>
    JSON.stringify((await extract(ruleOf(variant), html)).rows.map(({ values }) => values[id]));
  const anchor = { id: "_row", settings: {} };
  const translated = { ...rule, keys: [] };
  if (language === "xpath" && rule.rows) {
    const xpath = `//${stepOf(rows[0].parent)}/${stepOf(rows[0])}`;
    if (
      (await column({ ...rule, rows: { xpath }, keys: [anchor] }, "_row")) ===
      (await column({ ...rule, keys: [anchor] }, "_row"))
    )
      translated.rows = { xpath };
  }
  for (const key of rule.keys) {
    const [css, attribute] = split(key.settings.css);
    const row = rows.find((each) => product.firstMatch(css, each));
    const wanted = await column({ ...rule, keys: [anchor, key] }, key.id);
    for (const steps of row ? spellings(product, language, product.firstMatch(css, row), attribute, row) : []) {
      const other = { ...key, settings: { ...key.settings, css: undefined, ...steps } };
      if ((await column({ ...rule, keys: [anchor, other] }, key.id).catch(() => "")) !== wanted) continue;
      translated.keys.push(other);
      break;
    }
  }
  if (language === "markers" && rule.rows) {
    // The classic spelling has no <rows>: the first key opens them.
    const table = async (variant) => JSON.stringify((await extract(ruleOf(variant), html)).rows);
    if (translated.keys.length > 0 && (await table({ ...translated, rows: undefined })) === (await table(translated)))
      translated.rows = undefined;
  }
  return translated.keys.length >= 2 ? translated : undefined;
}

function partsOf(product, html, { rows: layout, keys }) {
  const { root } = product.parseHtml(html);
  const rows = layout ? product.selectCss(layout.css, root, false) : [];
  const fields = keys.map(({ settings }) => {
    const [css, attribute] = split(settings.css);
    return Object.assign(
      (layout ? rows : [root]).flatMap((row) => product.firstMatch(css, row) ?? []),
      { isAttribute: attribute !== undefined },
    );
  });
  return { root, rows, fields };
}

function redesigner(product, html, rule) {
  return (name, random) => {
    const parts = partsOf(product, html, rule);
    for (const change of REDESIGNS[name]) change(product, parts, random);
    return render(parts.root);
  };
}

/** The page's main list, with the rule that `sluice init` writes for it. Its real records are shared between two days. */
export async function listCase(product, extract, { url, html }, language) {
  const list = product.htmlList(
    new product.OpenPage({ url, contentType: "text/html", charset: "utf-8", bytes: Buffer.from(html) }),
    [],
  );
  const keys = product
    .listKeys(list?.fields ?? [], [])
    .filter(({ settings, or }) => !settings.xpath && !or && !/^[+~]/.test(settings.css ?? ""));
  if (!list || list.elements.length < LEAST_ROWS || keys.length < 2) return undefined;
  const css = { url, rows: list.rows, keys };
  const without = (from, to) => {
    const { root, rows } = partsOf(product, html, css);
    for (const row of rows.slice(Math.round(from * rows.length), Math.round(to * rows.length))) removeElement(row);
    return render(root);
  };
  const [before, today] = [without(0, TURNOVER), without(1 - TURNOVER, 1)];
  if (language === "json") {
    const [old, now] = await Promise.all(
      [before, today].map(async (page) =>
        (await extract(ruleOf(css), page)).rows.map(({ values }) => ({ ...values, _url: undefined })),
      ),
    );
    const rule = {
      url,
      rows: { json: "$.items[*]" },
      keys: keys.map(({ id }) => ({ id, settings: { json: `$.${id}` } })),
    };
    const json = (rows, name, random = () => 0) => redesignJson(rows, name, random);
    return {
      kind: "list",
      language,
      rule,
      before: json(old),
      today: json(now),
      redesign: (name, random) => json(now, name, random),
    };
  }
  const rule = language === "css" ? undefined : await translate(product, extract, css, language, html);
  return {
    kind: "list",
    language: rule ? language : "css",
    rule: rule ?? css,
    before,
    today,
    redesign: redesigner(product, today, css),
  };
}

/** The page as one record. The repair sees it before and after, and is judged on another record of the same make. */
export async function detailCase(product, extract, { url, html }, language) {
  const { root } = product.parseHtml(html);
  const short = (css) =>
    product.selectCss(css, root, false).find((element) => /^.{4,120}$/.test(product.textOfNode(element)));
  const paragraphs = (element) => product.childrenOf(element).filter(({ name }) => name === "p").length;
  const body = product
    .descendantsOf(root)
    .reduce(
      (most, element) => (paragraphs(element) > Math.max(2, most ? paragraphs(most) : 0) ? element : most),
      undefined,
    );
  const elements = {
    title: short("h1"),
    date: short("time, [class*=date], [class*=time]"),
    author: short("[class*=author], [class*=byline], [class*=source]"),
    body,
  };
  const keys = Object.entries(elements).flatMap(([id, element]) =>
    element ? { id, settings: { css: product.selectorFor(element, root) } } : [],
  );
  if (keys.length < 2) return undefined;
  const css = { url, keys };
  const rule =
    language === "xpath" || language === "markers" ? await translate(product, extract, css, language, html) : undefined;
  const { root: other, fields } = partsOf(product, html, css);
  // Only the fields get other text, so a key that reads a copy of one elsewhere on the page is counted as wrong.
  // The same component with the same text, such as a date above and below a story, is the same field.
  const signatureOf = (element) => `${element.attribs.class} ${product.textOfNode(element)}`;
  const twins = fields
    .flat()
    .flatMap((field) =>
      product
        .descendantsOf(other)
        .filter(
          (each) =>
            each.name === field.name &&
            each.attribs.class === field.attribs.class &&
            signatureOf(each) === signatureOf(field),
        ),
    );
  for (const element of new Set(twins.flatMap((field) => [field, ...product.descendantsOf(field)])))
    for (const node of element.children)
      if (node.type === "text")
        node.data = node.data.replace(/[\p{L}\p{N}]+/gu, (word) => Array.from(word).reverse().join(""));
  const next = render(other);
  return {
    ...{
      kind: "detail",
      language: rule ? language : "css",
      rule: rule ?? css,
      before: html,
      today: html,
      redesign: redesigner(product, html, css),
    },
    next: { html: next, redesign: redesigner(product, next, css) },
  };
}

export function normalised(product, bytes) {
  const { root } = product.parseHtml(product.decodeText(bytes));
  return render(root);
}
