import { hash } from "node:crypto";

export type Json = string | number | boolean | null | Json[] | { [key: string]: Json };
export type Scalar = string | number | boolean | null;
/** A key's value. That of a `json` key is JSON text, also where the key takes every match. */
export type Value = Scalar | Scalar[];
export type Values = Record<string, Value>;

/** A record as it is exported: the value of a `json` key is nested. */
export type ExportedRecord = Record<string, Json>;

export function asText(value: Json | undefined): string {
  return typeof value === "object" && value !== null ? JSON.stringify(value) : String(value ?? "");
}

export function asList(value: Value | undefined): NonNullable<Scalar>[] {
  if (Array.isArray(value)) return value.filter((item) => item !== null);
  return value === null || value === undefined ? [] : [value];
}

/** 128 bits of SHA-256 over the JSON form. Stored in users' databases, so it must never change. */
export function digestOf(value: unknown): string {
  return digestOfText(JSON.stringify(value));
}

export function digestOfText(text: string): string {
  return hash("sha256", text).slice(0, 32);
}

/** The name under which a row keeps the markup behind a key, for a filter that reads it later. */
export function sourceName(key: string): string {
  return `#${key}`;
}
