import type { Problem } from "../../../engine/contracts/run-store.ts";
import type { RunSummary } from "../../../engine/run/summary.ts";
import { formatDuration } from "../../../engine/time.ts";
import { translate } from "../../../messages/translate.ts";
import { plural } from "../../../services/text.ts";
import { say, showStatus } from "../output.ts";

const LIVE_INTERVAL_MS = 200;
const PLAIN_INTERVAL_MS = 10_000;

/** Shows how runs are doing: one live line on a terminal, and a plain line now and then otherwise. Gives its stop. */
export function showProgress(summaries: () => RunSummary[]): () => void {
  const isLive = process.stderr.isTTY && process.env.TERM !== "dumb";
  const line = ({ task, pages, records }: RunSummary): string => {
    const failed = pages.failed + records.failed;
    return `${task}: ${plural(pages.fetched, "page")}, ${plural(records.new + records.changed + records.unchanged, "record")}${failed ? `, ${failed} failed` : ""}`;
  };
  const show = (): void =>
    isLive ? showStatus(summaries().map(line).map(translate).join(" | ")) : summaries().map(line).forEach(say);
  const timer = setInterval(show, isLive ? LIVE_INTERVAL_MS : PLAIN_INTERVAL_MS);
  return () => {
    clearInterval(timer);
    if (isLive) showStatus("");
  };
}

export function describeProblem({ kind, filter, url, code, message }: Problem): string {
  if (code === "no-match") return message;
  const what = { page: "page failed", record: "record failed", gone: "gone", forbidden: "skipped" }[kind];
  return `${what}: ${url ? `${url} ` : ""}(filter ${filter}): ${message}`;
}

export function describeSummary(
  { task, run, status, pages, files, filters, records, databases, review, drift }: RunSummary,
  elapsedMs: number,
): string {
  const some = (counts: Record<string, number>): string[] =>
    Object.entries(counts).flatMap(([label, count]) => (count > 0 ? `${count} ${label}` : []));
  const { fetched, skipped, gone, forbidden, failed } = pages;
  const rows = Object.entries(filters).map(
    ([id, { rows: kept, dropped }]) => `${id} ${kept}${dropped ? translate(` (${dropped} dropped)`) : ""}`,
  );
  const outcome = {
    ok: "finished",
    failed: "finished with failures",
    interrupted: "was stopped",
    running: "is running",
    abandoned: "was abandoned",
  }[status];
  const stored = (counts: RunSummary["databases"][string]): string =>
    `${counts.new} new, ${counts.changed} changed, ${counts.unchanged} unchanged${some({
      missing: counts.missing,
      duplicate: counts.duplicate,
    })
      .map((text) => `, ${text}`)
      .join("")}`;
  const each = Object.entries(databases);
  return [
    `${task}: run ${run} ${outcome} after ${formatDuration(elapsedMs)}`,
    `  pages    ${[`${fetched} fetched`, ...some({ "not revisited": skipped, gone, "forbidden by robots.txt": forbidden, failed })].join(", ")}`,
    ...(files > 0 ? [`  files    ${files} downloaded`] : []),
    `  rows     ${rows.join(", ")}`,
    `  records  ${stored(records)}, ${records.failed} failed`,
    ...(each.length > 1 ? each.map(([id, counts]) => `           database "${id}": ${stored(counts)}`) : []),
    ...(records.untaken > 0
      ? [`           no statement took ${plural(records.untaken, "changed record")}; add <sql when="changed">`]
      : []),
    ...(records.held > 0
      ? [`           ${plural(records.held, "record")} kept values that the run did not find, because of the drift`]
      : []),
    ...(review.waiting + review.rejected > 0
      ? [`  review   ${[`${review.waiting} waiting`, ...some({ rejected: review.rejected })].join(", ")}`]
      : []),
    ...drift.map(({ message }) => `  drift    ${message}`),
  ].join("\n");
}
