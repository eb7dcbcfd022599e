import { expect, test } from "vitest";
import { hasVisibleBytes } from "../../../adapters/http/visible-bytes.ts";

const LONG = "word ".repeat(10);

test.each([
  [`<script>1</script><p>${LONG}`, true],
  [`<span>${LONG}</span>`, true],
  [`<script>${LONG}</script>`, false],
  [`<SCRIPT>${LONG}</script>`, false],
  [`<style>${LONG}</style><title>${LONG}</title><noscript>${LONG}</noscript>`, false],
  [`<!-- > ${LONG} -->`, false],
  [`<a title="> ${LONG}">x</a>`, false],
  [`<p>${" ".repeat(100)}x`, false],
])("%s has over 20 bytes of text: %s", (html, expected) => {
  expect(hasVisibleBytes(Buffer.from(html), 20)).toBe(expected);
});
