import { expect, test } from "vitest";
import Content from "../../../filters/content/content.ts";
import { priceIn } from "../../../filters/content/prices.ts";
import { runClass } from "../../support/filter-class.ts";
import { chinese, each, EN, EN_TITLE, english, page, times, ZH, ZH_TITLE } from "../article/pages.ts";

const read = async (html, path = "", settings = {}) =>
  (await runClass(new Content(), html, { url: `https://site.example/${path}`, ...settings })).rows[0];
const linked = (thing) => `<script type="application/ld+json">${JSON.stringify(thing)}</script>`;

test.each([
  [english({ byline: "By Ann Lee, 3 February 2026" }), EN_TITLE, EN, "Ann Lee"],
  [chinese({ byline: "2026-02-03 来源：清河日报 作者：林晓" }), ZH_TITLE, ZH, "林晓"],
])("reads an article %#", async (html, title, texts, author) => {
  const row = await read(html, "news/2026/17.html");
  expect(row).toMatchObject({ kind: "article", title, author, date: "2026-02-03", body: texts.join("\n") });
  expect(row.markdown).toBe(texts.join("\n\n"));
});

test("keeps a manual's headings, code and pictures in the markup, and not its menu", async () => {
  const row = await read(
    page(
      "Retries - Pump 2.1 documentation",
      `<nav class="sidebar"><ul>${times(20, (i) => `<li><a href="/docs/${i}">Chapter ${i}</a></li>`)}</ul></nav>
      <main class="docs-content"><h1>Retries</h1>${each(EN)}<h2>Setting a limit</h2><p>Pass <code>limit</code> to the client, as in <a href="../options">the options</a>.</p>
      <pre><code class="language-js">const pump = new Pump({\n  limit: 3,\n});</code></pre><p><img src="flow.png" alt="Flow"></p>${each(EN.map((text) => `Again: ${text}`))}</main>`,
    ),
    "docs/guide/retries",
  );
  expect(row.kind).toBe("documentation");
  expect(row.markdown).toContain(
    "## Setting a limit\n\nPass `limit` to the client, as in [the options](https://site.example/docs/options).",
  );
  expect(row.markdown).toContain(
    "```js\nconst pump = new Pump({\n  limit: 3,\n});\n```\n\n![Flow](https://site.example/docs/guide/flow.png)",
  );
  expect(row.html).not.toMatch(/Chapter|Section|Quay/);
});

const KETTLE =
  "The Alder kettle holds 1.7 litres, boils in three minutes, and keeps its handle cool. Its filter lifts out for cleaning.";
const product = (offer, head = "") =>
  page(
    "Alder kettle | Quay Shop",
    `<main class="product"><div class="product-gallery"><img src="/k.jpg"></div><div class="product-info"><h1 class="product-title">Alder kettle</h1>${offer}
    <div class="product-description"><p>${KETTLE}</p></div></div></main>
    <div class="related-products">${times(4, (i) => `<div class="product-card"><a href="/products/${i}">Teapot ${i}</a><div class="price">$${i + 5}.00</div></div>`)}</div>`,
    head,
  );

test.each([
  [
    "JSON-LD",
    product(
      "",
      linked({
        "@type": "Product",
        name: "Alder kettle, steel",
        offers: { price: "1299.000", priceCurrency: "SEK", availability: "https://schema.org/PreOrder" },
      }),
    ),
    ["Alder kettle, steel", 1299, "SEK", "PreOrder"],
  ],
  [
    "variants",
    product(
      "",
      linked({
        "@type": "ProductGroup",
        hasVariant: [
          { offers: { price: 30, availability: "OutOfStock" } },
          { offers: [{ price: 35, priceCurrency: "usd", availability: "InStock" }] },
        ],
      }),
    ),
    ["Alder kettle", 35, "USD", "InStock"],
  ],
  [
    "microdata",
    product(
      '<div itemscope itemtype="https://schema.org/Product"><span class="price" itemprop="price">1.049,50</span><meta itemprop="priceCurrency" content="EUR"><link itemprop="availability" href="http://schema.org/OutOfStock"></div>',
    ),
    ["Alder kettle", 1049.5, "EUR", "OutOfStock"],
  ],
  [
    "a sale",
    product(
      '<p>Free delivery over £50</p><p class="price"><del>£49.00</del> <ins>£39.50</ins></p><form><button>Add to basket</button></form>',
    ),
    ["Alder kettle", 39.5, "GBP", "InStock"],
  ],
  [
    "Chinese labels",
    product('<p class="price">原价：¥299 促销价：¥199.00</p><p class="stock">暂时缺货</p>'),
    ["Alder kettle", 199, "CNY", "OutOfStock"],
  ],
  [
    "nothing but other products' prices",
    product("", '<meta property="og:type" content="product">'),
    ["Alder kettle", null, null, null],
  ],
])("reads a product from %s", async (_, html, [name, price, currency, availability]) => {
  expect(await read(html, "products/alder-kettle")).toMatchObject({
    kind: "product",
    name,
    price,
    currency,
    availability,
    body: expect.stringContaining(KETTLE),
  });
});

