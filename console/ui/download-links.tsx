import type { VNode } from "preact";
import { type Query, queryString } from "../lib/location.ts";
import { t } from "../lib/text.ts";
import { Icon } from "./icon.tsx";

/** A link for each format, which the address takes as `format`. */
export function DownloadLinks({
  address,
  formats,
  query,
}: {
  address: string;
  formats: string[];
  query?: Query;
}): VNode {
  return (
    <div class="downloads" role="group" aria-label={t("Export", "导出")}>
      <Icon name="download" />
      {formats.map((format) => (
        <a key={format} href={address + queryString({ ...query, format })} download>
          {format.toUpperCase()}
        </a>
      ))}
    </div>
  );
}
