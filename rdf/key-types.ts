import type { KeyType } from "./plan.ts";

export const NUMBER_TYPES: readonly KeyType[] = ["number", "integer", "decimal"];
export const DATE_TYPES: readonly KeyType[] = ["date", "day", "datetime"];

export const isNumberType = (type: KeyType): boolean => NUMBER_TYPES.includes(type);
export const isDateType = (type: KeyType): boolean => DATE_TYPES.includes(type);
