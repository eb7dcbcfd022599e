// What the benchmark uses of the product, which it bundles from the source.
export { compileText } from "../../authoring/workbench.ts";
export { judge } from "../../engine/drift/judge.ts";
export { countSample, measure } from "../../engine/drift/measures.ts";
export { decodeText } from "../../engine/web/charset.ts";
export { selectCss } from "../../filters/html/css.ts";
export { parseHtml } from "../../filters/html/parse.ts";
export { textOfMarkup, textOfNode } from "../../filters/html/text.ts";
export { Extractor } from "../../filters/page/extractor.ts";
export { OpenPage } from "../../filters/page/open-page.ts";
export { htmlList } from "../../authoring/init/html-list.ts";
export { listKeys } from "../../authoring/init/keys.ts";
export { repairFilter } from "../../authoring/repair/filter.ts";
export { rewriteFilter } from "../../authoring/repair/rewrite.ts";
export { RuleText } from "../../authoring/rule-text/rule-text.ts";
export { firstMatch, selectorFor } from "../../authoring/selectors/keys.ts";
export { ancestorsOf, childrenOf } from "../../authoring/selectors/tree.ts";
export { descendantsOf } from "../../filters/html/nodes.ts";
export { Workpiece } from "../../authoring/trial/inputs.ts";
