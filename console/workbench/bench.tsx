import type { VNode } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Language } from "../../app/server/parts/console/language.ts";
import type { TrialAnswer } from "../../app/server/parts/explain/trials.ts";
import type { FilterReport, TrialReport } from "../../authoring/trial/report.ts";
import type { RuleDocument } from "../../services/tasks/schemas.ts";
import { ApiError, get, path, send } from "../lib/api.ts";
import { preferences } from "../lib/preferences.ts";
import { useResource } from "../lib/resource.ts";
import { t } from "../lib/text.ts";
import { Button } from "../ui/button.tsx";
import { Choice } from "../ui/form.tsx";
import { Page } from "../ui/layout.tsx";
import { Badge, Empty, Loaded, Loading, Notice } from "../ui/states.tsx";
import { attempt } from "../ui/toasts.tsx";
import { Editor, type Remark } from "./editor.tsx";
import { Conflict, FileActions, saveRule } from "./file-actions.tsx";
import { Remarks, remarksOf } from "./remarks.tsx";
import { readRuleFile, useRuleFile } from "./rule-file.ts";
import { ScheduleDialog } from "./schedule-form.tsx";
import { type Focus, TrialPanes } from "./trial-panes.tsx";

const TYPING_PAUSE_MS = 400;

export function Bench({ file, task }: { file: string; task: string | undefined }): VNode {
  const opened = useResource(file, () => Promise.all([readRuleFile(file), get<{ items: Language }>(path`language`)]));
  if (opened.data)
    return <OpenBench file={file} task={task} document={opened.data[0]} language={opened.data[1].items} />;
  return (
    <Page title={file}>
      <Loaded from={opened}>{() => null}</Loaded>
    </Page>
  );
}

function OpenBench(props: {
  file: string;
  task: string | undefined;
  document: RuleDocument | undefined;
  language: Language;
}): VNode {
  const { file } = props;
  const rule = useRuleFile(file, props.document);
  const [task, setTask] = useState(props.task);
  const [focus, setFocus] = useState<Focus | { line: number }>({});
  const [reveal, setReveal] = useState<{ line: number }>();
  const order = { file, text: rule.text, task };
  // The cache is for someone who is typing. What it has from an earlier visit may no longer be what the site gives.
  const renewed = useRef(new Set<string | undefined>()).current;
  const tryRule = async (signal: AbortSignal): Promise<TrialAnswer & { order: typeof order }> => {
    const tried = await send<TrialAnswer>("POST", path`trials`, { ...order, refresh: !renewed.has(task) }, signal);
    if (tried.trial) renewed.add(task).add(tried.trial.task);
    return { order, ...tried };
  };
  const answer = useResource(JSON.stringify(order), tryRule, { delayMs: TYPING_PAUSE_MS, keepsLast: true });
  // Half-typed text is often no rule, and the page and rows should not vanish meanwhile.
  const lastGood = useRef<{ order: typeof order; trial: TrialReport }>(null);
  if (answer.data?.trial) lastGood.current = { order: answer.data.order, trial: answer.data.trial };
  const filters = lastGood.current?.trial.filters ?? [];
  const remarks = useMemo<Remark[]>(
    () => (answer.data ? remarksOf(answer.data) : []),
    [answer.data, preferences.language],
  );
  const tasks = answer.data?.tasks ?? [];
  // An edit may rename or remove the task that was chosen.
  const isTaskGone = answer.error instanceof ApiError && answer.error.code === "unknown-task";
  useEffect(() => void (isTaskGone && setTask(undefined)), [isTaskGone]);

  const shownTask = task ?? tasks[0];
  const [isScheduling, setScheduling] = useState(false);

  const fetchAgain = (): void => {
    renewed.clear();
    answer.reload();
  };
  const moveTo = (line: number): void => {
    const here = taskAt(line, rule.text);
    if (here !== undefined && here !== shownTask && tasks.includes(here)) setTask(here);
    setFocus({ line });
  };

  return (
    <Page
      full
      title={file}
      note={rule.isChanged && <Badge tone="warn">{t("Not saved", "未保存")}</Badge>}
      actions={
        <>
          {answer.isLoading && <span class="spinner" />}
          {tasks.length > 1 && (
            <Choice<string>
              label={t("Task", "任务")}
              options={Object.fromEntries(tasks.map((id) => [id, id]))}
              value={task}
              onChange={setTask}
            />
          )}
          <Button icon="retry" onClick={fetchAgain}>
            {t("Fetch again", "重新抓取")}
          </Button>
          <Button disabled={shownTask === undefined} onClick={() => setScheduling(true)}>
            {t("Schedule", "运行计划")}
          </Button>
          <FileActions file={file} rule={rule} task={shownTask} isOneOfSeveral={tasks.length > 1} />
        </>
      }
    >
      {rule.isInConflict && <Conflict rule={rule} />}
      {isScheduling && shownTask !== undefined && (
        <ScheduleDialog
          text={rule.text}
          task={shownTask}
          verb={t("Put in the rule", "写入规则")}
          onSet={rule.edit}
          onClose={() => setScheduling(false)}
        />
      )}
      <div class="bench" aria-busy={answer.isLoading}>
        <div class="stack">
          <Editor
            text={rule.text}
            language={props.language}
            references={filters.flatMap(({ id, keys }) => [...keys.map((key) => `${id}.${key.id}`), `${id}._url`])}
            remarks={answer.isLoading ? undefined : remarks}
            reveal={reveal}
            onChange={rule.edit}
            onLine={moveTo}
            onSave={() => void attempt(() => saveRule(rule))}
          />
          {answer.error && <Notice tone="bad">{answer.error.message}</Notice>}
          {answer.data && <Remarks remarks={remarks} onLine={(line) => setReveal({ line })} />}
        </div>
        {lastGood.current ? (
          <TrialPanes
            {...lastGood.current}
            text={rule.text}
            focus={"line" in focus ? focusAt(focus.line, filters) : focus}
            onFocus={setFocus}
            onEdit={rule.edit}
          />
        ) : answer.isLoading ? (
          <Loading label={t("Fetching a few pages…", "正在抓取几个页面…")} />
        ) : (
          <Empty
            icon="code"
            title={t("The pages and rows appear once the rule is valid", "规则无误后，这里会显示页面和提取结果")}
          />
        )}
      </div>
    </Page>
  );
}

/** The id of the task that a line of the rule belongs to. */
function taskAt(line: number, text: string): string | undefined {
  const end = text.split("\n", line).join("\n").length;
  const openings = [...text.matchAll(/<!--[^]*?-->|<task\b(?:[^<>]*?\sid\s*=\s*["']([^"']*)|\s*>\s*<id>([^<]*))/gi)];
  const [, attribute, element] =
    openings.findLast(({ 0: found, index }) => index < end && !found.startsWith("<!")) ?? [];
  return (attribute ?? element)?.trim();
}

/** The filter and the key that are written at a line of the rule. */
function focusAt(line: number, filters: FilterReport[]): Focus {
  const [filter] = filters
    .filter((each) => (each.line ?? Infinity) <= line)
    .sort((a, b) => (b.line ?? 0) - (a.line ?? 0));
  return { filter: filter?.id, key: filter?.keys.find((key) => key.line === line)?.id };
}
