import type { PartFactory } from "../context.ts";

export const explainPart: PartFactory = () => Promise.resolve({ routes: [] });
