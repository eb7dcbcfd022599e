import type { PartFactory } from "../context.ts";

export const searchPart: PartFactory = () => Promise.resolve({ routes: [] });
