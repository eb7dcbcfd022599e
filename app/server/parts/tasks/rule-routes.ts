import path from "node:path";
import * as z from "zod";
import { ConflictError } from "../../../../engine/errors.ts";
import { ruleDocument, ruleFile, ruleValidation } from "../../../../services/tasks/schemas.ts";
import { validateRule } from "../../../../services/tasks/task-ids.ts";
import type { ServerContext } from "../../context.ts";
import { type Route, route } from "../../route.ts";

// The name is in the query, since proxies tamper with an escaped slash in a path.
const name = z.string().min(1).max(1000).describe("The file's name within the served folder, such as news/RDF.xml");
const text = z.string();
const { revision } = ruleDocument.shape;

const FORGET_TIMEOUT_MS = 600_000;

/** All are for admins: a rule can run code, and may hold passwords. */
export function ruleRoutes(context: ServerContext): Route[] {
  const { catalogue, editor } = context.tasks;
  return [
    route({
      method: "GET",
      path: "/api/rules",
      summary: "List the rule files, with their tasks and their mistakes",
      access: "admin",
      response: z.object({ items: z.array(ruleFile) }),
      handle: () => ({ items: catalogue.files() }),
    }),
    route({
      method: "POST",
      path: "/api/rules",
      summary: "Create a rule file. Text with a mistake is refused",
      access: "admin",
      body: z.strictObject({ name, text }),
      response: ruleDocument,
      async handle({ body, caller }) {
        const saved = await editor.save(body.name, body.text, "nothing");
        await context.audit(caller, "rule.create", body.name);
        return saved;
      },
    }),
    route({
      method: "POST",
      path: "/api/rules/validate",
      summary: "Check a rule's text as if it were that file, without saving it",
      access: "admin",
      body: z.strictObject({ name: name.default("untitled.xml"), text }),
      response: ruleValidation,
      handle: ({ body }) => validateRule(context, body.name, body.text),
    }),
    route({
      method: "POST",
      path: "/api/rules/forget",
      summary: "Drop what a deleted task has left, before a rule that takes its id is saved. Its tables stay",
      access: "admin",
      body: z.strictObject({ name, text, task: z.string() }),
      async handle({ body: { name: file, text: rule, task }, caller }) {
        if (!(await validateRule(context, file, rule)).inherited.includes(task))
          throw new ConflictError("not-inherited", `the rule takes over nothing from a deleted task "${task}"`);
        const order = { state: context.state.address, task, file: path.resolve(context.rulesFolder, file), text: rule };
        await context.operations.module("forget").forgetInherited(order, { timeoutMs: FORGET_TIMEOUT_MS });
        await context.audit(caller, "task.forget", task);
      },
    }),
    route({
      method: "GET",
      path: "/api/rules/file",
      summary: "Read a rule file",
      access: "admin",
      query: z.object({ name }),
      response: ruleDocument,
      handle: ({ query }) => editor.read(query.name),
    }),
    route({
      method: "PUT",
      path: "/api/rules/file",
      summary: "Change a rule file. Text with a mistake is refused, and so is a change to an older revision",
      access: "admin",
      query: z.object({ name }),
      body: z.strictObject({ text, revision }),
      response: ruleDocument,
      async handle({ query, body, caller }) {
        const saved = await editor.save(query.name, body.text, { revision: body.revision });
        await context.audit(caller, "rule.save", query.name);
        return saved;
      },
    }),
    route({
      method: "DELETE",
      path: "/api/rules/file",
      summary: "Delete a rule file. Its tasks stop, and their records and history are kept",
      access: "admin",
      query: z.object({ name, revision: revision.optional() }),
      async handle({ query, caller }) {
        await editor.remove(query.name, query.revision === undefined ? "anything" : { revision: query.revision });
        await context.audit(caller, "rule.delete", query.name);
      },
    }),
  ];
}
