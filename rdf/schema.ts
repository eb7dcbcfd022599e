// The rule language as data. Validation, the XSD and the reference page are all made from it.
import * as is from "./settings.ts";
import type { Setting } from "./settings.ts";

export interface ElementSchema {
  doc: string;
  settings: Record<string, Setting<unknown>>;
  children: Record<string, ElementSchema>;
  /** May stand only once in its parent. */
  single?: boolean;
  /** The setting that the element's own text gives. */
  content?: string;
  /** An optional element around a group of these. */
  wrapper?: string;
}

export const ALIASES: Record<string, string> = { atuotime: "autotime" };
export const KEY_TYPES = [
  "text",
  "html",
  "markdown",
  "raw",
  "url",
  "number",
  "integer",
  "decimal",
  "boolean",
  "json",
  "date",
  "day",
  "datetime",
  "file",
] as const;
const required = { required: true };

const selectors = {
  css: is.text("A CSS selector. `a@href` reads an attribute, and `@href` the row element's own."),
  xpath: is.text("An XPath 1.0 expression."),
  json: is.text("A JSONPath (RFC 9535), with `$` as the row."),
};
const markers = {
  start: is.literal("The text before the value, as the server sent it. `(*)` is the shortest run of any characters."),
  end: is.literal("The text after the value."),
};
const steps = {
  ...selectors,
  header: is.text("A header of the page's response, such as `X-Total-Count`."),
  value: is.template("A constant, or a template that may refer to earlier keys of the row and to ancestors."),
  expr: is.text("A JSONata expression over earlier keys of the row (`price`) and over ancestors (`list.title`)."),
  ...markers,
  regex: is.regex("Takes the first group, or the whole match. `.` matches line breaks; a leading `(?i)` ignores case."),
};

export const include = {
  doc: "Stands for the children of another file's root, `<fragment>`. What the including element says itself wins.",
  content: "file",
  settings: { file: is.text("The fragment's path, relative to the file that includes it.", required) },
  children: {},
} satisfies ElementSchema;

function pair(doc: string) {
  const settings = { name: is.text("Its name.", required), value: is.template("Its value.") };
  return { doc, settings, children: {}, content: "value" } satisfies ElementSchema;
}
const headerPair = pair("An HTTP request header.");
export const header = {
  ...headerPair,
  settings: {
    ...headerPair.settings,
    hosts: is.text("Hosts that are sent it besides the rule's own, such as `cdn.example, *.img.example`. No other is."),
  },
} satisfies ElementSchema;
export const field = pair("A form field.");

export const replace = {
  doc: "Replaces every match in the value, after tags are stripped and before it is converted.",
  settings: {
    regex: is.regex("What to replace.", required),
    with: is.literal("The replacement; `$1` is a group. Default: nothing."),
  },
  children: {},
} satisfies ElementSchema;

export const or = {
  doc: "Other steps to try while the key's value is null.",
  settings: steps,
  children: { replace },
} satisfies ElementSchema;

export const key = {
  doc: "One value of a row.",
  wrapper: "keys",
  settings: {
    id: is.id("The key's name. One that starts with `_` is left out of tables and exports.", required),
    ...steps,
    type: is.oneOf(KEY_TYPES, "What the value is converted to. Default: `url` for links, else `text`."),
    all: is.flag("Takes every match, as an array."),
    join: is.literal("Takes every match, joined by this text."),
    default: is.template("The value when nothing matched."),
    remove: is.text("A CSS selector for elements to drop from the value."),
    required: is.flag("Drops a row that lacks this key."),
    keep: is.pattern("Drops a row whose value does not match."),
    drop: is.pattern("Drops a row whose value matches."),
    min: is.template("Drops a row whose number or date is less."),
    max: is.template("Drops a row whose number or date is greater."),
    format: is.text("The Unicode date pattern that a date is written in, such as `dd/MM/yyyy`."),
    decimal: is.oneOf([".", ","], "A number's decimal mark. By default the numbers and the page's language settle it."),
    assets: is.flag("Downloads the images, media and attachments of an `html` key."),
  },
  children: { replace, or, include },
} satisfies ElementSchema;

