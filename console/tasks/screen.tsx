import type { VNode } from "preact";
import type { Place } from "../lib/location.ts";
import { RecordPage } from "../records/record-page.tsx";
import { TaskPage } from "./task-page.tsx";
import { TaskTable } from "./task-table.tsx";

export default function Tasks({ segments: [, id, tab = "overview"], query }: Place): VNode {
  if (id === undefined) return <TaskTable />;
  return tab === "record" ? (
    <RecordPage task={id} hashcode={query.get("id") ?? ""} />
  ) : (
    <TaskPage key={id} id={id} tab={tab} query={query} />
  );
}
