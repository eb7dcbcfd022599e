import type { PartFactory } from "../context.ts";

export const previewsPart: PartFactory = () => Promise.resolve({ routes: [] });