export const rows = {
  doc: "Divides the input into rows: each match is the context of one.",
  single: true,
  settings: {
    ...selectors,
    start: is.literal("The text before each row. Beside a selector, the markers first narrow the input."),
    end: is.literal("The text after each row. Without it or a selector, a row runs up to the next `start`."),
    regex: is.regex("Each match is a row. If it has just one group, that is the row."),
    csv: is.flag('Each line of a CSV file or a workbook is a row, whose columns keys read with `json="$.column"`.'),
    sheet: is.text("The sheet of a workbook. Default: the first that has the keys' columns."),
    table: is.text("A CSS selector for a table. Each row of its body is a row, whose columns keys read as in CSV."),
  },
  children: {},
} satisfies ElementSchema;

export const page = {
  doc: "Reads further pages of a list or an article.",
  single: true,
  settings: {
    ...selectors,
    start: is.template("The first number or date of `{page}`, or the marker before the next page's address.", {
      keepsSpaces: true,
    }),
    end: is.template("The last number or date, or the marker after the address.", { keepsSpaces: true }),
    header: is.text(
      '`Link` follows the response\'s `rel="next"`. Any other header holds the cursor for `{page}`, or else the next address.',
    ),
    step: is.text("What is added for each page: a number, or `1d`, `1w`, `1M`, `1y` for dates. Default: 1, or `1d`."),
    format: is.text("The Unicode date pattern of `{page}`. Default: `yyyy-MM-dd`."),
    first: is.text("An unnumbered page to read before the numbered ones, relative to `in`."),
    count: is.limit("The most pages to read, the first included."),
    form: is.text("A CSS selector for the form that each further page submits."),
    click: is.text("With `<request render>`, a CSS selector for what to click to get each further page."),
    until: is.oneOf(["known"], "Ends after a page on which every record was already published."),
    merge: is.text("Makes the pages one row, in which these keys (separated by commas) are joined."),
  },
  children: { field },
} satisfies ElementSchema;

export const follow = {
  doc: "Also reads the links to the same host, each once.",
  single: true,
  settings: {
    css: is.text("The links, or the elements that hold them. Default: all links."),
    regex: is.regex("Only addresses that match."),
    depth: is.limit("The most links between the first page and any other."),
    topic: is.text("Keywords, separated by commas. The links that promise most about them are read first."),
    count: is.positive("With `topic`, the most pages to read, the first included. Default: 100."),
    offtopic: is.oneOf(
      ["keep", "drop"],
      "With `topic`, what becomes of the rows of a page that is not about it. Default: `keep`.",
    ),
  },
  children: {},
} satisfies ElementSchema;

const target = is.text("A CSS selector. The first match that is visible is used.", required);

/** What a browser can do in a page, in the order in which they are written. */
export const browserSteps = {
  fill: {
    doc: "A browser step: types into a field.",
    content: "value",
    settings: { css: target, value: is.template("The text, which replaces what the field has.") },
    children: {},
  },
  select: {
    doc: "A browser step: chooses an option of a `<select>`.",
    content: "value",
    settings: { css: target, value: is.template("The option's value or its label.", required) },
    children: {},
  },
  press: {
    doc: "A browser step: presses a key.",
    settings: {
      key: is.text("Such as `Enter`, `Escape`, `ArrowDown` or `Control+A`.", required),
      css: is.text("A CSS selector for where to press it. Default: the element that has the focus."),
    },
    children: {},
  },
  click: {
    doc: "A browser step: clicks an element.",
    settings: {
      css: target,
      times: is.limit("The most clicks. They end sooner if the element is gone or nothing more comes. Default: 1."),
      optional: is.flag("Goes on if the page has no such element."),
    },
    children: {},
  },
  scroll: {
    doc: "A browser step: scrolls to the bottom, and keeps the rows that the page removes on the way.",
    settings: {
      css: is.text("A CSS selector for the box to scroll. Default: the one around the rows, or the page."),
      times: is.limit("How often to go to the bottom. It ends sooner if nothing more comes. Default: 1."),
    },
    children: {},
  },
  waitfor: {
    doc: "A browser step: waits until the page has an element.",
    settings: { css: is.text("A CSS selector.", required) },
    children: {},
  },
} satisfies Record<string, ElementSchema>;

