import type { PartFactory } from "../context.ts";

export const subscriptionsPart: PartFactory = () => Promise.resolve({ routes: [] });
