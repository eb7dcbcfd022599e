import type { PartFactory } from "../context.ts";

export const reviewPart: PartFactory = () => Promise.resolve({ routes: [] });
