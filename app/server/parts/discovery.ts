import type { PartFactory } from "../context.ts";

export const discoveryPart: PartFactory = () => Promise.resolve({ routes: [] });
