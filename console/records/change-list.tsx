import { diffArrays } from "diff";
import type { VNode } from "preact";
import type { ChangePage } from "../../services/tasks/schemas.ts";
import { href } from "../lib/location.ts";
import { formatTime, formatValue, t } from "../lib/text.ts";
import { Badge, type Tone } from "../ui/states.tsx";
import { type Column, Table } from "../ui/table.tsx";

type Change = ChangePage["items"][number];

/** A value up to this long is shown whole, before and after. Of a longer one, only the changed words are. */
const SHORT_VALUE = 60;
const CONTEXT = 30;
const LONGEST_PART = 400;
const MOST_DIFFERENCES = 300;
const WORDS = /[\p{Script=Latin}\p{N}]+|[^]/gu;

export const changeNames = (): Record<Change["change"], [Tone, string]> => ({
  new: ["good", t("New", "新增")],
  changed: ["info", t("Changed", "有变化")],
  missing: ["warn", t("Missing", "已消失")],
});

/** With `task`, each change names its record and leads to it. */
export function ChangeList({
  page: { items, columns },
  task,
  empty,
}: {
  page: ChangePage;
  task?: string;
  empty: string;
}): VNode {
  const named = columns.findLast(({ key }) => /title|name|标题|名称/i.test(key)) ?? columns[0];
  const record: Column<Change> = {
    title: t("Record", "记录"),
    kind: "clip",
    cell: ({ hashcode, record, url }) => (
      <a href={href(["tasks", task ?? "", "record"], { id: hashcode })}>
        {formatValue(record[named?.name ?? ""]).slice(0, LONGEST_PART) || url || hashcode}
      </a>
    ),
  };
  return (
    <Table
      stacks
      label={t("Changes", "变更列表")}
      empty={empty}
      rows={items}
      keyOf={({ id }) => id}
      columns={[
        { title: t("Time", "时间"), kind: "tight", cell: ({ at }) => formatTime(at) },
        { title: t("Run", "运行"), kind: "tight", cell: ({ run }) => run },
        {
          title: t("Change", "变更"),
          kind: "tight",
          cell: ({ change, returned }) => (
            <Badge tone={changeNames()[change][0]}>
              {returned ? t("Back again", "重新出现") : changeNames()[change][1]}
            </Badge>
          ),
        },
        ...(task === undefined ? [] : [record]),
        {
          title: t("What changed", "变化内容"),
          kind: "long",
          cell: (change) => <Differences change={change} showsAll={task === undefined} />,
        },
      ]}
    />
  );
}

/** With `showsAll`, a record that is new or missing shows its values. */
function Differences({ change: { record, old }, showsAll }: { change: Change; showsAll: boolean }): VNode {
  const isShown = (name: string): boolean =>
    old || showsAll ? formatValue(old?.[name]) !== formatValue(record[name]) : false;
  return (
    <dl class="differences">
      {Object.keys(record)
        .filter(isShown)
        .map((name) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>
              {old ? (
                <Difference before={formatValue(old[name])} after={formatValue(record[name])} />
              ) : (
                shortened(formatValue(record[name]), SHORT_VALUE)
              )}
            </dd>
          </div>
        ))}
    </dl>
  );
}

function Difference({ before, after }: { before: string; after: string }): VNode {
  const isLong = Math.min(before.length, after.length) > SHORT_VALUE;
  const parts =
    isLong && diffArrays(before.match(WORDS) ?? [], after.match(WORDS) ?? [], { maxEditLength: MOST_DIFFERENCES });
  if (!parts) {
    const [was, is] = [before, after].map((text) => shortened(text, LONGEST_PART) || t("(empty)", "（空）"));
    return (
      <>
        <del>{was}</del> → <ins>{is}</ins>
      </>
    );
  }
  return (
    <>
      {parts.map(({ added, removed, value }) => {
        const text = shortened(value.join(""), added || removed ? LONGEST_PART : 2 * CONTEXT);
        return added ? <ins>{text}</ins> : removed ? <del>{text}</del> : text;
      })}
    </>
  );
}

/** Keeps both ends, which are next to what has changed. */
function shortened(text: string, most: number): string {
  return text.length > most ? `${text.slice(0, most / 2)} … ${text.slice(-most / 2)}`.toWellFormed() : text;
}
