import * as z from "zod";
import { acceptDrift } from "../../../../engine/drift/memory.ts";
import { ScheduleBook } from "../../../../services/tasks/schedule-book.ts";
import {
  chore,
  taskDetail,
  taskList,
  taskParams,
  type TaskStatus,
  taskStatus,
} from "../../../../services/tasks/schemas.ts";
import { brokenFilesOf, statusOf } from "../../../../services/tasks/status.ts";
import { isoTime, shapeOf, shownTo } from "../../../../services/tasks/views.ts";
import type { Caller } from "../../../../services/users/roles.ts";
import type { ServerContext } from "../../context.ts";
import { type Route, route } from "../../route.ts";

export function taskRoutes(context: ServerContext): Route[] {
  const { tasks } = context;
  const show = async (id: string, caller: Caller): Promise<TaskStatus> =>
    shownTo(caller, await statusOf(context, tasks.get(id)));
  const noted = async (id: string, caller: Caller, action: string, detail?: string): Promise<TaskStatus> => {
    await context.audit(caller, action, id, detail);
    return show(id, caller);
  };
  return [
    route({
      method: "GET",
      path: "/api/tasks",
      summary: "List the tasks, each with its health, its schedule and its last run",
      access: "reader",
      response: taskList,
      async handle({ caller }) {
        const items: TaskStatus[] = [];
        for (const task of tasks.list()) items.push(shownTo(caller, await statusOf(context, task)));
        return { items, brokenFiles: brokenFilesOf(context).map((file) => shownTo(caller, file)) };
      },
    }),
    route({
      method: "GET",
      path: "/api/tasks/:id",
      summary: "Show a task, with its filter tree, columns and databases",
      access: "reader",
      params: taskParams,
      response: taskDetail,
      handle: async ({ params: { id }, caller }) => ({ ...shapeOf(tasks.get(id).plan), ...(await show(id, caller)) }),
    }),
    route({
      method: "POST",
      path: "/api/tasks/:id/start",
      summary: "Ask for a run. One that was stopped or cut short is resumed",
      access: "editor",
      params: taskParams,
      body: z.strictObject({
        mode: z
          .enum(["fresh", "retry"])
          .optional()
          .describe("`fresh` abandons a half-done run; `retry` takes up only the last run's failures"),
      }),
      response: taskStatus,
      async handle({ params: { id }, body: { mode }, caller }) {
        await tasks.start(id, { by: caller.name, mode });
        return noted(id, caller, "task.start", mode);
      },
    }),
    route({
      method: "POST",
      path: "/api/tasks/:id/stop",
      summary: "Stop the run in hand, on every node. The task's next run goes on from there",
      access: "editor",
      params: taskParams,
      response: taskStatus,
      async handle({ params: { id }, caller }) {
        await tasks.control.stop(tasks.get(id));
        return noted(id, caller, "task.stop");
      },
    }),
    route({
      method: "PUT",
      path: "/api/tasks/:id/schedule",
      summary: "Pause a task's schedule, or let it go on",
      access: "editor",
      params: taskParams,
      body: z.strictObject({ paused: z.boolean() }),
      response: taskStatus,
      async handle({ params: { id }, body: { paused }, caller }) {
        await tasks.control.pause(tasks.get(id), paused ? caller.name : null);
        return noted(id, caller, paused ? "task.pause" : "task.unpause");
      },
    }),
    route({
      method: "POST",
      path: "/api/tasks/:id/drift/accept",
      summary: "Take the next run's row counts and fill rates as the new normal",
      access: "editor",
      params: taskParams,
      async handle({ params, caller }) {
        await acceptDrift(context.store, tasks.get(params.id).plan.id);
        await context.audit(caller, "drift.accept", params.id);
      },
    }),
    route({
      method: "GET",
      path: "/api/chores",
      summary: "List the housekeeping, with its next and last times",
      access: "admin",
      response: z.object({ items: z.array(chore) }),
      async handle() {
        const entries = await new ScheduleBook(context.db).all();
        const items = tasks.chores.map(({ name: key, isLocal, chore: { name, autotime } }) => {
          const { due, startedAt, endedAt, error = null } = entries.get(key) ?? {};
          const times = { nextRun: isoTime(due), lastStartedAt: isoTime(startedAt), lastEndedAt: isoTime(endedAt) };
          return { name, autotime, onEveryNode: isLocal, ...times, error };
        });
        return { items };
      },
    }),
  ];
}
