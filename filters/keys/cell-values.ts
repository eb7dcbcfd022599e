export type CellValue = string | number | boolean;

export const textOf = (cell: CellValue | undefined): string => String(cell ?? "").trim();
export const isBlank = (cells: CellValue[]): boolean => cells.every((cell) => textOf(cell) === "");
export const filledIn = (cells: CellValue[]): CellValue[] => cells.filter((cell) => textOf(cell) !== "");
