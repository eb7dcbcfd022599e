import type { VNode } from "preact";
import type { TaskDetail } from "../../services/tasks/schemas.ts";
import { t } from "../lib/text.ts";
import { Choice } from "../ui/form.tsx";

export function DatabaseChoice(props: {
  task: TaskDetail;
  chosen: string | null;
  onChoose: (database: string) => void;
}): VNode | null {
  const { databases } = props.task;
  return databases.length < 2 ? null : (
    <Choice<string>
      label={t("Database", "数据库")}
      options={Object.fromEntries(databases.map((each) => [each.id, each.table ?? each.id]))}
      value={props.chosen ?? databases.find(({ isDefault }) => isDefault)?.id}
      onChange={props.onChoose}
    />
  );
}
