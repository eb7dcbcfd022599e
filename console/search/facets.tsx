import type { VNode } from "preact";
import type { Facets } from "../../search/query/facets.ts";
import { formatNumber, t } from "../lib/text.ts";
import { searchHref, type SearchRequest } from "./request.ts";

const MOST_VALUES = 10;

export const facetTitles = (): Record<keyof Facets, string> => ({
  source: t("Source", "来源"),
  kind: t("Kind", "类型"),
  date: t("Month", "月份"),
});

export function FacetLists({ facets, request }: { facets: Facets; request: SearchRequest }): VNode {
  const names = Object.keys(facetTitles()) as (keyof Facets)[];
  return (
    <aside class="facets" aria-label={t("Narrow the results", "筛选结果")}>
      {names.map(
        (name) =>
          facets[name].length > 0 && (
            <section key={name}>
              <h2>{facetTitles()[name]}</h2>
              {facets[name].slice(0, MOST_VALUES).map(({ value, count }) => (
                <a
                  key={value}
                  href={searchHref(request, { [name]: request[name] === value ? undefined : value })}
                  aria-current={request[name] === value}
                >
                  <span>{value}</span>
                  <small>{formatNumber(count)}</small>
                </a>
              ))}
            </section>
          ),
      )}
    </aside>
  );
}
