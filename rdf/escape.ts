/** A dollar sign that begins no reference. `$${` could not serve: it is how a price is written, `$${item.price}`. */
export const DOLLAR = "${$}";

/** Some text as a setting that gives just that text. */
export function escapeReferences(text: string): string {
  return text.replaceAll("${", () => `${DOLLAR}{`);
}
