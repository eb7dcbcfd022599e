import type { Arrival, Fate, ReviewDesk } from "../../engine/contracts/review-desk.ts";
import type { BlockPlan } from "../../rdf/plan.ts";
import { formOf } from "./draft.ts";
import type { TaskResources } from "./task-resources.ts";
import { receive } from "./intake.ts";
import { publishApproved } from "./publishing.ts";
import { prunePages } from "./source-pages.ts";
import type { Review } from "./tables.ts";

/** Review as a run sees it. It owns its database connection and its resources. */
export class Desk implements ReviewDesk {
  constructor(
    private readonly review: Review,
    private readonly resources: TaskResources,
    private readonly warn: (message: string) => void,
  ) {}

  receive(block: BlockPlan, arrival: Arrival): Promise<Fate[]> {
    return receive(this.review, formOf(this.resources.plan, block), block.review, arrival);
  }

  async catchUp(): Promise<void> {
    const { returned, delay } = await publishApproved(this.review, this.resources);
    for (const { id, message } of returned) this.warn(`approved record ${id} is back in review: ${message}`);
    if (delay !== undefined) this.warn(`some approved records are not published yet: ${delay}`);
    await prunePages(this.review);
  }

  async close(): Promise<void> {
    await this.resources.close();
    await this.review.db.destroy();
  }
}
