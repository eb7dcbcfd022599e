import { isIP } from "node:net";
import path from "node:path";
import { UsageError } from "../../engine/errors.ts";
import { isWebAddress } from "../../engine/web/address.ts";
import type { Want } from "./draft.ts";
import { fold } from "./wants.ts";

const SAYS_NOTHING = /^(?:rdf|rules?|task|index|default|www\d?|m|localhost)$/i;

/** After the rule's file, else the site, else the page's file. */
export function taskIdFor(source: string, file?: string): string {
  const url = isWebAddress(source) ? new URL(source) : undefined;
  const host = url && !isIP(url.hostname.replace(/[[\]]/g, "")) ? url.hostname.split(".") : [];
  const site = host
    .slice(0, -1)
    .filter((label) => !SAYS_NOTHING.test(label) && !/^(?:com?|org|net|gov|edu|ac)$/.test(label));
  const stemOf = (name: string): string => path.basename(name).replace(/\..*/, "");
  const names = [stemOf(file ?? ""), site.join("-"), stemOf(url?.pathname ?? source)];
  const ids = names.map((name) => (name.match(/[\p{L}\p{N}]+/gu) ?? []).join("-").slice(0, 40));
  return (
    ids.find((id) => /^\p{L}/u.test(id) && !SAYS_NOTHING.test(id) && !/^(?:sqlite|sluice)-/i.test(id)) ?? "records"
  );
}

export function checkWants(wants: Want[]): void {
  for (const [at, { id, text }] of wants.entries()) {
    const refuse = (reason: string): never => {
      throw new UsageError("bad-want", `--want ${id}: ${reason}`);
    };
    if (!/^\p{L}[\p{L}\p{N}_-]*$/u.test(id))
      refuse("a key's name starts with a letter, and has only letters, digits, _ and -");
    if (!fold(text)) refuse(`give a text that the page shows, as in --want ${id}="Gold pan"`);
    if (wants.findIndex((other) => other.id.toLowerCase() === id.toLowerCase()) < at)
      refuse("this name is given twice; one example is enough");
  }
}
