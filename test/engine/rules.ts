// Pieces of sites and rules that the engine's tests share.

export const task = (...parts) => `<task id="t"><http retries="0"/>${parts.join("")}</task>`;
export const items = (...texts) => texts.map((text) => `<li>${text}</li>`).join("");
export const next = (url) => `<a class="next" href="${url}">next</a>`;
export const heading = ({ url }) => `<h1>${url}</h1>`;

/** A filter with a row for each `<li>`. */
export const itemsOf = (address, more = "") =>
  `<filter id="f" in="${address}">${more}<rows css="li"/><key id="text"/></filter>`;

/** A list of links, and the heading of each page that they lead to. */
export const listAndDetail = (address, { list = "", detail = "" } = {}) =>
  `<filter id="list" in="${address}">${list}<rows css="a:not(.next)"/><key id="url" css="@href"/></filter>
  <filter id="page" in="list.url" ${detail}><key id="text" css="h1"/></filter>`;

export const texts = ({ records }) => records.map(({ text }) => text).sort();

/** A promise with its `resolve`, for a route that answers only when the test lets it. */
export function latch() {
  let open;
  const opened = new Promise((resolve) => (open = resolve));
  return { open, opened };
}
