import type { PartFactory } from "../context.ts";

export const initPart: PartFactory = () => Promise.resolve({ routes: [] });
