import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Scheduled, Timing } from "../../authoring/rule-text/schedule.ts";
import { ApiError, path, send } from "../lib/api.ts";
import { useResource } from "../lib/resource.ts";
import { formatTime, t } from "../lib/text.ts";
import { Dialog } from "../ui/dialog.tsx";
import { Choice, Field, Form } from "../ui/form.tsx";
import { Loaded, Notice } from "../ui/states.tsx";

const TYPING_PAUSE_MS = 200;

interface Entries {
  kind: "never" | "every" | "daily" | "weekly" | "cron";
  amount: string;
  unit: "m" | "h" | "d";
  time: string;
  /** From 0 for Sunday. */
  days: number[];
  expression: string;
  timezone: string;
}

function entriesOf({ autotime, timezone }: Timing): Entries {
  const entries: Entries = {
    kind: "cron",
    amount: "1",
    unit: "h",
    time: "07:00",
    days: [1],
    expression: autotime,
    timezone,
  };
  const clock = (hour: string, minute = "0"): string => `${hour.padStart(2, "0")}:${minute.padStart(2, "0")}`;
  if (autotime === "" || autotime === "-1") return { ...entries, kind: "never", expression: "" };
  const [, amount, unit] = /^every (\d+)([mhd])$/.exec(autotime) ?? [];
  if (amount) return { ...entries, kind: "every", amount, unit: unit as Entries["unit"] };
  const [, hour, minute] = /^(\d\d?)(?::(\d\d))?$/.exec(autotime) ?? [];
  if (hour) return { ...entries, kind: "daily", time: clock(hour, minute) };
  const [, weeklyMinute, weeklyHour, days] = /^(\d\d?) (\d\d?) \* \* ([0-6](?:,[0-6])*)$/.exec(autotime) ?? [];
  if (!weeklyHour || !days) return entries;
  return { ...entries, kind: "weekly", time: clock(weeklyHour, weeklyMinute), days: days.split(",").map(Number) };
}

/** Nothing while the form lacks a part of it. */
function timingOf({ kind, amount, unit, time, days, expression, timezone }: Entries): Timing | undefined {
  const [hour, minute] = time.split(":").map(Number);
  const autotime = {
    never: "",
    every: amount ? `every ${amount}${unit}` : undefined,
    daily: time || undefined,
    weekly: time && days.length > 0 ? `${minute} ${hour} * * ${days.toSorted().join(",")}` : undefined,
    cron: expression.trim() || undefined,
  }[kind];
  return autotime === undefined ? undefined : { autotime, timezone };
}

const mistakes = (): Partial<Record<string, string>> => ({
  "bad-autotime": t("This is no schedule, or one that never comes.", "这不是有效的运行计划，或永远不会触发。"),
  "bad-timezone": t("Choose a time zone from the list.", "请从列表中选择时区。"),
});

interface ScheduleProps {
  text: string;
  task: string;
  /** Says what becomes of the rule. */
  verb: string;
  onSet: (text: string) => unknown;
  onClose: () => void;
}

const ask = (text: string, task: string, timing?: Timing, signal?: AbortSignal): Promise<Scheduled> =>
  send<Scheduled>("POST", path`trials/schedule`, { text, task, timing }, signal).catch((error: unknown) => {
    const mistake = error instanceof ApiError ? mistakes()[error.code] : undefined;
    throw mistake ? new Error(mistake) : error;
  });

export function ScheduleDialog(props: ScheduleProps): VNode {
  const { text, task, onClose } = props;
  const present = useResource(task, (signal) => ask(text, task, undefined, signal));
  return (
    <Dialog title={t(`When ${task} runs`, `${task} 的运行计划`)} onClose={onClose}>
      <Loaded from={present}>{(timing) => <ScheduleForm {...props} present={timing} />}</Loaded>
    </Dialog>
  );
}

