import type { DetailDraft, KeyDraft, LoginDraft, RuleDraft, Settings } from "./draft.ts";

export const LIST = "list";
export const DETAIL = "detail";

/** A bare `&` would do in most places, but other tools read rule files as strict XML. */
const escapeValue = (text: string): string =>
  text.replace(
    /[&<"\n\t]/g,
    (sign) => ({ "&": "&amp;", "<": "&lt;", '"': "&quot;" })[sign] ?? `&#${sign.charCodeAt(0)};`,
  );

function comment(text: string): string {
  return `<!-- ${text.replace(/[\s\p{Cc}\uffff\ufffe]+/gu, " ").replace(/-(?=-)/g, "- ")} -->`;
}

function element(name: string, settings: Settings, children: string[] = []): string[] {
  const attributes = Object.entries(settings).map(([key, value]) =>
    value === undefined ? "" : ` ${key}="${escapeValue(value)}"`,
  );
  const tag = `<${name}${attributes.join("")}`;
  return children.length === 0 ? [`${tag}/>`] : [`${tag}>`, ...children.map((line) => `  ${line}`), `</${name}>`];
}

function keyLines({ id, settings, or = [], replace = [], comment: remark }: KeyDraft): string[] {
  const steps = [
    ...replace.flatMap((step) => element("replace", { ...step })),
    ...or.flatMap((each) => element("or", each)),
  ];
  return [...(remark ? [comment(remark)] : []), ...element("key", { id, ...settings }, steps)];
}

const requestLines = (render: boolean): string[] => (render ? element("request", { render: "true" }) : []);

function listRequestLines({ render, request, pager }: RuleDraft): string[] {
  const { name, css } = pager?.step ?? {};
  if (pager && name)
    return element("request", { render: "true" }, [comment(pager.comment), ...element(name, { css, times: "-1" })]);
  const headers = Object.entries(request?.headers ?? {}).flatMap(([name, value]) => element("header", { name, value }));
  if (!request || (request.method === "GET" && headers.length === 0)) return requestLines(render);
  const method = request.method === "GET" ? undefined : request.method;
  return element("request", { method, body: pager?.body ?? request.body }, headers);
}

/** The list's own address leads to the form afresh, where the form's may hold a token that expires. */
function loginLines(start: string, login?: LoginDraft): string[] {
  if (!login) return [];
  const fields = login.fields.flatMap(([name, value]) => element("field", { name, value }));
  return [
    comment("Sends the form that the site shows in place of the list, and again when a page has the loggedout text."),
    ...element("login", { url: start, loggedout: login.loggedOut }, fields),
  ];
}

const DETAIL_COMMENTS = {
  article: "Each row links to an article, which gives title, body, html, author, source, date and keywords.",
  content:
    "Each row links to a page that gives its kind, title, body, html, markdown, author and date, and a thread's posts.",
  keys: "The page that each row links to.",
};

function detailLines({ reader, keys }: DetailDraft, request: string[]): string[] {
  return [
    comment(DETAIL_COMMENTS[reader ?? "keys"]),
    ...element("filter", { id: DETAIL, in: `${LIST}.url`, class: reader }, [...request, ...keys.flatMap(keyLines)]),
  ];
}

export function ruleText(draft: RuleDraft): string {
  const { id, start, title, login, list, pager, detail, hashcode } = draft;
  const fields = pager?.fields?.flatMap(([name, value]) => element("field", { name, value }));
  const database = {
    url: `sqlite:${id}.db`,
    table: id.replaceAll("-", "_"),
    // Otherwise a row whose link is missing or dead would make no record.
    for: detail && LIST,
    hashcode: hashcode.map((key) => `${LIST}.${key}`).join(", ") || undefined,
  };
  const lines = element("task", { id }, [
    ...loginLines(login?.url ?? start, login),
    comment(title ? `The list: ${title}` : "The list."),
    ...element(
      "filter",
      {
        id: LIST,
        in: pager?.address?.replace("//", () => `//${/^https?:\/\/([^/]*@)/.exec(start)?.[1] ?? ""}`) ?? start,
      },
      [
        ...listRequestLines(draft),
        ...(pager && !pager.step ? [comment(pager.comment), ...element("page", pager.settings, fields)] : []),
        ...element("rows", list.rows),
        ...list.keys.flatMap(keyLines),
      ],
    ),
    ...(detail ? detailLines(detail, requestLines(draft.rendersDetail)) : []),
    comment("One record for each row of the list. The hashcode identifies it, so that a later run updates it."),
    ...element("database", database),
  ]);
  return `${lines.join("\n")}\n`;
}

/** A rule that only names the list, for a fetcher that will follow the same rules as the finished rule's. */
export function fetchingRule(start: string, render: boolean, login?: LoginDraft): string {
  const filter = element("filter", { id: LIST, in: start }, [
    ...requestLines(render),
    ...element("key", { id: "page" }),
  ]);
  // Someone is waiting, so a dead link gets one more try and not three.
  const http = element("http", { retries: "1" });
  return element("task", { id: "init" }, [...http, ...loginLines(start, login), ...filter]).join("\n");
}
