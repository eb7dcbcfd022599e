import * as z from "zod";

/** The query parameters of every long list. */
export const paging = {
  after: z.coerce.number().int().min(0).optional().describe("The `next` of the page before"),
  limit: z.coerce.number().int().min(1).max(1000).default(50),
};
