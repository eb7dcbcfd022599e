import type { VNode } from "preact";
import { useLeaveWarning } from "../lib/drafts.ts";
import type { Place } from "../lib/location.ts";
import { Bench } from "./bench.tsx";
import { draftedFiles } from "./drafts.ts";
import { Start } from "./start.tsx";

export default function Workbench({ segments, query }: Place): VNode {
  const [file, url] = [query.get("file"), query.get("url") ?? ""];
  const task = query.get("task") ?? undefined;
  useLeaveWarning(() => draftedFiles().length > 0);
  return segments[1] === "edit" && file ? (
    <Bench key={`${file} ${task}`} file={file} task={task} />
  ) : (
    <Start key={url} url={url} />
  );
}