test.each([
  ["$1,299.99", "https://a.example/", 1299.99, "USD"],
  ["from $20", "https://a.example.ca/", 20, "CAD"],
  ["1.299 €", "", 1299, "EUR"],
  ["1 299,90 zł", "", 1299.9, "PLN"],
  ["HK$88", "", 88, "HKD"],
  ["¥1,980", "https://a.example.jp/", 1980, "JPY"],
  ["59.9元", "", 59.9, "CNY"],
  ["₹1,29,900", "", 129900, "INR"],
  ["Size 42 €19", "", 19, "EUR"],
])("reads the price %s", (text, url, price, currency) => {
  expect(priceIn(text, { url, language: "" })).toEqual({ price, currency });
});

test("a product's body leaves out the shop's terms", async () => {
  const terms = "<p>Please see our returns policy. Shipping and taxes are added to your order at checkout.</p>";
  const care =
    "Its body is brushed steel, and its base turns freely, so that it suits either hand. The lid opens wide at the touch of a button.";
  const html = product('<p class="price">$29.00</p>').replace(
    "</p></div></div></main>",
    `</p><p>${care}</p></div></div><div>${terms}</div></main>`,
  );
  const { body } = await read(html, "products/kettle");
  expect(body).toContain(`${KETTLE}\n${care}`);
  expect(body).not.toContain("policy");
});

test("gives the cells of a grid of products as items, and not its rows or filters", async () => {
  const card = (i) =>
    `<div class="product-card"><a href="/products/${i}"><img data-src="/${i}.jpg"></a><h3><a href="/products/${i}">Stoneware teapot no. ${i}</a></h3><div class="price"><s>$90.00</s> $${20 + i}.50</div></div>`;
  const row = await read(
    page(
      "Teapots | Quay Shop",
      `<main class="collection"><h1>Teapots</h1><ul class="filters">${times(9, (i) => `<li><a href="?size=${i}">Up to ${i} cups</a></li>`)}</ul>
      <div class="product-grid">${times(3, (row) => `<div class="row">${times(4, (i) => card(row * 4 + i))}</div>`)}</div></main>`,
    ),
    "collections/teapots",
  );
  expect(row.kind).toBe("collection");
  expect(row.items).toEqual(
    Array.from({ length: 12 }, (_, i) => ({
      title: `Stoneware teapot no. ${i}`,
      url: `https://site.example/products/${i}`,
      summary: null,
      date: null,
      price: 20.5 + i,
      currency: "USD",
      image: `https://site.example/${i}.jpg`,
    })),
  );
});

test("gives the entries of a Chinese list of notices", async () => {
  const row = await read(
    page(
      "通知公告_清河市人民政府",
      `<div class="list"><h2>通知公告</h2><ul>${times(15, (i) => `<li><a href="./t${i}.html">关于第${i + 1}批老旧小区改造项目的公示</a><span>2026-02-${10 + i}</span></li>`)}</ul></div>`,
    ),
    "tzgg/index.html",
  );
  expect(row).toMatchObject({ kind: "listing", date: null });
  expect(row.items).toHaveLength(15);
  expect(row.items[1]).toMatchObject({
    title: "关于第2批老旧小区改造项目的公示",
    url: "https://site.example/tzgg/t1.html",
    date: "2026-02-11",
  });
});

test.each([
  ["nothing", ""],
  [
    "a page that only a script fills",
    '<!doctype html><div id="app"></div><noscript>Please turn on JavaScript.</noscript>',
  ],
  ["JSON", JSON.stringify({ html: each(EN) })],
  ["a feed", `<?xml version="1.0"?><rss><channel><item><description>${EN[0]}</description></item></channel></rss>`],
  ["a PDF", `%PDF-1.4\n<</Title (${EN[0]})>>`],
])("gives no row for %s", async (_, content) => {
  expect(await read(content)).toBeUndefined();
});

test.each([
  ["4,900 levels deep", `${"<div>".repeat(4900)}${each(EN)}`],
  ["of 5,000 paragraphs", `<article><h1>${EN_TITLE}</h1>${times(5000, (i) => `<p>${i}. ${EN[i % 3]}</p>`)}</article>`],
])("reads a page %s", async (_, content) => {
  expect((await read(page(EN_TITLE, content))).body).toContain(EN[2]);
});
