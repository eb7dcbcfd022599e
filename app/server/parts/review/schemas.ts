import * as z from "zod";
import { KEY_TYPES } from "../../../../rdf/schema.ts";
import type * as review from "../../../../services/review/types.ts";
import { PRESENCES, REASONS, STATUSES } from "../../../../services/review/types.ts";
import { pageSchemaOf } from "../../../../services/schemas.ts";

const MAX_BULK = 500;
const MAX_ID = 2 ** 31 - 1;

export const id = z.coerce.number().int().min(1).max(MAX_ID);
const version = z
  .number()
  .int()
  .describe("The version that you saw. If the record has another now, that is a conflict");
const scalar = z.union([z.string(), z.number(), z.boolean(), z.null()]);
const value = z.union([scalar, z.array(scalar)]);
const refs = z.array(z.string().regex(/^(\d{1,9}|[\da-f]{32})$/, "a record's id in review, or a hashcode")).max(200);

export const words = z
  .string()
  .max(200)
  .refine((text) => !text.includes("\0"), "it has a NUL character")
  .optional();

const item = z.object({
  id: z.number(),
  version: z.number(),
  task: z.string(),
  database: z.string(),
  run: z.number(),
  status: z.enum(STATUSES),
  presence: z.enum(PRESENCES).describe("Whether some version of it is published, or is being unpublished"),
  reason: z.enum(REASONS),
  title: z.string(),
  url: z.string(),
  isEdited: z.boolean(),
  hasDuplicates: z.boolean(),
  problem: z.string().nullable().describe("Why it could not be published, or unpublished"),
  receivedAt: z.string(),
  updatedAt: z.string(),
});

const relative = z.object({
  ref: z.string().describe("What `link` and `unlink` take"),
  id: z.number().nullable(),
  task: z.string(),
  title: z.string(),
  url: z.string(),
  status: z.enum([...STATUSES, "missing"]),
});

const logEntry = z.object({
  id: z.number(),
  record: z.number(),
  at: z.string(),
  by: z.string(),
  action: z.string(),
  detail: z.string(),
});

const field = z.object({
  name: z.string(),
  type: z.enum(KEY_TYPES),
  array: z.boolean(),
  value,
  original: value.describe("What the site has"),
  isEdited: z.boolean(),
  isChanged: z.boolean().describe("The site has changed it since the last decision"),
  pattern: z.string().nullable().describe("A regular expression that each typed value must match as a whole"),
  blocks: z
    .array(
      z.object({ text: z.string(), html: z.string().optional().describe("Scraped, and not safe to show as it is") }),
    )
    .describe("The parts that can be cut out, numbered from 1"),
});

export const items = pageSchemaOf(item);
export const log = pageSchemaOf(logEntry);

export const detail: z.ZodType<review.ReviewDetail> = item.extend({
  hashcode: z.string(),
  fields: z.array(field),
  links: z.array(relative),
  duplicates: z.array(relative.extend({ isExact: z.boolean(), similarity: z.number() })),
  downloads: z.array(z.string()).describe("What approval will download"),
  outlinks: z.array(z.object({ url: z.string(), text: z.string() })).describe("What can be fetched as sub-pages"),
  hasPage: z.boolean(),
  log: z.array(logEntry),
});

export const counts = z.object({
  items: z.array(z.object({ task: z.string(), ...Object.fromEntries(STATUSES.map((status) => [status, z.number()])) })),
});

export const edit = z.strictObject({
  version,
  set: z.record(z.string(), value).optional(),
  cut: z
    .record(z.string(), z.array(z.number().int().min(1)))
    .optional()
    .describe("By field, the numbers of its blocks"),
  reset: z.array(z.string()).optional().describe("Fields that go back to what the site has"),
  link: refs.optional(),
  unlink: refs.optional(),
});

export const decision = z.strictObject({
  items: z
    .array(z.object({ id: z.number().int().min(1).max(MAX_ID), version: version.optional() }))
    .min(1)
    .max(MAX_BULK),
  note: z.string().max(2000).optional().describe("For the log"),
});

export const decided: z.ZodType<review.Decided> = z.object({
  done: z.array(z.number()),
  stillPublished: z
    .array(z.number())
    .optional()
    .describe("Rejected records of which an earlier version stays published"),
  refused: z.array(z.object({ id: z.number(), code: z.string(), message: z.string() })),
});

export const related: z.ZodType<review.Related> = z.object({
  subpages: z.array(relative),
  sameRun: z.array(relative),
  published: z.array(relative),
});

export const subpages = z.object({
  items: z.array(z.object({ url: z.string(), record: relative.nullable(), problem: z.string().nullable() })),
});
