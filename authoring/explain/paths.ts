/** Splits an XPath or a JSONPath where a step begins, except inside brackets and quotes. */
export function splitPath(path: string, opener: RegExp): string[] {
  const starts = [0];
  const tokens = new RegExp(String.raw`(${opener.source})|"(?:\\.|[^"])*"|'(?:\\.|[^'])*'|[^]`, "g");
  let depth = 0;
  for (const { 0: token, 1: opens, index } of path.matchAll(tokens)) {
    if (opens && depth === 0 && index > 0) starts.push(index);
    if (/^\.*[[(]$/.test(token)) depth++;
    else if (token === "]" || token === ")") depth--;
  }
  return starts.map((start, at) => path.slice(start, starts[at + 1]));
}

export const xpathSteps = (expression: string): string[] => splitPath(expression, /\/\/?/);
export const jsonSteps = (path: string): string[] => splitPath(path, /\.\.\[?|\.|\[/);

/** An XPath that ends at an attribute or a text, as one that ends at the element which holds it. */
export function toHolders(expression: string): string {
  return expression.replace(/(^|\/)(@[\w:-]+|text\(\)(\[\d+\])?)$/, "$1self::*[$2]");
}
