import { AttributeAction, parse, type Selector as Token, SelectorType } from "css-what";

const literal = (text: string): string => (text.includes("'") ? `"${text}"` : `'${text}'`);

function conditionOf(token: Token, isStrict: boolean): string | undefined {
  if (token.type === SelectorType.Attribute) {
    const { name, value, action } = token;
    const word = isStrict
      ? `contains(concat(' ', normalize-space(@${name}), ' '), ${literal(` ${value} `)})`
      : undefined;
    const conditions: Partial<Record<AttributeAction, string>> = {
      [AttributeAction.Exists]: `@${name}`,
      [AttributeAction.Equals]: `@${name}=${literal(value)}`,
      [AttributeAction.Start]: `starts-with(@${name}, ${literal(value)})`,
      [AttributeAction.Any]: `contains(@${name}, ${literal(value)})`,
      [AttributeAction.Element]: word ?? `contains(@${name}, ${literal(value)})`,
    };
    return conditions[action];
  }
  if (token.type !== SelectorType.Pseudo || typeof token.data !== "string") return undefined;
  if (token.name === "contains") return `contains(., ${literal(token.data)})`;
  if (token.name === "nth-of-type") return token.data;
  return token.name === "nth-child" ? `count(preceding-sibling::*)=${Number(token.data) - 1}` : undefined;
}

/**
 * The XPath for one of the simple selectors that are synthesised, so that a rule stays in its author's language.
 * Unless it `isStrict`, a class may also match as a part of another.
 */
export function cssToXPath(css: string, from: "." | "", isStrict = false): string | undefined {
  const [tokens = [], ...others] = parse(css);
  const steps = [{ axis: "//", test: "*", conditions: "" }];
  const AXES: Partial<Record<SelectorType, string>> = {
    [SelectorType.Descendant]: "//",
    [SelectorType.Child]: "/",
    [SelectorType.Adjacent]: "/following-sibling::*[1]/self::",
  };
  if (tokens.length === 0) return ".";
  for (const [at, token] of tokens.entries()) {
    const [step, axis] = [steps.at(-1) as (typeof steps)[number], AXES[token.type]];
    if (axis) steps.splice(at === 0 ? 0 : steps.length, 1, { axis, test: "*", conditions: "" });
    else if (token.type === SelectorType.Tag) step.test = token.name;
    else if (token.type !== SelectorType.Universal) {
      const condition = conditionOf(token, isStrict);
      if (condition === undefined) return undefined;
      step.conditions += `[${condition}]`;
    }
  }
  const path = from + steps.map(({ axis, test, conditions }) => axis + test + conditions).join("");
  return others.length > 0 ? undefined : path;
}
