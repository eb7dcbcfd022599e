// Writes sluicebox.xsd and the generated pages of docs/reference/. Run it after changing rdf/schema.ts, a command's
// help, a route or the comment of a built-in class.
import { writeFileSync } from "node:fs";
import path from "node:path";
import { createJiti } from "jiti";
import { format } from "prettier";
import { classesPage } from "./generated/classes.mjs";
import { commandsPage } from "./generated/commands.mjs";
import { routesPage } from "./generated/routes.mjs";
import { settingsPage } from "./generated/settings.mjs";
import { xsdOf } from "./generated/xsd.mjs";

const ROOT = path.join(import.meta.dirname, "..");
const load = (file) => createJiti(import.meta.url).import(path.join(ROOT, file));

/** Every element by its name, each before its children. */
function elementsFrom(name, element, found = new Map()) {
  if (!found.has(name)) found.set(name, element);
  for (const [childName, child] of Object.entries(element.children)) elementsFrom(childName, child, found);
  return found;
}

function page(source, markdown) {
  const notice = `<!-- Generated from ${source} by scripts/generate.mjs. -->`;
  return format(`${notice}\n\n${markdown}`, { parser: "markdown", printWidth: 120 });
}

/** The content of each generated file, by its path from the root. The routes are those of the build in dist/. */
export async function generate() {
  const { tasks, ALIASES } = await load("rdf/schema.ts");
  const { createProgram } = await load("app/cli/program.ts");
  const elements = elementsFrom("tasks", tasks);
  return {
    "sluicebox.xsd": xsdOf(elements, ALIASES),
    "docs/reference/settings.md": await page("rdf/schema.ts", settingsPage(elements, ALIASES)),
    "docs/reference/commands.md": await page("the commands' help", commandsPage(createProgram())),
    "docs/reference/routes.md": await page("/openapi.json", await routesPage(ROOT)),
    "docs/reference/classes.md": await page("the classes' comments", classesPage(ROOT)),
  };
}

if (process.argv[1] === import.meta.filename) {
  await import("./build.mjs");
  for (const [file, content] of Object.entries(await generate())) writeFileSync(path.join(ROOT, file), content);
}