function ScheduleForm({ text, task, verb, onSet, onClose, present }: ScheduleProps & { present: Timing }): VNode {
  const [entries, setEntries] = useState(() => entriesOf(present));
  const set = (change: Partial<Entries>): void => setEntries((before) => ({ ...before, ...change }));
  const typed = (name: "amount" | "time" | "expression" | "timezone") => ({
    value: entries[name],
    onInput: (event: { currentTarget: HTMLInputElement }) => set({ [name]: event.currentTarget.value }),
  });
  const { kind, unit, days } = entries;
  const timing = timingOf(entries);
  const preview = useResource(timing && JSON.stringify(timing), (signal) => ask(text, task, timing, signal), {
    delayMs: TYPING_PAUSE_MS,
  });
  const submit = async (): Promise<void> => {
    if (!timing) throw new Error(t("Choose at least one day.", "请至少选择一天。"));
    await onSet((await ask(text, task, timing)).text);
    onClose();
  };
  const kinds = {
    never: t("Only by hand", "仅手动运行"),
    every: t("At an interval", "按固定间隔"),
    daily: t("Every day", "每天"),
    weekly: t("On some days of the week", "每周的某几天"),
    cron: t("By a cron expression", "按 cron 表达式"),
  };
  const dayNames = t("Sun Mon Tue Wed Thu Fri Sat", "周日 周一 周二 周三 周四 周五 周六").split(" ");

  return (
    <Form submit={verb} onSubmit={submit}>
      <Field label={t("It runs", "运行方式")}>
        <Choice
          label={t("It runs", "运行方式")}
          options={kinds}
          value={kind}
          onChange={(next) => set({ kind: next })}
        />
      </Field>
      {kind === "every" && (
        <div class="row">
          <input type="number" min={1} max={9999} required aria-label={t("Every", "间隔")} {...typed("amount")} />
          <Choice
            label={t("Unit", "单位")}
            options={{ m: t("minutes", "分钟"), h: t("hours", "小时"), d: t("days", "天") }}
            value={unit}
            onChange={(next) => set({ unit: next })}
          />
        </div>
      )}
      {kind === "weekly" && (
        <div class="row" role="group" aria-label={t("Days", "星期")}>
          {[1, 2, 3, 4, 5, 6, 0].map((day) => (
            <label class="check" key={day}>
              <input
                type="checkbox"
                checked={days.includes(day)}
                onChange={() =>
                  set({ days: days.includes(day) ? days.filter((other) => other !== day) : [...days, day] })
                }
              />
              {dayNames[day]}
            </label>
          ))}
        </div>
      )}
      {(kind === "daily" || kind === "weekly") && (
        <Field label={t("At", "时间")}>
          <input type="time" required {...typed("time")} />
        </Field>
      )}
      {kind === "cron" && (
        <Field label={t("Expression", "表达式")} hint={t("Minute, hour, day, month, weekday", "分、时、日、月、星期")}>
          <input required placeholder="30 7 * * 1-5" {...typed("expression")} />
        </Field>
      )}
      {kind !== "never" && (
        <Field
          label={t("Time zone", "时区")}
          hint={t(
            "Empty means the server's. The task's dates are read in it too.",
            "留空则使用服务器时区。任务中的日期也按此时区解读。",
          )}
        >
          <input list="time-zones" {...typed("timezone")} />
          <datalist id="time-zones">
            {Intl.supportedValuesOf("timeZone").map((zone) => (
              <option key={zone} value={zone} />
            ))}
          </datalist>
        </Field>
      )}
      {preview.error && <Notice tone="bad">{preview.error.message}</Notice>}
      {preview.data && <NextTimes {...preview.data} />}
    </Form>
  );
}

function NextTimes({ next, zone }: Scheduled): VNode | null {
  if (next.length === 0) return null;
  const title = t(`The next times, in ${zone}`, `接下来的运行时间（${zone}）`);
  return (
    <section aria-label={title}>
      <strong>{title}</strong>
      <ol>
        {next.map((time) => (
          <li key={time}>{formatTime(time, { timeZone: zone, dateStyle: "full", timeStyle: "short" })}</li>
        ))}
      </ol>
    </section>
  );
}
