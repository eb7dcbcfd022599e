import type { VNode } from "preact";
import type { Place } from "../lib/location.ts";
import { Bench } from "./bench.tsx";
import { Start } from "./start.tsx";

export default function Workbench({ segments, query }: Place): VNode {
  const [file, url] = [query.get("file"), query.get("url") ?? ""];
  const task = query.get("task") ?? undefined;
  return segments[1] === "edit" && file ? (
    <Bench key={`${file} ${task}`} file={file} task={task} />
  ) : (
    <Start key={url} url={url} />
  );
}
