// Finds the English messages in the source. A value that is put into one is a numbered placeholder: "no task {0}".
import { readFileSync } from "node:fs";
import path from "node:path";
import { globSync } from "tinyglobby";
import ts from "typescript";

const ROOT = path.join(import.meta.dirname, "..");
const SOURCES = "{adapters,app,authoring,cluster,engine,filters,rdf,search,services,storage}/**/*.ts";
/** English in these is code, or words that are looked for in pages, or is for the project's own developers. */
const SKIPPED = [
  "**/openapi.ts",
  "**/in-page/**",
  "**/training/**",
  "filters/content/features/**",
  "filters/article/keywords.ts",
  "**/init/vocabulary.ts",
];

/** Two words, or a word beside a value. */
const PROSE =
  /(?:^|[\s("])[A-Za-z][a-z']+[,:;.]? +(?:[A-Za-z]+\b|["<(`]?\{\d|\d|--|["<`]|\$\{[a-z])|\{\d+\}[">)`]?[,:;.]? [a-z]{2,}\b/;
const CODE = [
  // A list of tags or of words to look for.
  /^(?!.*\b(?:the|an?|it|is|of|to|in|for|no|not|and|or|that|this|as|by|from)\b)[\p{L}\d:._-]+(?: [\p{L}\d:._-]+){6,}$/u,
  /^\(?(?:select|insert|update|delete from|create|alter|drop|pragma|with|set|begin|savepoint|release|rollback|vacuum|lock|explain)\b(?!.*\b(?:the|an?|it)\b|.*(?:="|\bformat$|--))/i,
  /\b(?:where .*[=<>?]|order by|group by|not null|is null(?! for|, )|primary key|on conflict|(?:left|cross) join|case when)|[=<>] (?:\?|\$\d|:\w|@\w)/i,
  /^(?:\S+=\S+ )?sluice \S+(?!.*\b(?:the|an?|it|them)\b)|^<[^>]*(?:\/>|>)$|^<\?xml|\\[bsdw]|\(\?[:=!<][^…]/,
];
/** What is given to these is a query, a pattern or part of the API's description. */
const CODE_CALLS =
  /^(?:all|get|run|exec|raw|\w+Raw|query|prepare|pragma|describe|command|RegExp|regex|startsWith|endsWith|includes|split|selectAll|selectOne|anyWord|words)$/;
const countOf = (noun) => [`{0} ${noun}`, `{0} ${noun}s`];
/** Functions that make a message of their last argument. */
const WORDED_BY = { __proto__: null, plural: countOf, counted: countOf, suggest: (label) => [`${label}: {0}`] };
const MOST_VARIANTS = 16;
const VALUE = "\0";

const isSum = (node) => ts.isBinaryExpression(node) && node.operatorToken.kind === ts.SyntaxKind.PlusToken;
const nameOfCall = ({ expression }) => (ts.isPropertyAccessExpression(expression) ? expression.name : expression).text;

function isText(node) {
  if (ts.isParenthesizedExpression(node)) return isText(node.expression);
  if (ts.isConditionalExpression(node)) return isText(node.whenTrue) || isText(node.whenFalse);
  return (
    ts.isStringLiteralLike(node) ||
    ts.isTemplateExpression(node) ||
    (isSum(node) && [node.left, node.right].some(isText))
  );
}

/** Each way in which a text can come out, as strings and the expressions between them. */
function variantsOf(node, visit) {
  if (!isText(node)) return (visit(node), [[node]]);
  if (ts.isStringLiteralLike(node)) return [[node.text]];
  if (ts.isParenthesizedExpression(node)) return variantsOf(node.expression, visit);
  if (ts.isConditionalExpression(node)) return [node.whenTrue, node.whenFalse].flatMap((way) => variantsOf(way, visit));
  const parts = ts.isTemplateExpression(node)
    ? [node.head.text, ...node.templateSpans.flatMap((span) => [span.expression, span.literal.text])]
    : [node.left, node.right];
  return parts.reduce(
    (heads, part) => {
      let tails = typeof part === "string" ? [[part]] : variantsOf(part, visit);
      if (heads.length * tails.length > MOST_VARIANTS) tails = (visit(part), [[part]]);
      return heads.flatMap((head) => tails.map((tail) => [...head, ...tail]));
    },
    [[]],
  );
}

/** Texts are translated a line at a time. */
function linesOf(variant) {
  const values = variant.filter((part) => typeof part !== "string");
  const whole = variant.map((part) => (typeof part === "string" ? part.replaceAll(VALUE, "") : VALUE)).join("");
  return whole.split("\n").map((line) => {
    const own = [];
    const text = line
      .trim()
      .replace(/^[;,:] /, "")
      .replaceAll(VALUE, () => `{${own.push(values.shift()) - 1}}`);
    return { text, values: own };
  });
}

function isCode(node, file) {
  const { parent } = node;
  if (ts.isTaggedTemplateExpression(parent)) return true;
  if (ts.isPropertyAccessExpression(parent) && parent.name.text === "split") return true;
  if (ts.isPropertyAssignment(parent))
    return file.startsWith("app/server/") && /^(?:summary|help)$/.test(parent.name.text);
  if (parent.arguments?.[0] !== node) return false;
  return (
    CODE_CALLS.test(nameOfCall(parent)) &&
    (ts.isPropertyAccessExpression(parent.expression) || !file.startsWith("rdf/"))
  );
}

/** The code of the error or diagnostic that a text is given to. */
function codeBeside({ parent }) {
  const fields = ts.isPropertyAssignment(parent) ? parent.parent.properties : [];
  const beside =
    parent.arguments ?? fields.filter(({ name }) => name?.text === "code").map((field) => field.initializer);
  const isReport = fields.length > 0 || (parent.arguments && /Error$|^(?:error|warn)$/.test(nameOfCall(parent)));
  return isReport
    ? beside.find((each) => each && ts.isStringLiteral(each) && /^[a-z][a-z-]+$/.test(each.text))?.text
    : undefined;
}

/**
 * Every line of text in the source, with the file that has it and the expressions in its placeholders.
 * `isMessage` marks those that read as prose. A single word may be a message too, but is not known for one.
 */
export function findTexts() {
  const found = new Map();
  for (const file of globSync(SOURCES, { cwd: ROOT, ignore: SKIPPED }).sort()) {
    const source = ts.createSourceFile(file, readFileSync(path.join(ROOT, file), "utf8"), ts.ScriptTarget.Latest, true);
    const add = (text, values, isMessage, code) => {
      if (!found.get(text)?.isMessage)
        found.set(text, { file, code, values: values.map((value) => value.getText()), isMessage });
    };
    const visit = (node) => {
      if (ts.isImportDeclaration(node) || ts.isTypeNode(node)) return;
      const wording =
        ts.isStringLiteral(node) && node.parent.arguments?.at(-1) === node && WORDED_BY[nameOfCall(node.parent)];
      if (typeof wording === "function") return wording(node.text).forEach((text) => add(text, [], true));
      if (!isText(node)) return ts.forEachChild(node, visit);
      for (const lines of variantsOf(node, visit).map(linesOf)) {
        const whole = lines
          .map(({ text }) => text)
          .join(" ")
          .trim();
        const isProse = !isCode(node, file) && !CODE.some((pattern) => pattern.test(whole));
        for (const { text, values } of lines) add(text, values, isProse && PROSE.test(text), codeBeside(node));
      }
    };
    visit(source);
  }
  return found;
}
