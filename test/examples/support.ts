import { cpSync, readFileSync } from "node:fs";
import path from "node:path";
import { onTestFinished } from "vitest";
import { serveFolder } from "../../examples/serve.mjs";
import { ROOT, workspace } from "../support/workspace.ts";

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

/** A workspace that holds a copy of an example, and a way to run its rule with parameters. */
export function example(name) {
  const place = workspace();
  copyExample(name, place.dir);
  const rule = readFileSync(path.join(place.dir, "RDF.xml"));
  return { ...place, run: async (params) => (await place.run(rule, { params })).summary };
}
