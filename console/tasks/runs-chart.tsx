import type { VNode } from "preact";
import type { TaskStatus } from "../../services/tasks/schemas.ts";
import { formatNumber, formatTime, t } from "../lib/text.ts";

type Run = TaskStatus["recentRuns"][number];

const SLOTS = { small: 14, large: 30 };
const seriesNames = (): Record<"new" | "changed" | "unchanged" | "waiting" | "failed", string> => ({
  new: t("New", "新增"),
  changed: t("Changed", "更新"),
  unchanged: t("Unchanged", "未变"),
  waiting: t("To review", "待审核"),
  failed: t("Failed", "失败"),
});

/** Records for each run, the newest at the right. */
export function RunsChart({ runs: all, size }: { runs: Run[]; size: keyof typeof SLOTS }): VNode {
  const series = Object.entries(seriesNames()) as [keyof ReturnType<typeof seriesNames>, string][];
  const runs = all
    .slice(-SLOTS[size])
    .map((run) => ({ ...run, records: { ...run.records, waiting: run.review.waiting } }));
  type Shown = (typeof runs)[number];
  const totalOf = ({ records }: Shown): number => series.reduce((sum, [name]) => sum + records[name], 0);
  const most = Math.max(1, ...runs.map(totalOf));
  const describe = (run: Shown): string =>
    [formatTime(run.startedAt), ...series.map(([name, text]) => `${text}: ${formatNumber(run.records[name])}`)].join(
      "\n",
    );
  return (
    <figure class={`chart ${size}`}>
      <div
        class="bars"
        role="img"
        aria-label={`${t("Records for each run", "每次运行的记录数")}: ${runs.map(totalOf).join(", ")}`}
        data-most={formatNumber(most)}
      >
        {Array.from({ length: SLOTS[size] - runs.length }, () => (
          <div />
        ))}
        {runs.map((run) => (
          <div key={run.run} class={`run-${run.status}`} title={describe(run)}>
            {series.map(
              ([name]) =>
                run.records[name] > 0 && <i class={name} style={{ height: `${(100 * run.records[name]) / most}%` }} />,
            )}
          </div>
        ))}
      </div>
      {size === "large" && (
        <figcaption class="row">
          {series.map(([name, text]) => (
            <small key={name}>
              <i class={name} /> {text}
            </small>
          ))}
        </figcaption>
      )}
    </figure>
  );
}
