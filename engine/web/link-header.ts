/** A target, and then its parameters, whose quoted values may hold commas. */
const LINK = /<([^<>]*)>((?:[^",<]|"(?:[^"\\]|\\.)*"?)*)/g;
const PARAMETER = /;\s*([\w*-]+)\s*=\s*(?:"((?:[^"\\]|\\.)*)"?|([^\s;]*))/g;

/** The targets with `rel="next"` in a Link header (RFC 8288 §3), as they are written. */
export function nextLinksIn(header: string): string[] {
  return [...header.matchAll(LINK)].flatMap(([, target = "", parameters = ""]) => {
    const rel = [...parameters.matchAll(PARAMETER)].find(([, name]) => name?.toLowerCase() === "rel");
    return /(^|[\s'])next([\s']|$)/i.test(rel?.[2] ?? rel?.[3] ?? "") ? target.trim() : [];
  });
}
