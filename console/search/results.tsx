import type { VNode } from "preact";
import type { SearchAnswer } from "../../app/server/parts/search/queries.ts";
import type { Suggestion } from "../../search/assist/suggestions.ts";
import { path, send } from "../lib/api.ts";
import { go, href } from "../lib/location.ts";
import { useGet } from "../lib/resource.ts";
import { counted, t } from "../lib/text.ts";
import { Choice } from "../ui/form.tsx";
import { OutsideLink } from "../ui/layout.tsx";
import { Pager } from "../ui/pager.tsx";
import { Badge, Empty, Notice } from "../ui/states.tsx";
import { FacetLists } from "./facets.tsx";
import { searchHref, type SearchRequest } from "./request.ts";

export const HITS_A_PAGE = 10;

export function Results({ answer, request }: { answer: SearchAnswer; request: SearchRequest }): VNode {
  const { hits, total, page, searchedFor, facets } = answer;
  const turn = (to: number) => (): void => {
    go(searchHref(request, { page: String(to) }));
    scrollTo(0, 0);
  };
  return (
    <div class="results">
      <div class="stack">
        {answer.partial && (
          <Notice tone="warn">
            {t(
              "These results are partial: a part of the index did not answer in time.",
              "结果不完整：部分索引未能及时响应。",
            )}
          </Notice>
        )}
        {searchedFor && (
          <p>
            {t("Did you mean ", "你是不是要找：")}
            <a href={searchHref(request, { q: searchedFor.query })}>
              <strong>{searchedFor.query}</strong>
            </a>
            {t("? These are its results. Search instead for ", "？以下是它的结果。仍然搜索：")}
            <a href={searchHref(request, { rewrite: "false" })}>{answer.query}</a>
          </p>
        )}
        {total === 0 ? (
          <Empty icon="search" title={t("Nothing was found", "没有找到结果")}>
            {t("Try fewer or other words, or remove a filter.", "请减少或更换关键词，或去掉筛选条件。")}
          </Empty>
        ) : (
          <div class="row">
            <span class="muted grow" role="status">
              {counted(total, "result", "条结果")}
            </span>
            <Choice
              label={t("Order", "排序")}
              options={{
                "": t("Best first", "按相关度"),
                date: t("Newest first", "最新优先"),
                oldest: t("Oldest first", "最早优先"),
              }}
              value={request.sort ?? ""}
              onChange={(sort) => go(searchHref(request, { sort }))}
            />
          </div>
        )}
        <ol class="hits plain-list">
          {hits.map((hit) => (
            <Hit key={hit.id} hit={hit} query={searchedFor?.query ?? answer.query} />
          ))}
        </ol>
        {total > HITS_A_PAGE && (
          <Pager
            page={page}
            pages={Math.ceil(total / HITS_A_PAGE)}
            onPrevious={page > 1 ? turn(page - 1) : undefined}
            onNext={page * HITS_A_PAGE < total ? turn(page + 1) : undefined}
          />
        )}
        {total > 0 && <Related query={searchedFor?.query ?? answer.query} />}
      </div>
      {facets && total > 0 && <FacetLists facets={facets} request={request} />}
    </div>
  );
}

function Hit({ hit: { id, fields, html }, query }: { hit: SearchAnswer["hits"][number]; query: string }): VNode {
  // A click that is not recorded only fails to raise the hit.
  const recordClick = (): void => void send("POST", path`search/clicks`, { query, id }).catch(() => undefined);
  return (
    <li>
      <h2>
        <a href={href(["search", "document"], { id })} onClick={recordClick}>
          <Marked html={html?.title ?? ""} otherwise={fields.title ?? fields.url ?? id} />
        </a>
      </h2>
      <p>
        <Marked html={html?.snippet ?? ""} otherwise={fields.describe ?? ""} />
      </p>
      <div class="row muted">
        {fields.kind && <Badge>{fields.kind}</Badge>}
        {[fields.source, fields.author, fields.date?.slice(0, 10)].filter(Boolean).join(" · ")}
        {fields.url?.startsWith("http") && <OutsideLink url={fields.url} />}
      </div>
    </li>
  );
}

/** Takes only text and `<mark>` from the server's markup, so nothing scraped ever becomes an element here. */
function Marked({ html, otherwise }: { html: string; otherwise: string }): VNode {
  const nodes = [...new DOMParser().parseFromString(`<body>${html}`, "text/html").body.childNodes];
  const parts = nodes.map(({ nodeName, textContent }) =>
    nodeName === "MARK" ? <mark>{textContent}</mark> : textContent,
  );
  return <>{html ? parts : otherwise}</>;
}

function Related({ query }: { query: string }): VNode | null {
  const data = useGet<{ items: Suggestion[] }>(path`search/related`, { q: query }).data?.items ?? [];
  return data.length === 0 ? null : (
    <section class="stack close">
      <h2>{t("Related searches", "相关搜索")}</h2>
      <div class="chips">
        {data.map(({ query: q, hits }) => (
          <a key={q} class="chip" href={searchHref({ q })}>
            {q} <small>{hits}</small>
          </a>
        ))}
      </div>
    </section>
  );
}
