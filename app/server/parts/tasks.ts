import type { PartFactory } from "../context.ts";

export const tasksPart: PartFactory = () => Promise.resolve({ routes: [] });
