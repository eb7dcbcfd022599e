// Draws a history of a shop, its outages and edits of its rule, runs it, and compares the table with a model in memory.
import assert from "node:assert/strict";

const PER_PAGE = 4;
const LEAST_PAGES_OF_DRIFT = 5;
const framed = (body) =>
  `<title>Shop</title><nav class="top"><a href="#home">Home</a> <a href="#help">Help</a></nav><main>${body}</main><footer class="legal">Shop Ltd</footer>`;
const NOTICES = ["<center><h1>Slow down</h1></center><hr>Try again soon.", '<div id="wait"><h2>系统维护中</h2></div>'];
const FAULTS = [500, 404, 403, "notice", "reset"];
const OPTIONAL_KEYS = {
  sku: '<key id="sku" css=".sku"/>',
  stock: '<key id="stock" css=".stock" type="integer"/>',
  posted: '<key id="posted" css=".posted" type="date"/>',
};

export function randomFrom(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1) >>> 0;
  const next = () => {
    state = (state + 0x6d2b79f5) >>> 0;
    let mixed = Math.imul(state ^ (state >>> 15), 1 | state);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), 61 | mixed);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
  const below = (count) => Math.floor(next() * count);
  return { chance: (share) => next() < share, below, pick: (list) => list[below(list.length)] };
}

/** A list with the newest items first, and a page for each. */
export class Shop {
  items = new Map();
  faults = new Map();
  isRedesigned = false;
  /** The items that were sent in the new design. */
  redesigned = new Set();
  /** Called before each answer. */
  onRequest = () => undefined;
  #top = 0;

