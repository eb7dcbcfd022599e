/** The key under which an index filter attaches its finished analysis. A plug-in's documents are plain fields. */
export const ANALYSED = "#analysed";
