// Shapes that the answers of several services have.
import * as z from "zod";

export const DIAGNOSTIC = z.object({
  severity: z.enum(["error", "warning"]),
  code: z.string(),
  message: z.string(),
  hint: z.string(),
  file: z.string(),
  line: z.int(),
  column: z.int(),
  length: z.int(),
  sourceLine: z.string().describe("Empty unless the caller is an admin"),
  includedAt: z
    .object({ file: z.string(), line: z.int(), column: z.int(), length: z.int() })
    .optional()
    .describe("For one in a fragment: the include in the rule file that led to it"),
});

const next = z.number().int().nullable().describe("The `after` of the next page. Null on the last");

export function pageSchemaOf<Item extends z.ZodType>(
  item: Item,
): z.ZodObject<{ items: z.ZodArray<Item>; next: typeof next }> {
  return z.object({ items: z.array(item), next });
}
