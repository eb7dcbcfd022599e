/** As PHP prints a message: in HTML, as text, in Xdebug's table or in CodeIgniter's box. */
const PHP_MESSAGE =
  /\s*(?:<br\s*\/?>\s*)?(?:(?:<b>|PHP )?(?:Warning|Notice|Deprecated|Strict Standards)(?:<\/b>)?:[^]{0,4000}? on line (?:<b>)?\d+(?:<\/b>)?(?:<br\s*\/?>)?|<font size='1'><table class='xdebug-error[^]*?<\/table><\/font>|<div style=[^<>]*>\s*<h4>A PHP Error was encountered[^]*?<\/div>)/y;

/** Where a document begins, after the warnings that its server printed before it. */
export function afterServerMessages(text: string): number {
  let end = (PHP_MESSAGE.lastIndex = 0);
  while (PHP_MESSAGE.test(text)) end = PHP_MESSAGE.lastIndex;
  return end;
}