  add(count) {
    for (let left = count; left > 0; left--) this.items.set(++this.#top, { price: this.#top * 100 + 1, hours: 1 });
  }

  get paths() {
    const pages = Array.from({ length: Math.ceil(this.items.size / PER_PAGE) }, (_, index) => `/list/${index + 1}`);
    return { pages, items: [...this.items.keys()].map((id) => `/item/${id}`) };
  }

  /** Gives a status and a body, or nothing for a connection that breaks. */
  answer(path) {
    this.onRequest();
    const fault = this.faults.get(path);
    if (fault === "reset") return undefined;
    if (fault) return fault === "notice" ? [200, NOTICES[path.length % 2]] : [fault, ""];
    const [, kind, number] = path.split("/");
    const [n, item] = [Number(number), this.items.get(Number(number))];
    if (kind === "item" && item) {
      if (this.isRedesigned) this.redesigned.add(n);
      const price =
        item.price === null
          ? "<p>Sold out</p>"
          : `<p class="${this.isRedesigned ? "cost" : "price"}">${item.price}</p>`;
      const rest = `<p class="sku">S${n}</p><p class="stock">${n % 7}</p><i class="posted">${item.hours} hours ago</i>`;
      return [200, framed(`<h1>Item ${n}</h1>${price}${rest}`)];
    }
    if (kind !== "list") return [404, ""];
    const all = [...this.items.keys()].reverse();
    const rows = all.slice((n - 1) * PER_PAGE, n * PER_PAGE).map((id) => `<li><a href="/item/${id}">${id}</a></li>`);
    return [
      200,
      framed(
        `<ul>${rows.join("")}</ul>${all.length > n * PER_PAGE ? `<a class="next" href="/list/${n + 1}">next</a>` : ""}`,
      ),
    ];
  }
}

function ruleOf(rule, { site, database, task }) {
  const list = rule.isNumbered ? `in="${site}/list/{page}"><page` : `in="${site}/list/1"><page css="a.next@href"`;
  const hashcode = rule.hashcode ? `hashcode="${rule.hashcode}"` : "";
  const other = `<database url="${database}" hashcode="list.id"><setup>create table if not exists ${task}_ids (id integer)</setup>
    <sql>insert into ${task}_ids values (\${list.id})</sql></database>`;
  return `<task id="${task}" timezone="Asia/Shanghai"><http retries="0" robots="false"/>
    <filter id="list" ${list} ${rule.isUntilKnown ? 'until="known"' : ""} ${rule.count ? `count="${rule.count}"` : ""}/>
      <rows css="li"/><key id="id" css="a" type="number"/><key id="url" css="a@href"/></filter>
    <filter id="item" in="list.url"><key id="name" css="h1"/><key id="price" css=".price" type="number"/>
      ${rule.keys.map((key) => OPTIONAL_KEYS[key]).join("")}</filter>
    ${rule.hasOther ? other : ""}
    <database url="${database}" for="${rule.for}" ${hashcode} missing="${rule.missing}">
      <setup>create table if not exists ${task}_log (id integer)</setup><table>${task}</table>
      <sql>insert into ${task}_log values (\${list.id})</sql></database></task>`;
}

/**
 * `world` has `site`, `database` and `task` for the rule, `shop`, `query(sql)`, and `run(rule, killAfter)`, which kills
 * the run after that many requests and gives its status otherwise.
 */
export async function playHistory(seed, world) {
  const random = randomFrom(seed);
  const { shop, task } = world;
  const isUntilKnown = random.chance(0.4);
  const rule = {
    isUntilKnown,
    isNumbered: random.chance(0.5),
    for: random.pick(["list", "item"]),
    hashcode: random.pick(["list.id", "list.id", undefined]),
    missing: isUntilKnown ? "keep" : random.pick(["keep", "mark", "delete"]),
    keys: Object.keys(OPTIONAL_KEYS).filter(() => random.chance(0.5)),
  };
  const story = [`seed ${seed}`, JSON.stringify(rule)];
  /** The prices that each item has had, and the items that the shop has dropped. */
  const [prices, removed] = [new Map(), new Set()];
  let rows = [];
  let isRedesignLate = false;
  /** A relative date keeps its first reading only for as long as the rule has its key. */
  let hasLeftPosted = false;

  async function run(killAfter?) {
    for (const [id, { price }] of shop.items) prices.set(id, new Set([...(prices.get(id) ?? []), price]));
    const status = await world.run(ruleOf(rule, world), killAfter);
    // Where a run meets a redesign only in its last few pages, they look just like items that are sold out.
    if (isRedesignLate && shop.redesigned.size < LEAST_PAGES_OF_DRIFT)
      for (const id of shop.redesigned) prices.get(id).add(null);
    story.push(`ran: ${status}`);
    const before = rows;
    rows = (await world.query(`select * from ${task}`)).map((row) => ({
      ...row,
      id: Number(row.id),
      price: row.price === null ? null : Number(row.price),
    }));
    checkNothingErased(before);
    return status;
  }

  function checkNothingErased(before) {
    const keyOf = (row) => (rule.hashcode ? row.id : `${row.id} ${row.price} ${row.name}`);
    if (rule.hashcode || rule.missing !== "delete")
      assert.equal(new Set(rows.map(keyOf)).size, rows.length, "a record is doubled");
    for (const old of before) {
      const row = rows.find(({ _hashcode }) => _hashcode === old._hashcode);
      // Its own page is gone, or it has left the site; without a hashcode, a record ends when its price changes.
      const mayBeMissing =
        removed.has(old.id) ||
        (rule.for === "item" && goneOnce.has(old.id)) ||
        (!rule.hashcode && prices.get(old.id).size > 1);
      if (!row || (row._missing_since && !old._missing_since))
        assert.ok(mayBeMissing, `item ${old.id} is wrongly missing`);
      if (!row) assert.equal(rule.missing, "delete", `item ${old.id} is deleted`);
      for (const column of row ? ["name", "sku", "stock", ...(hasLeftPosted ? [] : ["posted"])] : [])
        if ((old[column] ?? null) !== null) assert.deepEqual(row[column], old[column], `${column} of item ${old.id}`);
      if (row && row.price !== old.price)
        assert.ok(prices.get(old.id).has(row.price), `item ${old.id} has the price ${row.price}`);
      if (row && !rule.hashcode && old.price !== null)
        assert.equal(row.price, old.price, `the history of item ${old.id}`);
    }
  }
  const goneOnce = new Set();

  function changeSite() {
    const ids = () => [...shop.items.keys()];
    if (random.chance(0.6)) shop.add(random.below(11));
    for (const item of shop.items.values()) item.hours += random.below(2);
    if (random.chance(0.4) && shop.items.size > 8) {
      const id = random.pick(ids());
      shop.items.delete(id);
      removed.add(id);
    }
    // A list that stops at known records does not look at old ones again.
    for (let left = isUntilKnown ? 0 : random.below(3); left > 0; left--) {
      const id = random.pick(ids());
      const isFirstSoldOut = [...shop.items.values()].every(({ price }) => price !== null);
      shop.items.get(id).price = isFirstSoldOut && random.chance(0.3) ? null : id * 100 + 2 + random.below(90);
    }
  }

  function editRule() {
    const key = random.pick(Object.keys(OPTIONAL_KEYS));
    const edits = [
      () => (rule.keys = rule.keys.includes(key) ? rule.keys.filter((each) => each !== key) : [key, ...rule.keys]),
      () => (rule.hasOther = !rule.hasOther),
      () => (rule.hashcode &&= random.pick(["list.id", "list.url", "list.url, list.id"])),
      () => (rule.count = rule.count ? undefined : 1 + random.below(2)),
    ];
    const hadPosted = rule.keys.includes("posted");
    random.pick(edits)();
    hasLeftPosted ||= hadPosted && !rule.keys.includes("posted");
    story.push(JSON.stringify(rule));
  }

  function breakSite() {
    const { pages, items } = shop.paths;
    shop.isRedesigned = !rule.count && !isUntilKnown && random.chance(0.15);
    shop.redesigned.clear();
    isRedesignLate = story.findLast((line) => line.startsWith("ran:")) === "ran: killed";
    for (let left = shop.isRedesigned ? 0 : random.below(4); left > 0; left--) {
      const path = random.chance(0.35) ? random.pick(pages) : random.pick(items);
      const fault = random.pick(FAULTS);
      // Nothing tells a numbered list whose last page, or two pages in a row, are gone from one that has ended.
      const isVague = rule.isNumbered && fault === 404 && pages.includes(path);
      if (isVague && (pages.indexOf(path) >= pages.length - 1 || shop.faults.size > 0)) continue;
      shop.faults.set(path, fault);
      if (fault === 404 && items.includes(path)) goneOnce.add(Number(path.split("/")[2]));
      if (isVague) break;
    }
    story.push(`faults ${JSON.stringify([...shop.faults])}${shop.isRedesigned ? ", redesigned" : ""}`);
  }

  async function checkEqualsSite() {
    const live = rows.filter((row) => !row._missing_since);
    for (const [id, { price }] of shop.items) {
      const row = live.find((each) => each.id === id && each.price === price && each.name === `Item ${id}`);
      assert.ok(row, `item ${id} at ${price} is not in the table`);
      // An old row gets a new column only from a run that reads it again, which an edit makes the next run do.
      if (rule.keys.includes("sku")) assert.equal(row.sku, `S${id}`, `sku of item ${id}`);
    }
    if (rule.missing !== "keep")
      assert.deepEqual(live.map(({ id }) => id).sort(), [...shop.items.keys()].sort(), "rows that are not missing");
    const logged = (await world.query(`select id from ${task}_log`)).map(({ id }) => Number(id));
    if (rule.missing !== "delete")
      assert.deepEqual(logged.sort(), rows.map(({ id }) => id).sort(), "a statement runs once for each record");
    if (!rule.hasOther) return;
    const others = (await world.query(`select id from ${task}_ids`)).map(({ id }) => Number(id));
    assert.equal(new Set(others).size, others.length, "the inserted block is doubled");
    assert.deepEqual(
      [...shop.items.keys()].filter((id) => !others.includes(id)),
      [],
      "the inserted block is not filled",
    );
  }

  try {
    shop.add(9 + random.below(6));
    assert.equal(await run(), "ok");
    for (let steps = 2 + random.below(4); steps > 0; steps--) {
      changeSite();
      if (random.chance(0.4)) editRule();
      breakSite();
      await run(random.chance(0.25) ? 1 + random.below(shop.items.size) : undefined);
      shop.faults.clear();
      if (shop.isRedesigned && story.at(-1) === "ran: killed") await run();
      shop.isRedesigned = false;
    }
    changeSite();
    if (story.at(-1) === "ran: killed") await run();
    rule.count = undefined;
    assert.equal(await run(), "ok");
    await checkEqualsSite();
  } catch (error) {
    error.message += `\n${story.join("\n")}`;
    throw error;
  }
}