export const request = {
  doc: "How the filter's pages are asked for.",
  single: true,
  settings: {
    method: is.oneOf(["GET", "POST", "PUT", "PATCH", "DELETE"], "Default: POST with a body or fields, else GET."),
    body: is.template("The request body. References are escaped to suit a JSON, XML or form body."),
    charset: is.charset("The charset of the page, its query and its form, in place of the detected one."),
    render: is.flag("Loads the page in Chromium and reads what its scripts made of it."),
    wait: is.text("With `render`, a CSS selector to wait for."),
    capture: is.pattern("With `render`, reads the responses whose addresses match, in place of the markup."),
    expect: is.pattern("A response without a match is retried, and then fails."),
  },
  children: { header, field, ...browserSteps, include },
} satisfies ElementSchema;

export const option = {
  ...pair("A setting for the plug-in class."),
  settings: {
    name: is.text("Its name.", required),
    value: is.text("Its value. One that is only white space is kept.", { mayBeBlank: true }),
  },
} satisfies ElementSchema;

export const filter = {
  doc: "Turns an input into rows.",
  wrapper: "filters",
  settings: {
    id: is.id("The filter's name.", required),
    in: is.template(
      "A start address, a local path or glob, another filter's key, a URL template, a library (`keywords:name`, `urls:name`) or `text:…`.",
      { repeats: true },
    ),
    query: is.template("In place of `in`: SQL, each of whose results is a row."),
    database: is.text("The `id` of the database that `query` asks."),
    time: is.limit("The most rows taken from one page or text."),
    class: is.text("A `FilterThread` class: a built-in name, a path or an npm package."),
    assets: is.flag("Downloads the images, media and attachments in the `html` keys of the class."),
    timeout: is.timeout("The longest that the filter may work on one page. Default: 30s."),
    revisit: is.age(
      "`never`, or a duration for which a page is not asked for again. Default: the parent's, or `always`.",
    ),
  },
  children: { rows, key, page, follow, request, option, include },
} satisfies ElementSchema;

export const sql = {
  doc: "Statements to run for each record, in the transaction that writes its hashcode.",
  wrapper: "sqls",
  content: "text",
  settings: {
    id: is.id("Lets later statements refer to the first row that this one returns."),
    for: is.text("A descendant filter: the statement runs once for each of its rows."),
    when: is.oneOf(
      ["new", "changed", "any", "missing"],
      "The records that it runs for, where `any` is new and changed. Default: `new`.",
    ),
    text: is.template("The SQL, usually written as the element's text.", required),
  },
  children: {},
} satisfies ElementSchema;

export const alert = {
  doc: "Calls an address for each matching change of a `<database>`'s records or, under `<task>`, when a run goes wrong.",
  settings: {
    on: is.text(
      "In a `<database>`, any of `new`, `changed` and `missing`. Under `<task>`, `failure` (the default), `drift` or both.",
    ),
    when: is.text("A JSONata condition over the record's keys, `old` and `change`, such as `price < old.price`."),
    url: is.template("The address to post to.", required),
    body: is.template("The message. Default: the change or the failure, as JSON."),
  },
  children: { header },
} satisfies ElementSchema;

export const database = {
  doc: "Where records are published.",
  settings: {
    id: is.text(
      "Names the block in summaries, in `--database` and in a `query`. Default: its `table`, else its position.",
    ),
    url: is.text(
      "`sqlite:path`, `postgres://…`, `mysql://…` or a `jdbc:` spelling. Default: `data.db` in the state folder.",
    ),
    driver: is.text("Optional; may be a JDBC class name."),
    username: is.text("The user, if the address has none."),
    userpassword: is.text("The password, best given as `${env.NAME}`."),
    for: is.text("The filter whose rows are the records. Default: the deepest that the block refers to."),
    hashcode: is.template(
      "The record's identity: references, separated by commas. Default: every value that the block uses.",
    ),
    table: is.text("A table to create, extend, insert into and update."),
    columns: is.text("The keys that the table has, such as `order.*, line.sku`. Default: all."),
    missing: is.oneOf(
      ["keep", "mark", "delete"],
      "What becomes of a record that the site no longer has. `mark` sets the column `_missing_since`. Default: `keep`.",
    ),
    setup: is.template("SQL that runs once, at the start of each run.", { repeats: true }),
    class: is.text("A `DatabaseTask` class: a path or an npm package."),
    timeout: is.timeout("The longest that the class may take for one record. Default: 30s."),
    review: is.flag("Holds each record until a person approves it."),
    nearduplicates: is.oneOf(
      ["flag", "drop"],
      "With `review`, what becomes of a record whose text is nearly another's. Default: `flag`.",
    ),
  },
  children: { sql, option, alert, include },
} satisfies ElementSchema;

