import * as z from "zod";
import { BUILT_INS } from "../../../../filters/built-ins.ts";
import { type ElementSchema, tasks } from "../../../../rdf/schema.ts";
import { route } from "../../route.ts";

const LANGUAGE = z.array(
  z.object({
    name: z.string(),
    doc: z.string(),
    children: z.array(z.string()),
    settings: z.array(z.object({ name: z.string(), doc: z.string(), choices: z.array(z.string()) })),
  }),
);
export type Language = z.infer<typeof LANGUAGE>;

function elementsFrom(name: string, { doc, settings, children }: ElementSchema): Language {
  const described = Object.entries(settings).map(([setting, { doc, choices = [] }]) => ({
    name: setting,
    doc,
    choices: name === "filter" && setting === "class" ? Object.keys(BUILT_INS) : [...choices],
  }));
  const below = Object.entries(children).flatMap(([child, element]) => elementsFrom(child, element));
  return [{ name, doc, children: Object.keys(children), settings: described }, ...below];
}

export const languageRoute = route({
  method: "GET",
  path: "/api/language",
  summary: "List the elements of the rule language and their settings, for an editor to offer",
  access: "reader",
  response: z.object({ items: LANGUAGE }),
  handle: () => ({
    items: [...new Map(elementsFrom("tasks", tasks).map((element) => [element.name, element])).values()],
  }),
});
