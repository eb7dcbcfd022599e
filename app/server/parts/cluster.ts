import type { PartFactory } from "../context.ts";

export const clusterPart: PartFactory = () => Promise.resolve({ routes: [] });