export const allow = {
  doc: "Lets scraped addresses and redirects lead to a loopback or private host.",
  content: "host",
  settings: { host: is.text("`host:port`, or `host` for any port.", required) },
  children: {},
} satisfies ElementSchema;

export const proxy = {
  doc: "One of a pool of proxies, which take the requests in rotation. One that fails is rested.",
  content: "url",
  settings: { url: is.text("`http://`, `https://` or `socks5://`, then any `user:password@`, and `host:port`.") },
  children: {},
} satisfies ElementSchema;

export const http = {
  doc: "How the task treats the sites that it reads.",
  single: true,
  settings: {
    concurrency: is.positive("Requests at once to one host; fewer while it answers 429 or 503. Default: 4."),
    delay: is.duration("The least time between two requests to one host. Default: 0."),
    timeout: is.timeout("The longest that a whole response may take. Default: 30s."),
    retries: is.count("Further tries after a network error, a timeout, 408, 429 or 5xx. Default: 3."),
    robots: is.flag("Whether robots.txt is obeyed. Default: true."),
    useragent: is.text("The `User-Agent` header. Default: `Sluicebox/` and the version."),
    proxy: is.text("An HTTP or SOCKS5 proxy's address. Default: `HTTP_PROXY` and `HTTPS_PROXY`, less `NO_PROXY`."),
    maxsize: is.size("The largest page or file, after decompression. Default: 50MB."),
    archive: is.duration("How long every response is kept, as WARC, for `sluice run --replay`. Default: none is."),
    blocked: is.text("Text that marks a block page, which is a failure and never a record.", { repeats: true }),
  },
  children: { header, allow, proxy, include },
} satisfies ElementSchema;

export const login = {
  doc: "Logs in through a form or an API, and keeps the cookies and any token.",
  single: true,
  settings: {
    url: is.text("The page with the form or, with `body` or `token`, the address that the login is sent to.", required),
    form: is.text("A CSS selector for the form. Default: the one with a password field, else the first."),
    render: is.flag("Logs in with a browser, which does the steps, or else fills in the fields and presses Enter."),
    body: is.template("The body to post, for an API. References are escaped to suit JSON, XML or a form."),
    method: is.oneOf(["GET", "POST"], "For an API. Default: POST with a body or fields, else GET."),
    token: is.text("A JSONPath to the token in an API's answer, such as `$.access_token`."),
    tokenheader: is.text("The header that the token is sent in, as it is. Default: `Authorization: Bearer`."),
    hosts: is.text("More hosts that are sent the token, separated by commas. The start addresses' always are."),
    success: is.text("Text that must appear after logging in."),
    loggedout: is.text("Text that marks a page as logged out."),
  },
  children: { field, header, ...browserSteps, include },
} satisfies ElementSchema;

export const param = {
  doc: "A value that `--param name=value` can override.",
  content: "default",
  settings: {
    id: is.id("The name in `${param.name}`.", required),
    default: is.template("Without one, the parameter must be given. It may hold `${now}`."),
  },
  children: {},
} satisfies ElementSchema;

export const task = {
  doc: "One collection job.",
  settings: {
    id: is.taskId("The task's name. Its state and its hashcodes are kept under it.", required),
    autotime: is.text(
      "When it runs by itself: `-1` (never), an hour from 0 to 23, `07:30`, `every 15m` or a cron expression.",
    ),
    timezone: is.timezone(
      "The IANA zone of its dates and its schedule. Without one, dates stay as written and the schedule is the machine's.",
    ),
    files: is.text(
      "The folder for downloaded files, or a place in S3 such as `s3://bucket/files`. Default: `files/` in the state folder.",
    ),
    ondrift: is.oneOf(
      ["warn", "hold"],
      "When rows or keys fall sharply: only report it, or also send the run's records to review. Default: `warn`.",
    ),
  },
  children: { param, http, login, filter, page, database, alert, include },
} satisfies ElementSchema;

export const tasks = {
  doc: "Several tasks in one file.",
  settings: {},
  children: { task, include },
} satisfies ElementSchema;
