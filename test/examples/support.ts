import { cpSync } from "node:fs";
import path from "node:path";
import { onTestFinished } from "vitest";
import { serveFolder } from "../../examples/serve.mjs";
import { ROOT } from "../support/workspace.ts";

export const SHOP = path.join(ROOT, "examples/quick-start/site");

/** Serves a folder until the test ends, and gives its address. */
export async function served(folder) {
  const site = await serveFolder(folder);
  onTestFinished(site.close);
  return site.url;
}

/** Copies a part of examples/ without what running it there has left behind. */
export function copyExample(name, to) {
  const filter = (file) => !/\.sluice$|\.db(-\w+)?$/.test(file);
  cpSync(path.join(ROOT, "examples", name), to, { recursive: true, filter });
}
