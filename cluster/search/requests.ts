import * as z from "zod";
import { UsageError } from "../../engine/errors.ts";
import { checkPeerVersion } from "../node/peer-messages.ts";
import { SHARD_REQUEST } from "./shard-schemas.ts";

const texts = z.union([z.string(), z.array(z.string()).max(20)]);

const options = z
  .strictObject({
    mode: z.enum(["broad", "all", "exact"]),
    scope: z.enum(["full", "metadata"]),
    plain: z.boolean(),
    within: texts,
    kind: texts,
    source: texts,
    date: z.string(),
    sort: z.enum(["relevance", "date", "oldest"]),
    page: z.int().min(1).max(1000),
    limit: z.int().min(1).max(100),
    facets: z.boolean(),
    snippets: z.boolean(),
    rewrite: z.boolean(),
    log: z.boolean(),
  })
  .partial();

const requestSchema = z.discriminatedUnion("type", [
  /** For other programs. */
  z.object({ type: z.literal("search"), query: z.string(), options: options.optional() }),
  /** Between nodes. */
  SHARD_REQUEST,
]);

export function searchRequestIn(message: Record<string, unknown>): z.infer<typeof requestSchema> {
  if (message.type === "share") checkPeerVersion(message);
  const { data, error } = requestSchema.safeParse(message);
  if (data) return data;
  const problems = error.issues.map(({ path, message: problem }) => `${path.join(".")}: ${problem}`);
  throw new UsageError("bad-request", `${problems.join("; ")}. Send {"type": "search", "query": "…"}`);
}
