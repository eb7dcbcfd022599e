// Some sites write the visitor's session into every link, so that each visit finds addresses that it has never seen.

/** The names that web frameworks give a session, and nothing else has. */
const FRAMEWORK_NAME = /^(phpsessid|jsessionid|aspsessionid\w*|asp\.net_sessionid|cftoken|oscsid|zenid|cgisessid)$/i;
/** Sites also give these names to the ids of stories, shops and the sessions of a conference. */
const COMMON_NAME = /^(s|sid|_?sess(ion)?[_-]?(id|key)?)$/i;
const RANDOM = /^(?=.*\d)(?=.*[a-z])[\w.-]{20,}$/i;
const PARAMETER = /([?&;])([\w.-]+)=([^?&;#/]*)/g;
/** ASP.NET's sessions without cookies. */
const IN_PATH = /\/\((?:[A-Z]\([\w-]+\))*S\(\w{24}\)(?:[A-Z]\([\w-]+\))*\)(?=\/)/;
const HINT = /[?&;]|\/\(/;

/** `names` are those of the common ones that stand for a session here. */
export function withoutSessionIds(url: string, names: readonly string[] = []): string {
  if (!HINT.test(url)) return url;
  const rest = url.replace(IN_PATH, "").replace(PARAMETER, (whole, before: string, name: string) => {
    const isColdFusion = /^cfid$/i.test(name) && /cftoken=/i.test(url);
    if (!FRAMEWORK_NAME.test(name) && !isColdFusion && !names.includes(name)) return whole;
    return before === "?" ? "?" : "";
  });
  return rest === url ? url : rest.replace(/\?[&;]/, "?").replace(/\?(?=#|$)/, "");
}

/**
 * The parameters with a common name that hold a session on a page with these links. A session is random, and on most of
 * the links. Unlike the id of a thing, it is never all that tells two of them apart.
 */
export function sessionParametersIn(links: string[]): string[] {
  const carriers = new Map<string, string[]>();
  for (const link of links)
    for (const [, , name = "", value = ""] of HINT.test(link) ? link.matchAll(PARAMETER) : [])
      if (COMMON_NAME.test(name) && RANDOM.test(value))
        (carriers.get(name) ?? carriers.set(name, []).get(name))?.push(link);
  return [...carriers].flatMap(([name, some]) => {
    const pages = new Set(some.map((link) => withoutSessionIds(link, [name])));
    return some.length >= Math.max(2, links.length / 2) && pages.size === some.length ? name : [];
  });
}
