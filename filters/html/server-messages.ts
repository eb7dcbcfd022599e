/** As PHP prints a message: in HTML, as text, in Xdebug's table or in CodeIgniter's box. */
const PHP_MESSAGE =
  /\s*(?:<br\s*\/?>\s*)?(?:(?:<b>|PHP )?(?:Warning|Notice|Deprecated|Strict Standards)(?:<\/b>)?:[^]{0,4000}? on line (?:<b>)?\d+(?:<\/b>)?(?:<br\s*\/?>)?|<font size='1'><table class='xdebug-error[^]*?<\/table><\/font>|<div style=[^<>]*>\s*<h4>A PHP Error was encountered[^]*?<\/div>)/y;
/** A feed's declaration and root. A page, a script or JSON may also have them as part of its content. */
const FEED_START = /<\?xml\s[^>]*>\s*(?:<[?!][^>]*>\s*){0,4}<(?:rss|feed|urlset|sitemapindex|rdf:RDF)[\s>]/;
const HOLDS_FEED = /<(?:\?xml|!doctype|!\[CDATA|html|head|body|pre|textarea|xmp|script)\b|^\s*\[|\{|["'`]$/i;
const LONGEST_OUTPUT = 4000;

/** Where a document begins, after the warnings or other stray output that its server printed before it. */
export function afterServerMessages(text: string): number {
  let end = (PHP_MESSAGE.lastIndex = 0);
  while (PHP_MESSAGE.test(text)) end = PHP_MESSAGE.lastIndex;
  const head = text.slice(end, end + LONGEST_OUTPUT);
  const stray = head.search(FEED_START);
  return stray > 0 && !HOLDS_FEED.test(head.slice(0, stray)) ? end + stray : end;
}
